"""A first suite for a dataset."""

import json
from pathlib import Path
from typing import NamedTuple

from bench.data.check import TINY_PIXELS, DataCheck, check_data
from bench.data.options import DataOptions
from bench.data.output import save_text
from bench.data.problems import stop_on_fatal
from bench.data.readers.tree import relative
from bench.data.sources import as_path, dataset_names, short_name
from bench.data.work import Progress, quiet
from bench.errors import InputError
from bench.schema import validate
from bench.size import Size
from bench.suite.load import shipped_suites

_SIZE = Size(640, 640)
_SUITE = """\
# {images:,} images and {boxes:,} boxes in {classes} classes. docs/suites.md describes every key.
dataset: {dataset}
seeds: [0, 1, 2]  # one seed cannot tell models apart
baseline: yolov8n
recipe:
  epochs: 100
  imgsz: {imgsz}{size_remark}
  batch: 16
  init: coco
models:
  - yolov8n
  - yolo11n
  - {{model: faster-rcnn-r50, recipe: {{init: imagenet, lr: 0.0001}}}}
  # - {{name: ours, model: yolov8n, attention: {{block: MyBlock, at: neck}}}}
# plugins: [my_blocks.py]  # the file that defines MyBlock
{folds_remark}"""
_FEW_IMAGES = 500


class Starter(NamedTuple):
    suite: Path
    data: DataCheck


def write_starter(dataset: str, out: Path, progress: Progress = quiet) -> Starter:
    """Write a suite that compares three models on a dataset, given by name or by a path from the current folder."""
    name = short_name(dataset)
    name = f"my-{name}" if name in shipped_suites() else name  # or the two would share a study
    target = out if out.suffix.lower() in (".yaml", ".yml") else out / f"{name}.yaml"
    if target.exists():
        raise InputError(f"{target} exists, and is not replaced. Name another file with --out.")
    found = check_data(validate(DataOptions, {"dataset": dataset}, "The command"), Path(), _SIZE, progress)
    stop_on_fatal(found.collection.problems, found.collection.name)
    if dataset not in dataset_names():
        dataset = relative(as_path(dataset, Path()).resolve(), target.resolve().parent)
        dataset = f"./{dataset}" if dataset in dataset_names() else dataset
    summary = found.summary()
    longest = max(max(photo.width, photo.height) for photo in found.photos)
    tiny = found.tiny_boxes()
    is_few = summary["images"] < _FEW_IMAGES
    text = _SUITE.format(
        images=summary["images"],
        boxes=summary["boxes"],
        classes=len(summary["classes"]),
        dataset=json.dumps(dataset, ensure_ascii=False),
        imgsz=min(_SIZE.width, max(64, -(-longest // 32) * 32)),
        size_remark=f"  # {tiny:,} boxes are under {TINY_PIXELS} px at this size" if tiny else "",
        folds_remark="# split: {folds: 5}  # with so few images, steadier figures for five times the training\n"
        * is_few,
    )
    save_text(target, text)
    return Starter(target, found)
