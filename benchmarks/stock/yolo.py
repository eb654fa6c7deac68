"""`yolo train` and `yolo val`, given the recipe that bench runs."""

import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from matplotlib.font_manager import findfont

from bench.report.score import score_predictions
from bench.suite.recipe import Recipe
from benchmarks.ours import Scores

Run = tuple[str, int]  # a model and a seed


def train_and_test(runs: list[Run], recipe: Recipe, folder: Path, device: str, tuned: bool) -> None:
    """`tuned` is the best that flags and two shells do: images in memory, no plots, and half the cores each."""
    settings = folder / "settings" / "Ultralytics"
    settings.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(findfont("DejaVu Sans"), settings / "Arial.ttf")  # or it would be downloaded
    environment = os.environ | {"YOLO_CONFIG_DIR": str(settings.parent), "YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "0"}
    environment.pop("OMP_NUM_THREADS", None)
    # Ultralytics takes a thread for each core that it may use, whatever OMP_NUM_THREADS says.
    cores = sorted(os.sched_getaffinity(0))
    halves = [",".join(map(str, cores[start::2] or cores)) for start in (0, 1)]
    shell = threading.local()

    def take_cores() -> None:
        shell.prefix = ["taskset", "-c", halves.pop()] if tuned and device == "cpu" else []

    project = _project(folder, tuned)
    both = {"data": folder / "data/data.yaml", "imgsz": recipe.imgsz.width, "batch": recipe.batch, "device": device}
    both |= {"project": project, "plots": not tuned}

    def yolo(mode: str, **flags: object) -> None:
        command = [*shell.prefix, str(Path(sys.executable).with_name("yolo")), "detect", mode]
        command += [f"{key}={value}" for key, value in (both | flags).items()]
        with (folder / f"{project.name}-{flags['name']}.log").open("w") as log:
            subprocess.run(command, cwd=folder, env=environment, stdout=log, stderr=log, check=True)

    def one(model: str, seed: int) -> None:
        name = f"{model}-{seed}"
        yolo("train", model=f"{model}.yaml", name=name, seed=seed, cache="ram" if tuned else False, **_flags(recipe))
        yolo("val", model=project / name / "weights/best.pt", name=f"{name}-test", split="test", save_json=True)

    with ThreadPoolExecutor(2 if tuned else 1, initializer=take_cores) as shells:
        list(shells.map(lambda run: one(*run), runs))


def scores(runs: list[Run], folder: Path, tuned: bool) -> Scores:
    """By bench's scorer."""
    names = [f"{model}-{seed}" for model, seed in runs]
    files = [f"{name}={_project(folder, tuned) / f'{name}-test/predictions.json'}" for name in names]
    scored = score_predictions(folder / "test.json", files, classes=folder / "data/data.yaml")
    return [scored.document["models"][name] for name in names]


def _project(folder: Path, tuned: bool) -> Path:
    return folder / ("tuned" if tuned else "stock")


def _flags(recipe: Recipe) -> dict[str, object]:
    """Its augmentation's defaults are those of bench."""
    return {
        "epochs": recipe.epochs,
        "pretrained": False,
        "optimizer": "AdamW",
        "lr0": recipe.lr,
        "lrf": recipe.lr_final,
        "cos_lr": True,
        "nbs": recipe.batch,
        "momentum": recipe.momentum,
        "weight_decay": recipe.weight_decay,
        "warmup_epochs": recipe.warmup_epochs,
        "warmup_bias_lr": 0,
        "close_mosaic": recipe.augment.close_mosaic,
    }
