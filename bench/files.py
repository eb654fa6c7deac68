"""Where things live, how files appear, and how content is identified."""

import hashlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from bench.errors import InputError

_PACKAGE = Path(__file__).parent
# A wheel holds the configs inside the package; a checkout has them beside it.
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def cache_dir() -> Path:
    """The folder of everything that can be made or downloaded again."""
    return Path(os.environ.get("BENCH_CACHE") or user_cache_path("bench")).absolute()


def fresh_log(task: str, results: Path) -> Path:
    """The place for a worker's output, when it has no run folder to write to."""
    log = cache_dir() / "logs" / f"{task}-{fingerprint(str(results))}.log"
    log.unlink(missing_ok=True)
    log.parent.mkdir(parents=True, exist_ok=True)
    return log


def user_path(given: str | Path) -> Path:
    """With `~` expanded. `Path.expanduser` would raise on a name such as `~draft.jpg`."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` if the block succeeds, so that no reader sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """Yield a temporary folder that becomes `target` if the block succeeds, unless another process was quicker."""
    partial = target.with_name(f".partial-{uuid.uuid4().hex[:12]}")
    try:
        partial.mkdir(parents=True)
        yield partial
        if not target.exists():
            partial.rename(target)
        elif not any(target.iterdir()):  # the user made it, and may be working in it
            for child in list(partial.iterdir()):
                child.rename(target / child.name)
    except OSError as error:
        if not target.is_dir() or not any(target.iterdir()):
            raise InputError(f"Cannot write {target}: {error.strerror}.") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def remove_inside(folder: Path, names: Iterable[str]) -> None:
    """The names come from a stored list, so any that leads out of the folder is passed over."""
    for name in names:
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink(missing_ok=True)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_state(status: os.stat_result) -> str:
    """Changes whenever a file is written or replaced, so that a large one need not be read again to know its digest."""
    return f"{status.st_size}:{status.st_ino}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def fingerprint(value: Any) -> str:
    """A short digest of a JSON value, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def slug(name: str, longest: int = 48) -> str:
    """A user's name for something, as part of a file name that is safe on every system."""
    return re.sub(r"[^\w.+]+", "-", name)[:longest].strip("-.") or "unnamed"
