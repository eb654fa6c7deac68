"""An image with its objects, as augmentation moves them together."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from bench.data.photos import Photo
from bench.geometry import moved, moved_boxes, outlines_of
from bench.training.letterbox import Placement


@dataclass(frozen=True)
class Objects:
    boxes: np.ndarray
    labels: np.ndarray
    visible: np.ndarray  # the share of each box that cropping has left
    outlines: list[list[np.ndarray]] | None  # only for models that learn masks

    @classmethod
    def of(cls, photo: Photo, placement: Placement, with_outlines: bool) -> Objects:
        kept = np.flatnonzero(~photo.ignored)
        outlines = None
        if with_outlines:
            polygons = [photo.outlines[i] or (outlines_of(photo.boxes[i]),) for i in kept]
            outlines = [[placement.points_to_input(part) for part in parts] for parts in polygons]
        return cls(placement.points_to_input(photo.boxes[kept]), photo.labels[kept], np.ones(len(kept)), outlines)

    @classmethod
    def join(cls, parts: Sequence[Objects]) -> Objects:
        return cls(
            np.concatenate([part.boxes for part in parts]),
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.visible for part in parts]),
            None if parts[0].outlines is None else [outline for part in parts for outline in part.outlines or ()],
        )

    def warped(self, matrix: np.ndarray) -> Objects:
        """Moved by a 2×3 affine matrix."""
        outlines = self.outlines and [[moved(part, matrix) for part in parts] for parts in self.outlines]
        return Objects(moved_boxes(self.boxes, matrix), self.labels, self.visible, outlines)

    def cropped(self, width: int, height: int) -> Objects:
        """Clipped to an image, without those of which under a tenth, or under a pixel across, is left."""
        boxes = self.boxes.clip(0, (width, height, width, height))
        sides, whole_sides = boxes[:, 2:] - boxes[:, :2], self.boxes[:, 2:] - self.boxes[:, :2]
        visible = self.visible * sides.prod(1) / np.maximum(whole_sides.prod(1), 1e-9)
        kept = np.flatnonzero((visible > 0.1) & (sides.min(1) >= 1))
        outlines = self.outlines and [self.outlines[i] for i in kept]
        return Objects(boxes[kept], self.labels[kept], visible[kept], outlines)

    def masks(self, width: int, height: int) -> np.ndarray | None:
        if self.outlines is None:
            return None
        masks = np.zeros((len(self.boxes), height, width), np.uint8)
        for mask, parts, box in zip(masks, self.outlines, self.boxes, strict=True):
            left, top, right, bottom = np.concatenate([np.floor(box[:2]), np.ceil(box[2:])]).astype(int)
            # Drawn inside the box alone, which has been cropped while the outline has not.
            inside = np.zeros((bottom - top, right - left), np.uint8)
            for part in parts:
                cv2.fillPoly(inside, [np.round(part - (left + 0.5, top + 0.5)).astype(np.int32)], (1,))
            mask[top:bottom, left:right] = inside
        return masks


@dataclass(frozen=True)
class Scene:
    image: np.ndarray
    objects: Objects
