import pytest
import torch

from bench.adapters.base import Limits
from bench.data.coco_writer import coco_document
from bench.metrics.ap import mean_ap
from bench.metrics.truth import Truth
from bench.runs.detectors import build_detector
from bench.runs.devices import use_device
from bench.suite.resolve import define
from bench.suite.schema import ModelChoice
from bench.training.inference import detect_photos, place
from bench.training.session import Session, seed_everything
from bench.training.weights import load_weights
from tests.toys import CLASSES, make_photos, make_task

CPU = torch.device("cpu")
NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
DEVICES = ["cpu", pytest.param("cuda:0", marks=NEEDS_GPU)]
LIMITS = Limits(0.001, 0.7, 300)


def build(model, seed=0, **options):
    seed_everything(seed)
    return build_detector(define(ModelChoice(model=model, **options)), len(CLASSES))


def overfit(model, folder, images=8, device="cpu", **recipe):
    """Train from scratch; return a new model with the best weights, and the task."""
    device = use_device(device)
    task = make_task(make_photos(folder / "photos", images), **{"lr": 0.002, "warmup_epochs": 1, **recipe})
    best = Session(build(model), task, folder / "run", device).run()
    detector = build(model, seed=1)
    load_weights(detector.module, best)
    place(detector, device)
    return detector, task


def predict(detector, task, limits=LIMITS, batch=4):
    return list(detect_photos(detector, task.val, task.recipe.imgsz, limits, batch))


def map50(detector, task):
    return mean_ap(Truth.from_coco(coco_document(task.val, CLASSES)), predict(detector, task))["map50"]
