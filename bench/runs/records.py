"""The files of a results folder, from which every report is computed. Paths in them are relative to that folder."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, RootModel

from bench.errors import InputError, suggest
from bench.files import write_text
from bench.schema import validate
from bench.suite.recipe import Metric, Recipe

FORMAT_VERSION = 1
STUDY_FILE = "study.json"
THUMBNAIL_DIGEST = 16  # a thumbnail is named after this many digits of its photo's digest


class Cost(BaseModel):
    """Of the unfused model at the recipe's input size."""

    params: int
    trainable_params: int
    gflops: float | None  # None when it cannot be counted


class Latency(BaseModel):
    hardware: str  # figures from different hardware never share a column
    median_ms: float
    p95_ms: float


Latencies = RootModel[list[Latency]]


# A validation loss above this many times the first epoch's training loss puts an epoch behind all others.
BLOWN_UP = 10


class Epoch(BaseModel):
    epoch: int  # from 1
    lr: float  # at the epoch's last step
    train_loss: dict[str, float]  # by the framework's own names, which are not comparable between families
    val_loss: dict[str, float]
    map50: float
    map50_95: float
    seconds: float
    blew_up: bool = False


class Start(BaseModel):
    """The initial weights."""

    kind: Literal["scratch", "imagenet", "coco", "file", "run"]
    source: str = ""
    params_transferred: float = 0.0  # a share of 1


class RunRecord(BaseModel):
    """`run.json`: one model, trained with one seed on one fold."""

    format_version: int = FORMAT_VERSION
    fingerprint: str
    inputs: dict[str, Any]  # what the fingerprint covers
    classes: list[str]
    recipe: Recipe
    precision: str  # what `recipe.precision` came to
    start: Start
    versions: dict[str, str]
    hardware: str
    cost: Cost
    history: list[Epoch]
    best_epoch: int
    train_seconds: float
    notes: list[str] = []  # what a reader of the table must know about this model


class Row(BaseModel):
    """One model and seed of a study."""

    name: str
    model: str  # the catalogue's name, or the user's config file
    adapter: str
    seed: int
    recipe: Recipe
    options: dict[str, Any] = {}  # what the suite changed in the model, such as its losses
    leak: bool = False  # trained on the test images' twins, on purpose
    identity: str = ""  # equal for rows that differ only in their seed
    status: Literal["pending", "done", "failed"] = "pending"
    cause: str = ""
    runs: list[str] = []  # a run folder per fold
    predictions: dict[str, str] = {}  # COCO results, folds pooled, by the keys of `StudyRecord.truth`
    latency: Latency | None = None


class DataRecord(BaseModel):
    name: str
    classes: list[str]
    images: dict[str, int]  # train, val and test; those of the first fold
    train_counts: dict[str, tuple[int, int]] = {}  # by class, its images and objects in the first fold's train
    folds: int
    notes: list[str]
    credit: str
    synthetic: bool


class StudyRecord(BaseModel):
    """`study.json`: the table of contents of a results folder."""

    format_version: int = FORMAT_VERSION
    name: str
    suite: dict[str, Any]  # resolved; holds the keys of ReportOptions
    metric: Metric
    quick: bool  # a smoke test, whose numbers mean nothing
    data: DataRecord
    truth: dict[str, str]  # COCO ground truth of "val", "test" and each extra test set
    digests: dict[str, str] = {}  # of "train" and of each set in `truth`
    thumbnails: dict[str, str] = {}  # by test image's file_name, for figures that show photos
    rows: list[Row]


def leak_warnings(rows: Iterable[Row]) -> list[str]:
    names = dict.fromkeys(row.name for row in rows if row.leak)
    return [f"{name} was trained on twins of test images on purpose, which flatters its scores." for name in names]


def save(path: Path, record: BaseModel) -> None:
    write_text(path, record.model_dump_json(indent=1) + "\n")


def load_study(folder: Path) -> StudyRecord:
    if not (folder / STUDY_FILE).is_file():
        raise InputError(f"{folder} holds no results. {_instead_of(folder)}")
    return validate(StudyRecord, _read(folder / STUDY_FILE), folder / STUDY_FILE)


def _instead_of(folder: Path) -> str:
    others = sorted(path.parent.name for path in folder.parent.glob(f"*/{STUDY_FILE}"))
    if f"{folder.name}-quick" in others:
        return "Its smoke test does: add --quick for that."
    if folder.name.removesuffix("-quick") in others:
        return "The full study does: leave out --quick for that."
    if others:
        return f"Run `bench run` first, or give --suite the name of another study. {suggest(folder.name, others)}"
    return "Run `bench run` first, or name the right --suite and --out."


def stored_file(folder: Path, name: str) -> Path:
    """A study may have been shared without its labels and predictions."""
    if not (folder / name).is_file():
        raise InputError(f"{folder / name} is missing. Restore it, or repeat `bench run` to make it again.")
    return folder / name


def load_run(folder: Path) -> RunRecord:
    return validate(RunRecord, _read(folder / "run.json"), folder / "run.json")


def _read(path: Path) -> Any:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}. Restore it, or delete its folder and run again.") from error
    if isinstance(content, dict) and content.get("format_version", 0) > FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer bench. Upgrade to open it.")
    return content
