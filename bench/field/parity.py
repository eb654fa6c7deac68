"""An exported file beside its original: accuracy on the test split, and latency on this CPU."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from bench.adapters.base import Detector
from bench.data.images import load_image
from bench.detections import MIN_CONFIDENCE
from bench.field.choice import Choice
from bench.field.exported import open_exported
from bench.metrics.ap import class_ap, mean_ap, summarise
from bench.metrics.matching import match
from bench.metrics.predictions import Predictions
from bench.metrics.truth import Truth
from bench.runs.devices import hardware_name
from bench.runs.held_out import HeldOutPhotos
from bench.runs.records import Latency, stored_file
from bench.runs.stored import studied_data
from bench.runs.timer import IMAGES, side_by_side
from bench.suite.request import Request
from bench.training.inference import Decoded, detect, place


@dataclass(frozen=True)
class Figures:
    map50: float | None
    map50_95: float | None
    latency_ms: float
    latency_p95_ms: float
    latency_hardware: str


def held_out_photos(request: Request, choice: Choice, say: Callable[[str], None]) -> tuple[list[Path], list[Path]]:
    """The first fold's validation photos, and its test photos in the order of the study's truth."""
    data, test = studied_data(request, say), HeldOutPhotos(request.results, choice.study)
    files = test.files(data)
    return [photo.path for photo in data.folds[0].val], [files[test.digest(image)] for image in range(len(test.names))]


def compare(
    choice: Choice, detector: Detector, file: Path, photos: list[Path], say: Callable[[str], None]
) -> tuple[Figures, Figures]:
    """The original's figures, whose mAP is the study's own, and the file's. Without test photos it is only timed."""
    run, test = choice.runs[0], HeldOutPhotos(choice.runs[0].results, choice.study)
    truth = _first_images(test.truth, len(test.names))
    stored = Predictions.load(stored_file(run.results, run.row.predictions["test"]), test.truth)
    before, after = summarise(class_ap(match(truth, stored[stored.images < len(test.names)]))), {}
    if photos:
        say(f"Scoring it on {len(photos):,} test photos")
        every_box = open_exported(file, MIN_CONFIDENCE)
        after = mean_ap(truth, [every_box.detect_read([every_box.read(photo)])[0] for photo in photos])
    say("Timing both")
    timed = photos[:IMAGES] or [run.results / choice.study.thumbnails[name] for name in test.names[:IMAGES]]
    slow, fast = _latencies(choice, detector, file, [load_image(photo, run.size) for photo in timed])
    return _figures(before, slow), _figures(after, fast)


def _first_images(truth: Truth, count: int) -> Truth:
    """Under cross-validation, the test photos of the first fold."""
    objects = truth.images < count
    by_image = {key: getattr(truth, key)[:count] for key in ("image_ids", "file_names", "sizes", "groups")}
    by_object = {key: getattr(truth, key)[objects] for key in ("images", "labels", "boxes", "areas", "crowd")}
    return replace(truth, **by_image, **by_object)


def _latencies(choice: Choice, detector: Detector, file: Path, images: list[Decoded]) -> list[Latency]:
    cpu, size, limits = torch.device("cpu"), choice.runs[0].size, choice.runs[0].limits(choice.threshold)
    place(detector, cpu)
    exported = open_exported(file, threads=torch.get_num_threads())
    contenders: dict[str, Callable[[Decoded], object]] = {
        "original": lambda image: detect(detector, [image], size, limits),
        "onnx": lambda image: exported.detect([image]),
    }
    times = side_by_side(contenders, images).values()
    return [Latency(hardware=hardware_name(cpu), median_ms=median, p95_ms=p95) for median, p95 in times]


def _figures(accuracy: dict[str, float], latency: Latency) -> Figures:
    return Figures(accuracy.get("map50"), accuracy.get("map50_95"), latency.median_ms, latency.p95_ms, latency.hardware)
