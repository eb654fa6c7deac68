"""What is kept of each image to recognise it: SIFT points and a grey thumbnail."""

import math
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from bench.data.images import load_image
from bench.data.memo import unwritable_cache
from bench.data.photos import Photo
from bench.files import atomic, cache_dir
from bench.size import Size

_REVISION = 3  # rises when features would come out differently
SIDE = 192  # of the square whose area each view has
_PAIRED_SIDE = 160  # smaller, so that two views cost little more than one
THUMBNAIL = 96
POINTS = 150
_NEARLY_SQUARE = 1.4

# Positions are shares of the image's sides.
POINT = np.dtype([("xy", "<f2", 2), ("angle", "<f2"), ("size", "<f2"), ("descriptor", "u1", 128)])
_UNIT = 512  # the length of a stored descriptor
# Mirroring an image reverses the rows of a descriptor's 4×4 cells, and the directions in each cell.
MIRRORED = np.arange(128).reshape(4, 4, 8)[::-1, :, -np.arange(8)].ravel()


class Features(NamedTuple):
    thumbnail: np.ndarray  # (THUMBNAIL, THUMBNAIL) uint8, stretched
    points: np.ndarray  # of POINT


def unit_vectors(descriptors: np.ndarray) -> np.ndarray:
    return descriptors * np.float32(1 / _UNIT)


def features_of(photo: Photo) -> Features:
    """From the cache if possible."""
    path = cache_dir().joinpath(f"features-{_REVISION}", photo.digest[:2], photo.digest)
    with suppress(OSError, ValueError):
        stored = path.read_bytes()
        thumbnail = np.frombuffer(stored, np.uint8, THUMBNAIL**2).reshape(THUMBNAIL, THUMBNAIL)
        return Features(thumbnail, np.frombuffer(stored, POINT, offset=THUMBNAIL**2))
    features = _extract(photo.path, photo.width / photo.height)
    try:
        with atomic(path) as partial:
            partial.write_bytes(features.thumbnail.tobytes() + features.points.tobytes())
    except OSError as error:
        raise unwritable_cache(error) from error
    return features


def _extract(path: Path, aspect: float) -> Features:
    aspect = min(max(aspect, 1 / 16), 16)
    pixels, _ = load_image(path, Size(round(1.5 * SIDE * max(aspect, 1)), round(1.5 * SIDE / min(aspect, 1))))
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    side, sizes = SIDE, []
    if max(aspect, 1 / aspect) > _NEARLY_SQUARE:
        # Exports stretch photos to squares, and SIFT survives only a little of that: long photos get two views.
        side, sizes = _PAIRED_SIDE, [(_PAIRED_SIDE, _PAIRED_SIDE)]
    sizes.append((round(side * math.sqrt(aspect)), round(side / math.sqrt(aspect))))
    points = [_points(_resized(grey, size)) for size in sizes]
    return Features(_resized(grey, (THUMBNAIL, THUMBNAIL)), np.concatenate(points))


def _resized(grey: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    is_enlarged = size[0] > grey.shape[1] or size[1] > grey.shape[0]
    resized = cv2.resize(grey, size, interpolation=cv2.INTER_LINEAR if is_enlarged else cv2.INTER_AREA)
    return cv2.normalize(resized, resized, 0, 255, cv2.NORM_MINMAX)


def _points(grey: np.ndarray) -> np.ndarray:
    found, descriptors = cv2.SIFT.create(POINTS, contrastThreshold=0.015).detectAndCompute(grey, None)
    points = np.zeros(min(len(found), POINTS), POINT)
    if found:
        best = np.argsort([-point.response for point in found], kind="stable")[:POINTS]
        rows = np.array([(*point.pt, point.angle, point.size) for point in found])[best]
        points["xy"] = (rows[:, :2] + 0.25) / grey.shape[::-1]
        points["angle"], points["size"] = rows[:, 2], rows[:, 3]
        root = np.sqrt(descriptors[best] / np.maximum(descriptors[best].sum(axis=1, keepdims=True), 1))
        points["descriptor"] = (root * _UNIT).round().clip(0, 255)
    return points
