"""One model, seed and fold: what identifies it, and the files of its folder."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from bench.adapters import get_adapter
from bench.adapters.base import Limits
from bench.data.photos import Photo
from bench.files import fingerprint, slug
from bench.runs.records import Latencies, Latency
from bench.suite.candidates import Candidate
from bench.training.task import CHECKPOINT, REVISION, Task


def digest_images(photos: Sequence[Photo]) -> str:
    return fingerprint([photo.digest for photo in photos])


def digest_labels(photos: Sequence[Photo]) -> str:
    digest = hashlib.sha256()
    for photo in photos:
        parts = [part for outline in photo.outlines for part in outline]
        for array in (photo.boxes, photo.labels, photo.ignored, *parts):
            digest.update(array.tobytes() + b"|")
    return digest.hexdigest()[:16]


@cache
def framework_versions(adapter: str) -> dict[str, str]:
    return {package: version(package) for package in get_adapter(adapter).packages}


@dataclass(frozen=True)
class HeldOut:
    """Photos that a job predicts on. In the study's truth file they are numbered from `first_id`."""

    photos: list[Photo]
    first_id: int
    limits: Limits

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint([digest_images(self.photos), self.first_id, vars(self.limits), REVISION])


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def record(self) -> Path:
        """Written last, so a folder that has it is trained."""
        return self.path / "run.json"

    @property
    def weights(self) -> Path:
        return self.path / "weights.safetensors"

    @property
    def config(self) -> Path:
        return self.path / "model.json"

    @property
    def inputs(self) -> Path:
        return self.path / "inputs.json"

    @property
    def history(self) -> Path:
        return self.path / "history.csv"

    @property
    def log(self) -> Path:
        return self.path / "train.log"

    @property
    def scratch(self) -> Path:
        """Checkpoints, until training ends."""
        return self.path / "unfinished"

    @property
    def checkpoint(self) -> Path:
        return self.scratch / CHECKPOINT


@dataclass(frozen=True, eq=False)
class Job:
    candidate: Candidate
    task: Task
    fold: int | None
    data_digests: dict[str, str]
    held_out: dict[str, HeldOut]
    runs: Path
    parent: Job | None = None  # the job of another suite whose weights this one starts from
    notes: tuple[str, ...] = ()  # on its training data, for every table that shows it

    @property
    def label(self) -> str:
        return f"{self.candidate.name} seed {self.task.seed}" + ("" if self.fold is None else f" fold {self.fold + 1}")

    @cached_property
    def inputs(self) -> dict[str, Any]:
        """Everything that decides the trained weights, by the names used to say what changed."""
        definition, recipe = self.candidate.definition, self.task.recipe
        return {
            **self.data_digests,
            "model definition": fingerprint({**definition.config, "notes": None}),
            "plugin code": sorted(plugin.digest for plugin in definition.plugins),
            **recipe.model_dump(mode="json", exclude={"init", "nms_iou"}),
            "seed": self.task.seed,
            "initial weights": self.parent.fingerprint if self.parent else self.candidate.origin.identity,
            "framework": framework_versions(definition.adapter),
            "training code": REVISION,
        }

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.inputs)

    @cached_property
    def folder(self) -> RunFolder:
        # Found by fingerprint alone, so that renaming a row retrains nothing.
        found = sorted(self.runs.glob(f"*-{self.fingerprint}"))
        return RunFolder(found[0] if found else self.runs / f"{self.folder_prefix}{self.fingerprint}")

    @property
    def folder_prefix(self) -> str:
        fold = "" if self.fold is None else f"-fold{self.fold + 1}"
        return f"{slug(self.candidate.name)}-seed{self.task.seed}{fold}-"

    def predictions(self, name: str) -> Path:
        return self.folder.path / "predictions" / f"{name}-{self.held_out[name].fingerprint}.json"

    @property
    def latency_file(self) -> Path:
        return self.folder.path / f"latency-iou{self.task.recipe.nms_iou}.json"

    def latencies(self) -> list[Latency]:
        """One for each kind of hardware that it was timed on, the current one last."""
        return Latencies.model_validate_json(self.latency_file.read_bytes()).root if self.latency_file.is_file() else []

    @property
    def is_trained(self) -> bool:
        return self.folder.record.is_file() and self.folder.weights.is_file()

    @property
    def is_done(self) -> bool:
        # Weights are not needed, since large files are often left behind when a results folder is copied.
        return self.folder.record.is_file() and all(self.predictions(name).is_file() for name in self.held_out)


def describe_change(job: Job) -> str:
    """What differs from the newest earlier run of this row, if there is one."""
    earlier = [path for path in job.runs.glob(f"{job.folder_prefix}*/inputs.json") if path != job.folder.inputs]
    if not earlier:
        return ""
    before = json.loads(max(earlier, key=lambda path: path.stat().st_mtime).read_bytes())
    changed = [
        f"{key} {before.get(key)} → {value}" if key in type(job.task.recipe).model_fields and key != "augment" else key
        for key, value in job.inputs.items()
        if before.get(key) != value
    ]
    return "changed: " + ", ".join(changed)
