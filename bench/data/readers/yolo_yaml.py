"""A YOLO data YAML, and the folders that its paths mean."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from bench.data.limits import MAX_YAML_BYTES
from bench.data.readers.listing import Unreadable, class_name, is_set, read_text
from bench.data.readers.tree import SPLITS, key, split_in
from bench.errors import InputError
from bench.files import user_path
from bench.schema import read_yaml

_SPLIT_KEYS = {"train": "train", "val": "val", "valid": "val", "validation": "val", "test": "test"}
# Roboflow writes all three, whether or not the export holds them.
_ALWAYS_WRITTEN = ("../valid/images", "../test/images")


@dataclass(frozen=True)
class DataYaml:
    path: Path
    names: dict[int, str]
    sources: Sequence[tuple[str | None, Path]]  # a split, and a folder, list file or COCO file of it
    has_keypoints: bool
    synthetic: bool


def is_data_yaml(path: Path) -> bool:
    """By its keys alone, so that one with a syntax error is reported and not passed over."""
    try:
        keys = set(
            re.findall(r"(?im)(?:^|[{,\r])\s*[\"']?(\w+)[\"']?\s*[:：]", read_text(path, MAX_YAML_BYTES).lower())
        )
    except Unreadable:
        return path.stem.lower().startswith("data")
    if not keys:
        return path.stem.lower() == "data"
    return bool(keys & {"names", "train"}) and not keys & {"models", "backbone"}


def read_data_yaml(path: Path) -> DataYaml:
    with _keys_of(path) as content:
        return DataYaml(
            path,
            _names(content),
            _sources(content, path.parent),
            "kpt_shape" in content,
            is_set(content.get("synthetic")),
        )


def read_class_names(path: Path) -> dict[int, str]:
    """Of a data YAML whose folders need not be at hand."""
    with _keys_of(path) as content:
        return _names(content)


@contextmanager
def _keys_of(path: Path) -> Iterator[dict[str, Any]]:
    try:
        read_text(path, MAX_YAML_BYTES)
        content = read_yaml(path)
        if not isinstance(content, dict):
            raise Unreadable("It must hold keys such as `train: images/train` and `names: [planthopper]`.")
        yield {str(name).strip().lower(): value for name, value in content.items()}
    except Unreadable as error:
        raise InputError(f"{path}: {error}") from error


def _names(content: dict[str, Any]) -> dict[int, str]:
    given = content.get("names") or {}
    if isinstance(given, str) and given.endswith((".txt", ".names")):
        return {}
    if not isinstance(given, list | dict):
        raise Unreadable("`names` must be a list, such as [planthopper, stem borer].")
    names = {}
    for number, name in given.items() if isinstance(given, dict) else enumerate(given):
        if not re.fullmatch(r"\d{1,9}", str(number)):
            raise Unreadable(f"`names` must go from numbers to names, such as `0: planthopper`, not from {number!r}.")
        names[int(number)] = class_name(name)
    count = content.get("nc")
    if names and isinstance(count, int | float | str) and str(count).removesuffix(".0") != str(len(names)):
        raise Unreadable(f"`nc` is {count}, but `names` has {len(names)}. Look for a missing comma, or correct `nc`.")
    return dict(sorted(names.items()))


def _sources(content: dict[str, Any], home: Path) -> list[tuple[str, Path]]:
    top = content.get("path") or "."
    written = []
    for name, split in _SPLIT_KEYS.items():
        value = content.get(name) or []
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, str | int) or not isinstance(top, str | int):
                raise Unreadable(f"`path` and `{name}` must be paths.")
            written.append((split, name, str(item).strip().replace("\\", "/")))
    for name in content.keys() - _SPLIT_KEYS.keys():
        near = get_close_matches(name, _SPLIT_KEYS, n=1, cutoff=0.7)
        if near and all(split != _SPLIT_KEYS[near[0]] for split, _, _ in written):
            raise Unreadable(f"The key `{name}` is unknown. Did you mean `{near[0]}`?")
    sources = []
    anchor = None
    for split, name, item in sorted(written, key=lambda row: SPLITS.index(row[0])):
        whole = item if re.match(r"/|~|\w:", item) else posixpath.join(str(top).strip().replace("\\", "/"), item)
        parts = posixpath.normpath(whole).split("/")
        # The first path shows where the dataset is; the others that start as it does are looked for only there.
        if anchor and parts[: len(anchor[1])] == anchor[1] and (anchor[1] or not re.match(r"/|~|\w:|\.\./", whole)):
            found = _existing(anchor[0], parts[len(anchor[1]) :])
        else:
            base, dropped, found = _locate(home, parts, item, own_first=anchor is None)
            anchor = anchor or (base, dropped)
        if found:
            sources.append((split, found))
        elif item not in _ALWAYS_WRITTEN:
            raise Unreadable(f"`{name}: {item}` is not there. Write its path from the folder of this file.")
    return list(dict.fromkeys(sources))


def _locate(home: Path, parts: list[str], item: str, *, own_first: bool) -> tuple[Path, list[str], Path | None]:
    """A folder, the leading parts of the path that it stands for, and the place found below it.

    The dataset's own folder comes first: `../train/images` usually means its `train`, and an absolute path may lead
    to an older copy.
    """
    starts = [start for start in range(len(parts)) if not {"", ".."} & set(parts[start:])]
    inside = [(home, start) for start in starts]
    sure = [
        (base, start)
        for base, start in inside
        if len(parts) - start > 1 or split_in(parts[-1]) or set(parts[:start]) <= {".."}
    ]
    literal = [(home, 0)]
    above = [(base, start) for base in home.parents[:2] for start in starts[:1]]
    for base, start in (sure + literal if own_first else literal + sure) + inside + above:
        if found := _existing(base, parts[start:]):
            written = _existing(home, parts)
            if written and set(parts[:start]) - {".."} and not written.samefile(found):
                raise Unreadable(f"`{item}` could be {written} or {found}. Write `path: .` to use the one beside it.")
            return base, parts[:start], found
    return home, parts, home if item in (".", "./") else None


def _existing(base: Path, parts: list[str]) -> Path | None:
    """The path as Windows would find it, whatever its letter case."""
    try:
        if (exact := base / user_path("/".join(parts))).exists():
            return exact
        for part in parts:
            matches = (
                [base / part] if part == ".." else [path for path in base.iterdir() if key(path.name) == key(part)]
            )
            if not matches:
                return None
            base = matches[0]
    except OSError, ValueError, RuntimeError:
        return None
    return base
