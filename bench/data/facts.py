"""Each image file's digest and size, remembered between runs."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from bench.data.images import UnreadableImage, measure
from bench.data.memo import recall, remember
from bench.data.work import Progress, in_threads, now_and_then
from bench.files import file_digest, file_state

_ALWAYS_HASHED_BYTES = 256 << 10  # larger images are recognised by their state


class Facts(NamedTuple):
    digest: str
    width: int  # upright
    height: int
    orientation: int


def image_facts(root: Path, names: Iterable[str], progress: Progress) -> dict[str, Facts | str]:
    """The facts of each image, or the reason why it cannot be read."""
    stored = recall("images", str(root)) or {"digests": {}, "sizes": {}}
    digests: dict[str, str] = {}
    stamps: dict[str, str] = {}  # of the large files

    def remembered(name: str) -> Facts | None:
        """None if the file must be decoded or is large. For the rest, threads would cost more than they save."""
        status = (path := root / name).stat()
        if status.st_size <= _ALWAYS_HASHED_BYTES:
            digests[name] = file_digest(path)
        else:
            stamps[name] = f"{name}:{file_state(status)}"
            digests[name] = stored["digests"].get(stamps[name], "")
        size = stored["sizes"].get(digests[name])
        return size and Facts(digests[name], *size)

    def examined(name: str) -> Facts:
        digests[name] = digests[name] or file_digest(root / name)
        if size := stored["sizes"].get(digests[name]):
            return Facts(digests[name], *size)
        upright, orientation = measure(root / name)
        return Facts(digests[name], *upright, orientation)

    unique, say = list(dict.fromkeys(names)), now_and_then(progress)
    found: dict[str, Any] = {}
    for done, name in enumerate(unique):
        say(f"Recognising images: {done:,} of {len(unique):,}")
        found[name] = _or_reason(remembered, name)
    new = [name for name in unique if found[name] is None]
    found |= zip(new, in_threads(partial(_or_reason, examined), new, "Reading images", progress), strict=True)
    stamped = {stamp: digests[name] for name, stamp in stamps.items() if digests[name]}
    sizes = {facts.digest: list(facts[1:]) for facts in found.values() if isinstance(facts, Facts)}
    if (current := {"digests": stored["digests"] | stamped, "sizes": stored["sizes"] | sizes}) != stored:
        remember("images", str(root), current)
    return found


def _or_reason(read: Callable[[str], Facts | None], name: str) -> Facts | str | None:
    try:
        return read(name)
    except UnreadableImage as error:
        return error.reason
    except (OSError, ValueError) as error:
        return getattr(error, "strerror", None) or str(error)
