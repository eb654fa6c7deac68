"""The parts of COCO's JSON files that scoring reads, validated while they are parsed."""

import json
from itertools import chain
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from bench.errors import InputError

Place = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]
Length = Annotated[float, msgspec.Meta(ge=0, le=1e9)]
Box = tuple[Place, Place, Length, Length]


class Image(msgspec.Struct):
    id: int | str
    file_name: str = ""
    width: Length = 0
    height: Length = 0
    group: int | str | None = None


class Category(msgspec.Struct):
    id: int
    name: str | int = ""


class Annotation(msgspec.Struct, gc=False):
    image_id: int | str
    category_id: int
    bbox: Box
    area: float | None = None
    iscrowd: int | bool | None = 0


class Document(msgspec.Struct):
    images: list[Image]
    categories: list[Category]
    annotations: list[Annotation]


class Result(msgspec.Struct, gc=False, omit_defaults=True):
    image_id: int | float | str  # a float when it was written from an array
    category_id: int
    bbox: Box
    score: Annotated[float, msgspec.Meta(ge=0, le=1)]
    file_name: str = ""  # Ultralytics adds it


def read_json[T](path: Path, kind: type[T], expected: str) -> T:
    try:
        content = path.read_bytes()
        return msgspec.json.decode(content.decode(json.detect_encoding(content)), type=kind, strict=False)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise InputError(f"{path}: {error}. It must be {expected}.") from error


def box_array(items: list[Annotation] | list[Result]) -> np.ndarray:
    return np.fromiter(chain.from_iterable([item.bbox for item in items]), float, 4 * len(items)).reshape(-1, 4)
