"""What decides a run's result, besides the model."""

from dataclasses import dataclass

from bench.data.photos import Photo
from bench.suite.recipe import NMS_IOU, Metric, Recipe

# Raise it with any change to bench that would alter a trained model, so that stored runs are trained again.
REVISION = 3
CHECKPOINT = "checkpoint.pt"


@dataclass(frozen=True)
class Task:
    recipe: Recipe
    seed: int
    classes: list[str]
    train: list[Photo]
    val: list[Photo]
    metric: Metric = "map50_95"
    # Of each epoch's validation. It is the model's own, since the recipe's must be free to change without retraining.
    nms_iou: float = NMS_IOU
