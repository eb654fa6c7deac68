"""The training images that every model sees: the same pixels in the same order for one seed and recipe."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from bench.data.photos import Photo
from bench.data.prepare import prepared_pixels
from bench.geometry import GREY, for_pixels
from bench.size import Size
from bench.suite.recipe import Augment
from bench.training.letterbox import Placement, fit, letterbox
from bench.training.scene import Objects, Scene


@dataclass(frozen=True)
class Scenes:
    """Makes model inputs from prepared photos."""

    photos: Sequence[Photo]
    size: Size
    with_masks: bool

    def plain(self, index: int) -> Scene:
        return self.placed(index)[0]

    def placed(self, index: int) -> tuple[Scene, Placement]:
        photo = self.photos[index]
        image, placement = letterbox(self._read(photo), Size(photo.width, photo.height), self.size)
        return Scene(image, Objects.of(photo, placement, self.with_masks).cropped(*self.size)), placement

    def augmented(self, index: int, augment: Augment, mixing: bool, random: np.random.Generator) -> Scene:
        """`mixing` allows mosaic and mixup, which draw further photos."""

        def distorted(chosen: int) -> Scene:
            tiled = mixing and random.random() < augment.mosaic
            return _warp(self._mosaic(chosen, random) if tiled else self.plain(chosen), self.size, augment, random)

        scene = distorted(index)
        if mixing and random.random() < augment.mixup:
            other, share = distorted(int(random.integers(len(self.photos)))), random.beta(32, 32)
            blend = cv2.addWeighted(scene.image, share, other.image, 1 - share, 0)
            scene = Scene(blend, Objects.join([scene.objects, other.objects]))
        return Scene(_recolour(scene.image, augment, random), scene.objects)

    def _read(self, photo: Photo) -> np.ndarray:
        return prepared_pixels(photo, self.size)

    def _mosaic(self, index: int, random: np.random.Generator) -> Scene:
        """Four photos that meet at a random point of a canvas twice the input's size."""
        width, height = 2 * self.size.width, 2 * self.size.height
        canvas = np.full((height, width, 3), GREY, np.uint8)
        x, y = (int(random.uniform(0.25, 0.75) * side) for side in (width, height))
        parts = []
        for quarter, chosen in enumerate(random.permutation([index, *random.integers(len(self.photos), size=3)])):
            photo = self.photos[chosen]
            tile = fit(self._read(photo), self.size)
            fitted = Size(tile.shape[1], tile.shape[0])
            left, top = x if quarter % 2 else x - fitted.width, y if quarter // 2 else y - fitted.height
            tile = tile[max(-top, 0) : height - top, max(-left, 0) : width - left]
            canvas[max(top, 0) : top + fitted.height, max(left, 0) : left + fitted.width] = tile
            placement = Placement(Size(photo.width, photo.height), fitted, left, top)
            parts.append(Objects.of(photo, placement, self.with_masks))
        return Scene(canvas, Objects.join(parts).cropped(width, height))


def _warp(scene: Scene, size: Size, augment: Augment, random: np.random.Generator) -> Scene:
    """Flip, scale, rotate, shear and shift about the centre in one resampling."""
    angle, shear_x, shear_y = np.radians(random.uniform(-1, 1, 3) * (augment.degrees, augment.shear, augment.shear))
    flips = np.diag(np.where(random.random(2) < (augment.fliplr, augment.flipud), -1.0, 1.0))
    rotation = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    shear = np.array([[1, math.tan(shear_x)], [math.tan(shear_y), 1]])
    linear = shear @ rotation @ flips * random.uniform(1 - augment.scale, 1 + augment.scale)
    centre = (0.5 + random.uniform(-1, 1, 2) * augment.translate) * size
    shift = centre - linear @ (scene.image.shape[1] / 2, scene.image.shape[0] / 2)
    matrix = np.column_stack([linear, shift])
    image = cv2.warpAffine(scene.image, for_pixels(matrix), size, borderValue=(GREY, GREY, GREY))
    return Scene(image, scene.objects.warped(matrix).cropped(*size))


def _recolour(image: np.ndarray, augment: Augment, random: np.random.Generator) -> np.ndarray:
    gains = random.uniform(-1, 1, 3) * (augment.hsv_h, augment.hsv_s, augment.hsv_v)
    if not gains.any():
        return image
    levels = np.arange(256)
    hue = np.round(levels + gains[0] * 180) % 180
    table = np.dstack([hue, *((levels * (1 + gain)).clip(0, 255) for gain in gains[1:])]).astype(np.uint8)
    return cv2.cvtColor(cv2.LUT(cv2.cvtColor(image, cv2.COLOR_RGB2HSV), table), cv2.COLOR_HSV2RGB)
