"""Offline augmentation: changed copies of training photos, in which every object stays whole."""

import itertools
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from bench.data.images import load_image
from bench.data.memo import unwritable_cache
from bench.data.options import OfflineAugment
from bench.data.photos import Photo
from bench.data.work import Progress, in_threads
from bench.files import atomic, cache_dir, file_digest, fingerprint
from bench.geometry import GREY, for_pixels, moved, moved_boxes

_REVISION = 1  # rises when a copy would come out differently
_MAX_TILT_DEGREES = 10  # beyond quarter turns; more would make the boxes of long objects loose
_MAX_CROP = 0.15  # of a side, at each edge
_COLOUR_FACTORS = (0.7, 1.3)
_MAX_BLUR = 1.5 / 640  # of the longer side
_PADDING = (GREY,) * 3


def augmented(train: list[Photo], options: OfflineAugment, seed: int, progress: Progress) -> list[Photo]:
    """The copies to add to `train`. They are kept in the cache, and belong to their originals' groups."""
    jobs = [(photo, number) for photo, count in _copies_wanted(train, options).items() for number in range(count)]
    return list(in_threads(lambda job: _copy(*job, options, seed), jobs, "Augmenting", progress))


def _copies_wanted(train: list[Photo], options: OfflineAugment) -> Counter[Photo]:
    wanted = Counter(dict.fromkeys(train, options.copies))
    classes = {photo: set(photo.counted) for photo in train}
    images = Counter(label for labels in classes.values() for label in labels for _ in range(1 + options.copies))
    for label in sorted(images, key=lambda label: (images[label], label)):
        sources = itertools.cycle([photo for photo in train if label in classes[photo]])
        while images[label] < options.per_class:
            photo = next(sources)
            wanted[photo] += 1
            images.update(classes[photo])
    return wanted


def _copy(photo: Photo, number: int, options: OfflineAugment, seed: int) -> Photo:
    kinds = [options.geometric, options.colour, options.blur]
    identity = fingerprint([_REVISION, photo.digest, photo.boxes.tolist(), number, seed, kinds])
    rng = np.random.default_rng(int(identity, 16))
    matrix, size = _geometry(photo, rng) if options.geometric else (np.eye(2, 3), (photo.width, photo.height))
    path = cache_dir() / "augmented" / identity[:2] / f"{identity}.jpg"
    if not path.is_file():
        pixels = load_image(photo.path, None)[0]
        image = Image.fromarray(cv2.warpAffine(pixels, for_pixels(matrix), size, borderValue=_PADDING))
        for enhancer in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color) * options.colour:
            image = enhancer(image).enhance(rng.uniform(*_COLOUR_FACTORS))
        if options.blur and (sum(kinds) == 1 or rng.random() < 0.5):
            image = image.filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 1) * _MAX_BLUR * max(size)))
        try:
            with atomic(path) as partial:
                image.save(partial, quality=95)
        except OSError as error:
            raise unwritable_cache(error) from error
    outlines = tuple(tuple(moved(part, matrix).clip(0, size) for part in parts) for parts in photo.outlines)
    boxes = moved_boxes(photo.boxes, matrix)
    for box, parts in zip(boxes, outlines, strict=True):
        if parts and options.geometric:  # an outline gives a tighter box than turned corners do
            points = np.concatenate(parts)
            box[:] = [*points.min(axis=0), *points.max(axis=0)]
    return replace(
        photo,
        name=f"{photo.name} (copy {number + 1})",
        path=path,
        digest=file_digest(path),
        width=size[0],
        height=size[1],
        boxes=boxes.clip(0, size * 2),
        outlines=outlines,
    )


def _geometry(photo: Photo, rng: np.random.Generator) -> tuple[np.ndarray, tuple[int, int]]:
    """A flip, a turn and a crop that keeps every box, as a matrix and the size of the result."""
    turns = int(rng.integers(4))
    tilt = rng.uniform(-_MAX_TILT_DEGREES, _MAX_TILT_DEGREES) * (rng.random() < 0.5)
    matrix = cv2.getRotationMatrix2D((0, 0), 90 * turns + tilt, 1) * [rng.choice([-1, 1]), 1, 1]
    sides = np.array([photo.width, photo.height])
    centre, half = moved(sides / 2, matrix), (sides[::-1] if turns % 2 else sides) / 2
    low, high = centre + half * (1 - 2 * rng.uniform(0, _MAX_CROP, (2, 2))) * [[-1], [1]]
    boxes = moved_boxes(photo.boxes, matrix)
    low, high = np.vstack([low, boxes[:, :2]]).min(axis=0), np.vstack([high, boxes[:, 2:]]).max(axis=0)
    matrix[:, 2] = -np.floor(low)
    width, height = np.ceil(high) - np.floor(low)
    return matrix, (int(width), int(height))
