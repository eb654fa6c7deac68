"""What label files say, before it is checked against the images."""

import json
import math
import reprlib
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from bench.data.problems import Problem

Box = tuple[float, float, float, float]


class Unreadable(Exception):
    """Why a file, or a part of one, has no sure reading."""


class Shape(NamedTuple):
    """One labelled object."""

    place: str
    label: str
    box: Box  # x1 y1 x2 y2
    ignored: bool = False
    polygons: tuple[list[float], ...] = ()  # each x y x y …


@dataclass
class Entry:
    """One image in one split."""

    image: str  # POSIX path relative to the dataset, as are all names of files
    split: str | None
    label_file: str | None = None
    shapes: list[Shape] = field(default_factory=list)
    normalised: bool = False  # coordinates are shares of the image's sides
    declared_size: tuple[float, float] | None = None
    problems: list[Problem] = field(default_factory=list)  # they go with the image if it is excluded

    def report(self, place: str, message: object, *, fatal: bool = True) -> None:
        self.problems.append(Problem(self.label_file or self.image, place, str(message), fatal))


@dataclass
class Listing:
    format: str
    classes: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    synthetic: bool = False


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise Unreadable(f"It is larger than the limit of {limit >> 20:,} MB for such a file. Divide it.")
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"{error.strerror}.") from error


def read_text(path: Path, limit: int) -> str:
    content = read_bytes(path, limit)
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"Line {line} is not UTF-8 text. Save the file as UTF-8.") from error


def read_json(path: Path, limit: int) -> Any:
    try:
        return json.loads(read_text(path, limit))
    except ValueError as error:
        raise Unreadable(f"It is not valid JSON ({error}). Export it again.") from error
    except RecursionError:
        raise Unreadable("It is nested deeper than any label format.") from None


def class_name(value: object) -> str:
    """A name without the differences that nobody can see."""
    text = unicodedata.normalize("NFC", str(value)) if isinstance(value, str | int | float) else ""
    if not (name := " ".join(text.replace("\ufeff", "").replace("\u200b", "").split())):
        raise Unreadable("A class has no name, or its name is not plain text.")
    if "\ufffd" in name or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise Unreadable(f"The class name {name!r} has a control character or is not UTF-8. Retype it, as UTF-8.")
    return name


def numbers(values: Any, what: str) -> list[float]:
    try:
        parsed = [float(value) for value in values] if isinstance(values, list) else None
    except TypeError, ValueError, OverflowError:
        parsed = None
    if parsed is None or not all(map(math.isfinite, parsed)):
        raise Unreadable(f"{what} must be finite numbers, but found {reprlib.repr(values)}.")
    return parsed


def declared_size(width: Any, height: Any) -> tuple[float, float] | None:
    """None where the labelling tool did not know the size, and wrote 0 or nothing."""
    try:
        size = numbers([width, height], "The size")
    except Unreadable:
        return None
    return (size[0], size[1]) if min(size) > 0 else None


def is_set(flag: Any) -> bool:
    return isinstance(flag, str | int | float) and str(flag).strip().lower() in ("1", "1.0", "true", "yes")


def bounds(points: list[float]) -> Box:
    xs, ys = points[0::2], points[1::2]
    return min(xs), min(ys), max(xs), max(ys)
