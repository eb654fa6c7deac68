"""One map of one photo, kept at its layer's own resolution, and its projection onto the photo."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from bench.detections import Detections
from bench.files import atomic
from bench.size import Size

Box = tuple[float, float, float, float]
STRIDES = [2**power for power in range(11)]


def _no_detections() -> Detections:
    return Detections(np.zeros((0, 4)), np.zeros(0), np.zeros(0, int))


@dataclass(frozen=True)
class Heatmap:
    """It has either `levels`, or a `statement` of why there is nothing to show."""

    original: Size
    input: Size
    window: Box  # where the photo lies on the input: left, top, width, height
    levels: list[np.ndarray] = field(default_factory=list)  # one 2-D map of the whole input for each output
    detections: Detections = field(default_factory=_no_detections)  # those explained, in pixels of the photo
    statement: str = ""
    idle: list[str] = field(default_factory=list)  # the chosen layers that play no part in those detections

    def on_photo(self, size: Size | None = None) -> np.ndarray:
        """The sum of the levels without the padding, as float32 (height, width) of the photo or of a resized copy."""
        width, height = size or self.original
        left, top, wide, high = self.window
        total = np.zeros((height, width), np.float32)
        for level in self.levels:
            cell_width, cell_height = _cell(level.shape, self.input)
            rows = _bilinear(top / cell_height, high / cell_height, height, level.shape[0])
            columns = _bilinear(left / cell_width, wide / cell_width, width, level.shape[1])
            total += rows @ level @ columns.T
        return total

    @property
    def seen_size(self) -> Size:
        """The photo's size on the input, which holds all the detail that a map can have."""
        return Size(round(self.window[2]), round(self.window[3]))

    def save(self, path: Path) -> None:
        about = json.dumps([self.original, self.input, self.window, self.statement, self.idle, len(self.levels)])
        with atomic(path) as partial:
            np.savez(partial, *self.levels, about=about, **vars(self.detections))

    @classmethod
    def load(cls, path: Path) -> Heatmap:
        with np.load(path) as stored:
            original, size, window, statement, idle, count = json.loads(stored["about"].item())
            levels = [stored[f"arr_{index}"] for index in range(count)]
            found = Detections(stored["boxes"], stored["scores"], stored["labels"])
        return cls(Size(*original), Size(*size), tuple(window), levels, found, statement, idle)


def grid(size: Size, stride: int) -> tuple[int, int]:
    """The rows and columns of a map at this stride."""
    return math.ceil(size.height / stride), math.ceil(size.width / stride)


def _cell(shape: tuple[int, ...], size: Size) -> tuple[float, float]:
    """A cell's width and height in pixels. The last cells overhang an input that their stride does not divide."""
    stride = next((stride for stride in STRIDES if grid(size, stride) == shape), None)
    return (stride, stride) if stride else (size.width / shape[1], size.height / shape[0])


def _bilinear(start: float, length: float, pixels: int, cells: int) -> np.ndarray:
    """(pixels, cells): the weights that resample a stretch of an axis, given in cells."""
    centres = (start + (np.arange(pixels) + 0.5) * length / pixels - 0.5).clip(0, cells - 1)
    return (1 - abs(centres[:, None] - np.arange(cells))).clip(0).astype(np.float32)
