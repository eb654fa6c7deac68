"""Boxes and points, and their affine maps."""

import numpy as np

GREY = 114  # fills the canvas around a photo that was moved on it


def to_corners(boxes: np.ndarray) -> np.ndarray:
    """`x y width height` as `x1 y1 x2 y2`."""
    return boxes.reshape(-1, 2, 2).cumsum(axis=1).reshape(-1, 4)


def outlines_of(boxes: np.ndarray) -> np.ndarray:
    """The four corners of each box, clockwise."""
    return boxes[..., [[0, 1], [2, 1], [2, 3], [0, 3]]]


def moved(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """By a 2×3 affine matrix."""
    return points @ matrix[:, :2].T + matrix[:, 2]


def moved_boxes(boxes: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """The boxes around their moved corners."""
    corners = moved(outlines_of(boxes), matrix)
    return np.hstack([corners.min(axis=1), corners.max(axis=1)])


def for_pixels(matrix: np.ndarray) -> np.ndarray:
    """The same map for OpenCV, which counts from a pixel's centre where boxes count from its corner."""
    return np.column_stack([matrix[:, :2], moved(np.array([0.5, 0.5]), matrix) - 0.5])
