"""A trained model of a results folder, which needs neither the suite nor the dataset.

Only `StoredRun.detector` loads torch.
"""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench.adapters.base import Detector, Limits
from bench.data.photos import SplitData
from bench.errors import InputError, suggest
from bench.plugins import Plugin, read_plugin
from bench.runs.job import RunFolder
from bench.runs.records import Row, RunRecord, StudyRecord, load_run, stored_file
from bench.size import Size
from bench.suite.candidates import Definition
from bench.suite.request import Request


@dataclass(frozen=True, eq=False)
class StoredRun:
    """A finished row. Under cross-validation, its first fold."""

    results: Path
    study: StudyRecord
    row: Row

    @property
    def folder(self) -> RunFolder:
        return RunFolder(self.results / self.row.runs[0])

    @property
    def classes(self) -> list[str]:
        return self.study.data.classes

    @property
    def size(self) -> Size:
        return self.row.recipe.imgsz

    @cached_property
    def record(self) -> RunRecord:
        return load_run(self.folder.path)

    def limits(self, confidence: float | None = None) -> Limits:
        """As the table's precision and recall were scored: by default, at the threshold that validation chose."""
        from bench.metrics.matching import match
        from bench.metrics.operating import best_threshold
        from bench.metrics.predictions import Predictions
        from bench.metrics.truth import Truth

        val, test = (Truth.load(stored_file(self.results, self.study.truth[split])) for split in ("val", "test"))
        if confidence is None:
            found = Predictions.load(stored_file(self.results, self.row.predictions["val"]), val)
            confidence = best_threshold(match(val, found))
        return Limits(confidence, self.row.recipe.nms_iou, test.model_limit)

    def definition(self) -> Definition:
        """Raises `InputError` if a file that the model needs was left behind."""
        for path in (self.folder.weights, self.folder.config):
            if not path.is_file():
                raise InputError(f"{path} is missing. Copy it from where {self.row.name} was trained.")
        try:
            stored = json.loads(self.folder.config.read_bytes())
            return Definition(stored["adapter"], stored["config"], self._plugins())
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(f"{self.folder.config} cannot be read: {error!r}. Restore it.") from error

    def detector(self) -> Detector:
        """On the CPU, in eval mode and unfused. It runs the copy of the user's plugins that the run kept."""
        from safetensors import SafetensorError

        from bench.runs.detectors import build_detector
        from bench.training.weights import load_weights

        definition = self.definition()
        # Bytecode would put this machine's paths into a results folder.
        before, sys.dont_write_bytecode = sys.dont_write_bytecode, sys.dont_write_bytecode or bool(definition.plugins)
        try:
            detector = build_detector(definition, len(self.classes))
        finally:
            sys.dont_write_bytecode = before
        try:
            load_weights(detector.module, self.folder.weights)
        except (SafetensorError, RuntimeError) as error:
            raise InputError(f"{self.folder.weights} cannot be loaded: {error!s:.200}. Copy it again.") from error
        detector.module.eval()
        return detector

    def _plugins(self) -> tuple[Plugin, ...]:
        """The files that the suite named, without those that they only import."""
        named = self.record.inputs.get("plugin code", [])
        found = [read_plugin(path) for path in sorted((self.folder.path / "plugins").glob("[!.]*.py"))]
        if named and not found:
            raise InputError(f"{self.folder.path / 'plugins'} is missing. Copy it from where the model was trained.")
        kept: dict[str, Plugin] = {}
        for plugin in sorted(found, key=lambda plugin: -len(plugin.files)):
            # Digests alone would not do: another version of Python may give the same code another one.
            if plugin.digest in named or not any(plugin.path in other.files.values() for other in kept.values()):
                kept.setdefault(plugin.digest, plugin)
        return tuple(kept.values())


def studied_data(request: Request, say: Callable[[str], None]) -> SplitData:
    """A stored study's dataset under its frozen split, for what needs the photos themselves."""
    from bench.data.load import load_data

    file = request.resolve()
    return load_data(file.suite, file.base, request.results / "split.json", save=False, progress=say)


def finished_models(study: StudyRecord) -> list[str]:
    return list(dict.fromkeys(row.name for row in study.rows if row.status == "done"))


def stored_run(results: Path, study: StudyRecord, model: str, seed: int | None = None) -> StoredRun:
    """By default the row's first finished seed."""
    rows = [row for row in study.rows if row.name == model]
    if not rows:
        is_ensemble = any(ensemble.get("name") == model for ensemble in study.suite.get("ensembles", []))
        fault = f"{model} is an ensemble, not one network" if is_ensemble else f"{study.name} has no model {model!r}"
        raise InputError(f"{fault}. {suggest(model, {row.name for row in study.rows})}")
    if seed is not None and seed not in (seeds := [row.seed for row in rows]):
        raise InputError(f"{model} has no seed {seed}. It has {', '.join(map(str, seeds))}.")
    for row in rows:
        if row.status == "done" and seed in (None, row.seed):
            return StoredRun(results, study, row)
    raise InputError(f"{model} has not finished training. `bench status` shows where it stands.")
