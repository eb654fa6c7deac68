"""A scored study: what every table, figure and sentence of a report is made from."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from bench.metrics.scores import Scores
from bench.metrics.truth import Truth
from bench.metrics.uncertainty import Sample
from bench.report.options import COSTS, Ensemble, ReportOptions
from bench.runs.records import Cost, DataRecord, Latency, Row, RunRecord

FEATURED = 8  # as many as there are colours that everyone can tell apart


@dataclass(frozen=True, eq=False)
class Run:
    """One finished seed of a model."""

    seed: int
    predictions: dict[str, str]  # by split, relative to the results folder
    threshold: float
    validation: dict[str, float]  # map50 and map50_95, if there is a validation set
    scores: dict[str, Scores]  # by test set
    records: list[RunRecord] = field(default_factory=list)  # one per fold
    cost: Cost | None = None
    latency: Latency | None = None
    fusion_iou: float | None = None
    trained: frozenset[str] = frozenset()  # the fingerprints of the jobs behind it, an ensemble's members' too

    def value(self, measure: str, test: str = "test") -> float:
        """NaN for what is not known."""
        if measure not in COSTS:
            return self.scores[test].overall[measure] if test in self.scores else np.nan
        known = self.cost.model_dump() if self.cost else {}
        if timed := self.latency:
            known |= {"latency_ms": timed.median_ms, "latency_p95_ms": timed.p95_ms, "fps": 1000 / timed.median_ms}
        return known.get(measure) or np.nan


@dataclass(eq=False)
class Model:
    """One row of a table, with all its seeds."""

    name: str
    adapter: str
    runs: list[Run] = field(default_factory=list)
    failures: dict[int, str] = field(default_factory=dict)  # causes by seed
    pending: list[int] = field(default_factory=list)
    row: Row | None = None  # for a trained model
    ensemble: Ensemble | None = None  # with the members that it came to

    @property
    def records(self) -> list[RunRecord]:
        return [record for run in self.runs for record in run.records]

    def shares_runs(self, other: Model, test: str) -> bool:
        """Whether the two are built, seed by seed, from some of the same trained models."""
        trained = [{job for run in model.runs for job in run.trained} for model in (self, other)]
        seeds = [[run.seed for run in model.runs if test in run.scores] for model in (self, other)]
        return bool(trained[0] & trained[1]) and seeds[0] == seeds[1]

    def scores(self, test: str = "test") -> list[Scores]:
        return [run.scores[test] for run in self.runs if test in run.scores]

    def values(self, measure: str, test: str = "test", hardware: str | None = None) -> np.ndarray:
        """One per seed that has it. `hardware` keeps the seeds that were timed on it."""
        runs = [run for run in self.runs if hardware in (None, run.latency and run.latency.hardware)]
        values = np.array([run.value(measure, test) for run in runs])
        return values[~np.isnan(values)]

    def on_validation(self, metric: str) -> float:
        return float(np.mean([run.validation.get(metric, 0) for run in self.runs]))


@dataclass(frozen=True, eq=False)
class Results:
    name: str
    metric: str
    options: ReportOptions
    truths: dict[str, Truth]  # "test", and any of "val" and the extra test sets
    models: dict[str, Model]
    data: DataRecord | None = None  # None for predictions made elsewhere
    quick: bool = False
    given_threshold: float | None = None  # when validation did not choose it
    photos: dict[str, Path] = field(default_factory=dict)  # by test image's file name
    notes: list[str] = field(default_factory=list)
    description: str = ""

    @property
    def truth(self) -> Truth:
        return self.truths["test"]

    @property
    def tests(self) -> list[str]:
        return scored_sets(self.truths)

    @property
    def stamps(self) -> list[str]:
        return stamps_of(self.data, self.quick)

    @cached_property
    def done(self) -> list[Model]:
        return [model for model in self.models.values() if model.runs]

    @cached_property
    def baseline(self) -> Model | None:
        """The one that was asked for or, failing that, the first that has results."""
        return next((model for model in self.done if model.name == self.options.baseline), next(iter(self.done), None))

    @cached_property
    def featured(self) -> list[Model]:
        """Those that get a curve or a panel each."""
        if named := [model for model in self.done if model.name in self.options.figures]:
            return named
        best = sorted(self.done, key=lambda model: (model is not self.baseline, -model.on_validation(self.metric)))
        return [model for model in self.done if model in best[:FEATURED]]

    def sample(self, model: Model, metric: str, test: str = "test") -> Sample:
        return Sample(self.truths[test], [scores.resampled[metric] for scores in model.scores(test)])


def scored_sets(truths: dict[str, Truth]) -> list[str]:
    """Those that can be scored."""
    return [name for name, truth in truths.items() if name != "val" and truth.objects.any()]


def stamps_of(data: DataRecord | None, quick: bool) -> list[str]:
    return ["Synthetic data"] * bool(data and data.synthetic) + ["Smoke test"] * quick


def hardware_of(models: list[Model]) -> list[str]:
    return list(dict.fromkeys(run.latency.hardware for model in models for run in model.runs if run.latency))
