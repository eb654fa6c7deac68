"""Each family, trained on two shapes in a photo that is not square, and explained on photos that it has not seen."""

from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest

from bench.adapters.base import Limits
from bench.cam.explainer import Explainer
from bench.cam.options import Target, View
from bench.plugins import read_plugin
from bench.runs.detectors import build_detector
from bench.suite.resolve import define
from bench.suite.schema import ModelChoice
from bench.training.session import Session, seed_everything
from bench.training.weights import load_weights
from tests.adapters.support import CPU
from tests.cam.support import decoded, fit_normalisation, peak_is_inside, shuffle_weights
from tests.toys import CLASSES, draw, make_photos, make_task

pytestmark = pytest.mark.slow

NARROW = Path(__file__).parent / "narrow"  # the heaviest families, with the same parts and fewer channels
OWN_BLOCKS = Path(__file__).parents[2] / "examples" / "own-model" / "my_ideas.py"
# A plain shape is told by its outline, which cells straddle. In pixels; the other object is at least 60 away.
OUTLINE = 15 * np.array([-1, -1, 1, 1])
RECIPE = {"imgsz": 96, "epochs": 3, "lr": 0.002, "warmup_epochs": 0.5, "ema": False}
# Inputs are large enough that the coarsest cell is smaller than an object.
# A suite's entry, and the layers to explain besides the backbone and the neck.
FAMILIES = {
    "yolo": ({"model": "yolov8n"}, []),
    "yolo-without-nms": ({"model": "yolov10n", "recipe": {"imgsz": "160x128", "epochs": 8}}, []),
    "own-block": ({"model": "yolov8n", "attention": {"block": "SpatialGate", "at": [4]}}, ["SpatialGate"]),
    "rt-detr": ({"model": "rtdetr.yaml", "recipe": {"imgsz": "192x128", "epochs": 8}}, []),
    "faster-rcnn": ({"model": "faster-rcnn-r18", "recipe": {"imgsz": "192x128", "lr": 0.001}}, []),
    "cascade-rcnn": ({"model": "cascade_swin.py", "recipe": {"imgsz": "288x192", "epochs": 5}}, ["SwinBlock"]),
    "ssd": ({"model": "ssd-mobilenetv2", "recipe": {"imgsz": "192x128", "epochs": 8}}, []),
    "efficientdet": ({"model": "efficientdet-d0", "recipe": {"imgsz": "256x128", "epochs": 8}}, []),
}


def train(entry, folder):
    choice = ModelChoice(**entry)
    photos = make_photos(folder / "photos", 100)
    task = make_task(photos[:96], photos[96:], **RECIPE | entry.get("recipe", {}))
    seed_everything(0)
    detector = build_detector(define(choice, NARROW, (read_plugin(OWN_BLOCKS),)), len(CLASSES))
    load_weights(detector.module, Session(detector, task, folder / "run", CPU).run())
    return detector, task.recipe.imgsz


def far_apart():
    """Unseen scenes with at least a quarter of the photo's width between their two objects."""
    scenes = map(draw, range(1000, 1100))
    return [(bgr, boxes, labels) for bgr, boxes, labels in scenes if boxes[:, 0].max() - boxes[:, 2].min() >= 60][:6]


def own_maps(detector, size, layers):
    """For each object: its box, and in each layer the default map of its class's best detection."""
    explainer = Explainer(detector, CLASSES, size, Limits(0, 0.7, 300))
    for bgr, boxes, labels in far_apart():
        image = decoded(bgr[..., ::-1].copy())
        [[everything]] = explainer.explain([image], [View()])
        for box, label in zip(boxes, labels, strict=True):
            target = Target("detection", rank=1 + int(np.argmax(everything.detections.labels == label)))
            yield box, explainer.explain([image], [View(layer, target=target) for layer in layers])[0]


def hits(*model):
    """For each layer, how many of the twelve maps peak on their own object. A missing map must not pass for a miss."""
    found = list(own_maps(*model))
    assert {heatmap.statement for _, maps in found for heatmap in maps} == {""}
    return np.sum([[peak_is_inside(each, box + OUTLINE) for each in maps] for box, maps in found], axis=0).tolist()


@pytest.mark.parametrize("family", FAMILIES)
def test_a_detections_map_peaks_on_its_own_object_until_the_weights_are_shuffled(family, tmp_path):
    entry, inner = FAMILIES[family]
    layers = ["backbone", "neck", *inner]
    detector, size = train(entry, tmp_path)
    trained = hits(detector, size, layers)
    shuffles = []
    for _ in range(3):
        shuffle_weights(detector)
        fit_normalisation(detector)
        shuffles.append(hits(detector, size, layers))
    shuffled = np.sum(shuffles, axis=0).tolist()
    print(f"{family}: {trained} of 12 maps peak on their object when trained, and {shuffled} of 36 when shuffled")
    assert trained == [12] * len(layers)
    # Random filters still respond to bright shapes, so chance is a coin toss between the two.
    assert binomtest(max(shuffled), 36, alternative="greater").pvalue > 0.05
