"""Each epoch's validation, by the scorer that makes the final table."""

from collections import Counter

import torch

from bench.adapters.base import Detector, Limits
from bench.data.coco_writer import coco_document
from bench.detections import MIN_CONFIDENCE, Detections
from bench.metrics.ap import mean_ap
from bench.metrics.truth import Truth
from bench.training.augment import Scenes
from bench.training.batches import Batch
from bench.training.letterbox import Placement
from bench.training.task import Task


class Validation:
    def __init__(self, task: Task) -> None:
        self._photos, self._recipe, self._nms_iou = task.val, task.recipe, task.nms_iou
        self._truth = Truth.from_coco(coco_document(task.val, task.classes))

    def measure(self, detector: Detector, device: torch.device) -> tuple[dict[str, float], dict[str, float]]:
        """The scores, and the mean of each term of the loss."""
        scenes = Scenes(self._photos, self._recipe.imgsz, detector.needs_masks)
        limits = Limits(MIN_CONFIDENCE, self._nms_iou, self._truth.model_limit)
        indices = range(len(self._photos))
        found: list[Detections] = []
        losses: Counter[str] = Counter()
        detector.module.eval()
        for start in indices[:: self._recipe.batch]:
            chosen, placements = zip(*map(scenes.placed, indices[start : start + self._recipe.batch]), strict=True)
            with torch.no_grad():
                detections, terms = detector.validate(Batch.of(chosen, device), limits)
            found += map(Placement.on_original, placements, detections, strict=True)
            losses.update({name: float(term) * len(chosen) / len(indices) for name, term in terms.items()})
        return mean_ap(self._truth, found), dict(losses)
