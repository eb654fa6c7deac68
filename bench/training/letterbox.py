"""Placing an image on a model's input, and taking boxes back to the original photo."""

from dataclasses import dataclass

import cv2
import numpy as np

from bench.detections import Detections
from bench.geometry import GREY
from bench.size import Size


def fit(image: np.ndarray, size: Size) -> np.ndarray:
    """The image scaled to touch the edges of `size`, with its aspect kept."""
    height, width = image.shape[:2]
    scale = min(size.width / width, size.height / height)
    fitted = (max(round(width * scale), 1), max(round(height * scale), 1))
    return image if fitted == (width, height) else cv2.resize(image, fitted, interpolation=cv2.INTER_LINEAR)


@dataclass(frozen=True)
class Placement:
    """Where a photo lies on the input."""

    original: Size
    fitted: Size
    left: int
    top: int

    def points_to_input(self, points: np.ndarray) -> np.ndarray:
        """`points` is any array whose last axis holds x, y pairs."""
        return (points.reshape(-1, 2) * np.divide(self.fitted, self.original) + (self.left, self.top)).reshape(
            points.shape
        )

    def boxes_to_original(self, boxes: np.ndarray) -> np.ndarray:
        corners = (boxes.reshape(-1, 2) - (self.left, self.top)) * np.divide(self.original, self.fitted)
        return corners.clip(0, self.original).reshape(-1, 4)

    def on_original(self, found: Detections) -> Detections:
        """Without the boxes that lie on the padding alone."""
        boxes = self.boxes_to_original(found.boxes.astype(np.float64))
        return Detections(boxes, found.scores, found.labels)[np.all(boxes[:, 2:] > boxes[:, :2], axis=1)]


def letterbox(image: np.ndarray, original: Size, size: Size) -> tuple[np.ndarray, Placement]:
    """A possibly shrunk copy of a photo of size `original`, centred on a grey input."""
    image = fit(image, size)
    height, width = image.shape[:2]
    left, top = (size.width - width) // 2, (size.height - height) // 2
    canvas = np.full((size.height, size.width, 3), GREY, np.uint8)
    canvas[top : top + height, left : left + width] = image
    return canvas, Placement(original, Size(width, height), left, top)
