"""A model's boxes on a whole split, and the COCO results files that hold them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from bench.detections import Detections
from bench.errors import InputError
from bench.files import atomic
from bench.metrics.coco import Result, box_array, read_json
from bench.metrics.truth import Truth


@dataclass(frozen=True, eq=False)
class Predictions:
    images: np.ndarray  # positions in the truth's images
    labels: np.ndarray  # positions in the truth's classes
    boxes: np.ndarray  # x y width height, like the truth's
    scores: np.ndarray

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, chosen: np.ndarray | slice) -> Predictions:
        return Predictions(self.images[chosen], self.labels[chosen], self.boxes[chosen], self.scores[chosen])

    @classmethod
    def from_detections(cls, detections: Sequence[Detections]) -> Predictions:
        """Rounded as they are stored, so that a score during training equals the score of the file."""
        corners = np.concatenate([np.empty((0, 4)), *(found.boxes.reshape(-1, 4) for found in detections)])
        scores = np.concatenate([np.empty(0), *(found.scores for found in detections)])
        labels = np.concatenate([np.empty(0), *(found.labels for found in detections)]).astype(int)
        if not (np.isfinite(corners).all() and np.isfinite(scores).all()):
            raise FloatingPointError("The model predicted a box or a confidence that is not finite.")
        boxes = np.hstack([corners[:, :2], (corners[:, 2:] - corners[:, :2]).clip(min=0)])
        images = np.repeat(np.arange(len(detections)), [len(found) for found in detections])
        return cls(images, labels, boxes.round(3), scores.round(8))

    @classmethod
    def from_results(cls, results: list[Result], images: np.ndarray, labels: np.ndarray) -> Predictions:
        return cls(images, labels, box_array(results), np.array([result.score for result in results], float))

    @classmethod
    def load(cls, path: Path, truth: Truth) -> Predictions:
        """A COCO results file whose ids are the truth's."""
        results = read_results(path)
        images = locate([result.image_id for result in results], truth.image_ids, "image_id", path)
        labels = locate([result.category_id for result in results], truth.category_ids, "category_id", path)
        return cls.from_results(results, images, labels)

    def save(self, path: Path, image_ids: Sequence[int | str], category_ids: Sequence[int]) -> None:
        columns = self.images.tolist(), self.labels.tolist(), self.boxes.tolist(), self.scores.tolist()
        results = [
            Result(image_ids[image], category_ids[label], box, score)
            for image, label, box, score in zip(*columns, strict=True)
        ]
        with atomic(path) as partial:
            partial.write_bytes(msgspec.json.encode(results))


def write_predictions(path: Path, image_ids: Sequence[int], detections: list[Detections]) -> None:
    """Store each image's detections as COCO results, in which a category id is the label plus one."""
    if len(image_ids) != len(detections):
        raise ValueError(f"There are {len(image_ids)} image ids, but detections for {len(detections)} images.")
    found = Predictions.from_detections(detections)
    found.save(path, [int(key) for key in image_ids], range(1, found.labels.max(initial=0) + 2))


def read_results(path: Path) -> list[Result]:
    expected = "COCO results: a list of boxes with `image_id`, `category_id`, `bbox` (x, y, width, height) and `score`"
    return read_json(path, list[Result], expected)


def locate(used: Sequence[object], known: Sequence[object], key: str, path: Path, remedy: str = "") -> np.ndarray:
    """The position in `known` of each id in `used`. An id that the truth lacks is an error, never a false alarm."""
    places = {name: place for place, name in enumerate(known)}
    try:
        return np.fromiter(map(places.__getitem__, used), int, len(used))
    except KeyError as error:
        strangers = len(set(used) - places.keys())
        examples = ", ".join(map(repr, known[:8])) + (", …" if len(known) > 8 else "")
        raise InputError(
            f"{path}: box {used.index(error.args[0]) + 1} has the {key} {error}, which the truth does not have "
            f"({strangers} such in all; the truth has {examples}). "
            + (remedy or "Use the truth that these predictions were made for.")
        ) from None
