"""The one type for a model's boxes."""

from dataclasses import dataclass

import numpy as np

MIN_CONFIDENCE = 0.001


@dataclass(frozen=True)
class Detections:
    """One image's detections."""

    boxes: np.ndarray  # (n, 4) float: x1 y1 x2 y2 in pixels
    scores: np.ndarray  # (n,) float
    labels: np.ndarray  # (n,) int: positions in the list of class names

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, chosen: np.ndarray | slice) -> Detections:
        return Detections(self.boxes[chosen], self.scores[chosen], self.labels[chosen])
