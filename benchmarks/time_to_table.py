"""Wall time from a dataset to a finished table, for bench and the stock tools side by side. Use a quiet machine.

python -m benchmarks.time_to_table yolo|camera|rcnn [--data rice-pests] [--device cpu|0] [--epochs 10]

yolo: four nano models, against Ultralytics' defaults and its best flags. camera: the same on 6000×4000 photos, against
its defaults. rcnn: two seeds of Faster R-CNN, against mmengine's runner. Each run of bench starts with an empty cache.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

from bench.suite.recipe import Recipe
from benchmarks import ours
from benchmarks.stock import runner, yolo
from benchmarks.stock.data import write_dataset

NANO_MODELS = "yolov5n,yolov8n,yolov10n,yolo11n"
SEEDS = (0, 1)


def compare(asked: argparse.Namespace, folder: Path) -> tuple[dict[str, float], dict[str, ours.Scores]]:
    seconds, scores = {}, {}

    @contextmanager
    def timed(name: str) -> Iterator[str]:
        start = time.perf_counter()
        yield name
        seconds[name] = time.perf_counter() - start

    write_dataset(asked.data, folder, asked.images, as_camera=asked.work == "camera")
    keys = {"epochs": asked.epochs, "imgsz": asked.imgsz, "batch": 16, "warmup_epochs": 1}
    keys["precision"] = asked.precision
    if asked.work == "rcnn":
        config, keys = runner.write_config(asked.rcnn, folder), keys | runner.RECIPE
        with timed("bench") as name:
            suite = {"models": [config.name], "seeds": SEEDS, "recipe": keys}
            scores[name] = ours.train_and_test(folder, suite, asked.device)
        with timed("mmengine's runner") as name:
            scores[name] = runner.train_and_test(config, SEEDS, Recipe(**keys), folder, asked.device, shells=1)
        return seconds, scores
    keys["augment"] = {"close_mosaic": asked.epochs // 10}
    models = asked.models.split(",")
    runs = [(model, 0) for model in models]
    with timed("bench") as name:
        scores[name] = ours.train_and_test(folder, {"models": models, "recipe": keys}, asked.device)
    for tuned in (False, True) if asked.work == "yolo" else (False,):
        with timed("Ultralytics, tuned" if tuned else "Ultralytics' defaults") as name:
            yolo.train_and_test(runs, Recipe(**keys), folder, asked.device, tuned)
        scores[name] = yolo.scores(runs, folder, tuned)
    return seconds, scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", choices=("yolo", "camera", "rcnn"))
    for name, default in {
        "data": "rice-pests",
        "device": "cpu",
        "precision": "auto",
        "models": NANO_MODELS,
        "rcnn": "faster-rcnn-r50",
    }.items():
        parser.add_argument(f"--{name}", default=default)
    for name, number in {"epochs": 10, "imgsz": 320, "images": None}.items():
        parser.add_argument(f"--{name}", type=int, default=number)
    parser.add_argument("--keep", type=Path, help="A new folder that keeps the data, logs and results.")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (asked.keep or Path(scratch)).absolute()
        seconds, scores = compare(asked, folder)
        print(f"{' '.join(sys.argv[1:])}: {ours.describe_hardware(folder)}")
    for name, took in seconds.items():
        each = [run["map50"] for run in scores[name]]
        listed = " ".join(f"{score:.3f}" for score in each)
        print(f"{name:24}{took:8.0f} s{took / seconds['bench']:7.2f}×   test mAP50 {mean(each):.3f} ({listed})")


if __name__ == "__main__":
    main()
