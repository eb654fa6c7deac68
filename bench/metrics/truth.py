"""The labelled objects of one split, as columns."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from bench.errors import InputError
from bench.metrics.coco import Document, box_array, read_json

COCO_CAP = 100
USUAL_MODEL_LIMIT = 300
_EXPECTED = "COCO ground truth: an object with `images`, `categories` and `annotations`"


@dataclass(frozen=True, eq=False)
class Truth:
    """Images keep the order of the file; classes are in the order of their category ids."""

    image_ids: list[int | str]
    file_names: list[str]
    sizes: np.ndarray  # (images, 2): width and height, 0 where the file gives none
    groups: np.ndarray  # (images,) numbered from 0; twins share one
    category_ids: list[int]
    classes: list[str]
    # One entry per object.
    images: np.ndarray  # positions in `image_ids`
    labels: np.ndarray  # positions in `classes`
    boxes: np.ndarray  # x y width height, as COCO has them: converting would move overlaps across a threshold
    areas: np.ndarray
    crowd: np.ndarray  # neither hits nor misses

    @classmethod
    def load(cls, path: Path) -> Truth:
        return cls._build(read_json(Path(path), Document, _EXPECTED), path)

    @classmethod
    def from_coco(cls, document: dict[str, Any]) -> Truth:
        try:
            return cls._build(msgspec.convert(document, Document, strict=False), "The truth")
        except msgspec.ValidationError as error:
            raise InputError(f"The truth: {error}. It must be {_EXPECTED}.") from error

    @classmethod
    def _build(cls, document: Document, source: object) -> Truth:
        images, objects = document.images, document.annotations
        categories = sorted(document.categories, key=lambda category: category.id)
        image_ids, category_ids = [image.id for image in images], [category.id for category in categories]
        names = Counter(str(category.name) for category in categories)
        groups: dict[Hashable, int] = {}
        keys = [(image.id,) if image.group in (None, "") else image.group for image in images]
        boxes = box_array(objects)
        return cls(
            image_ids=image_ids,
            file_names=[image.file_name for image in images],
            sizes=np.array([(image.width, image.height) for image in images], float).reshape(-1, 2),
            groups=np.array([groups.setdefault(key, len(groups)) for key in keys], int),
            category_ids=category_ids,
            classes=[
                str(c.name) if c.name != "" and names[str(c.name)] == 1 else f"{c.name} ({c.id})".strip()
                for c in categories
            ],
            images=_positions([item.image_id for item in objects], image_ids, "image", source),
            labels=_positions([item.category_id for item in objects], category_ids, "category", source),
            boxes=boxes,
            areas=np.array([o.bbox[2] * o.bbox[3] if o.area is None else o.area for o in objects], float),
            crowd=np.array([bool(item.iscrowd) for item in objects], bool),
        )

    @cached_property
    def counts(self) -> np.ndarray:
        """(images, classes): the objects to be found."""
        return self.count(self.images[~self.crowd], self.labels[~self.crowd])

    @cached_property
    def objects(self) -> np.ndarray:
        """(classes,): the objects to be found. A class with none is left out of every mean."""
        return self.counts.sum(axis=0)

    @cached_property
    def id_ranks(self) -> np.ndarray:
        """Each image's place when sorted by id, which is how COCO orders boxes of equal confidence."""
        ids = self.image_ids
        return np.argsort(sorted(range(len(ids)), key=lambda index: (isinstance(ids[index], str), ids[index])))

    @property
    def sized(self) -> np.ndarray:
        """(images,): whether the file gives the image's size."""
        return self.sizes.min(axis=1) > 0

    @property
    def max_detections(self) -> int:
        """Boxes scored per image and class: COCO's 100, or twice the most objects of one class in an image."""
        return _room_for(self.counts.max(initial=0), COCO_CAP)

    @property
    def model_limit(self) -> int:
        """Boxes per image that a model must be allowed."""
        return _room_for(self.counts.sum(axis=1).max(initial=0), USUAL_MODEL_LIMIT)

    def count(self, images: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """(images, classes): how many of these boxes each image has of each class."""
        shape = len(self.image_ids), len(self.classes)
        return np.bincount(images * shape[1] + labels, minlength=shape[0] * shape[1]).reshape(shape)


def _room_for(objects: int, usual: int) -> int:
    return max(usual, 100 * math.ceil(2 * objects / 100))


def _positions(used: Sequence[Hashable], ids: Sequence[Hashable], kind: str, source: object) -> np.ndarray:
    places = {key: place for place, key in enumerate(ids)}
    if len(places) < len(ids):
        repeated = Counter(ids).most_common(1)[0][0]
        raise InputError(f"{source}: the {kind} id {repeated!r} is listed twice. Give each {kind} its own id.")
    try:
        return np.array([places[key] for key in used], int)
    except KeyError as error:
        place = f"annotations[{used.index(error.args[0])}]"
        raise InputError(f"{source}: {place} has the {kind} id {error}, which is not listed. Add it.") from None
