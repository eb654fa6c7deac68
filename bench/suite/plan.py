"""A request expanded into jobs. Planning writes no result, loads no framework and uses no network."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from bench.adapters.base import Limits
from bench.data.coco_writer import coco_document
from bench.data.leaked import leaked_fold
from bench.data.load import load_data
from bench.data.photos import Fold, Photo, SplitData
from bench.detections import MIN_CONFIDENCE
from bench.errors import InputError, MissingData
from bench.files import fingerprint
from bench.garbage import rare_collections
from bench.metrics.truth import Truth
from bench.runs.job import HeldOut, Job, digest_images, digest_labels
from bench.suite.candidates import Candidate
from bench.suite.load import load_suite
from bench.suite.quick import shrink
from bench.suite.request import Request
from bench.suite.resolve import resolve_candidates
from bench.suite.schema import Suite
from bench.training.task import Task


@dataclass
class Plan:
    request: Request
    suite: Suite
    candidates: list[Candidate]
    data: SplitData | None = None
    missing: list[str] = field(default_factory=list)  # datasets that must be fetched first, with directions
    parents: dict[Path, Plan] = field(default_factory=dict)  # by file, the suites that supply initial weights
    jobs: list[Job] = field(default_factory=list)
    awaited: set[Job] = field(default_factory=set)  # those whose weights another suite's jobs have yet to start from

    @property
    def name(self) -> str:
        return self.request.study_name()

    @property
    def results(self) -> Path:
        return self.request.results

    @cached_property
    def held_out(self) -> dict[str, list[list[Photo]]]:
        """The photos of each scored set, fold by fold."""
        assert self.data
        folds = self.data.folds
        extra = {name: [photos] * len(folds) for name, photos in self.data.extra_tests.items()}
        return {"val": [fold.val for fold in folds], "test": [fold.test for fold in folds], **extra}

    @cached_property
    def truth(self) -> dict[str, dict[str, Any]]:
        assert self.data
        pooled = {name: [photo for part in parts for photo in part] for name, parts in self.held_out.items()}
        return {name: coco_document(photos, self.data.classes) for name, photos in pooled.items()}

    def needs(self, job: Job) -> bool:
        return not job.is_done or (job in self.awaited and not job.is_trained)

    def pending(self) -> list[Job]:
        return list(filter(self.needs, self.jobs))

    def digests(self, fold: Fold) -> dict[str, str]:
        """What a job's fingerprint covers of its data."""
        assert self.data
        return {
            "images": fingerprint([digest_images(fold.train), digest_images(fold.val)]),
            "labels": fingerprint([digest_labels(fold.train), digest_labels(fold.val)]),
            "classes": fingerprint(self.data.classes),
            "metric": self.suite.metric,
        }

    def describe_data(self) -> list[str]:
        if not self.data:
            return []
        data = self.data
        return [
            f"Data: {data.name}{' (synthetic)' * data.synthetic}, {len(data.classes)} classes, {data.sizes}.",
            *(f"  {note}" for note in data.notes),
        ]

    def describe_own_code(self) -> list[str]:
        users: dict[str, list[str]] = {}
        for candidate in self.candidates:
            for plugin in candidate.definition.plugins:
                users.setdefault(plugin.path.name, []).append(candidate.name)
        return [f"Own code: {file}, in {', '.join(rows)}." for file, rows in users.items()]

    def with_parents(self) -> Iterator[Plan]:
        """In the order in which they must run."""
        for parent in self.parents.values():
            yield from parent.with_parents()
        yield self


@rare_collections()
def make_plan(
    request: Request,
    *,
    claim: Callable[[Path], None] | None = None,
    progress: Callable[[str], None] = lambda message: None,
    children: tuple[Path, ...] = (),
) -> Plan:
    """`claim` is called with each results folder before it is read; without it, no split is frozen."""
    file = request.resolve()
    if file.path.resolve() in children:
        raise InputError(f"{file.path}: its initial weights come, through `init: suite:`, from itself.")
    plan = Plan(request, file.suite, resolve_candidates(file, request.models, request.recipe_keys()))
    if claim:
        claim(plan.results)
    try:
        data = load_data(file.suite, file.base, plan.results / "split.json", save=claim is not None, progress=progress)
        plan.data = shrink(data) if request.quick else data
    except MissingData as error:
        plan.missing.append(str(error))
    for path, asked in _parent_requests(plan).items():
        plan.parents[path] = make_plan(asked, claim=claim, progress=progress, children=(*children, file.path.resolve()))
        plan.missing += plan.parents[path].missing
    if not plan.missing:
        plan.jobs = list(_expand(plan))
        _mark_awaited(plan)
    return plan


def _mark_awaited(plan: Plan) -> None:
    awaited = {job.parent for job in plan.pending() if job.parent and not job.is_trained}
    for parent in plan.parents.values():
        parent.awaited = awaited.intersection(parent.jobs)
        _mark_awaited(parent)


def _parent_requests(plan: Plan) -> dict[Path, Request]:
    wanted: dict[Path, list[str]] = {}
    for origin in (candidate.origin for candidate in plan.candidates):
        if origin.kind == "run" and origin.path:
            wanted.setdefault(origin.path, []).append(origin.model)
    # Every seed starts from the same pretrained model, as it does from the same COCO checkpoint.
    return {
        path: Request(path, models=models, seeds=load_suite(path).suite.seeds[:1], out=plan.request.out)
        for path, models in wanted.items()
    }


def _expand(plan: Plan) -> Iterator[Job]:
    assert plan.data
    folds, classes, metric = plan.data.folds, plan.data.classes, plan.suite.metric
    caps = {name: Truth.from_coco(document).model_limit for name, document in plan.truth.items()}
    clean = [(fold, plan.digests(fold)) for fold in folds]
    for candidate in plan.candidates:
        own, notes, parent = clean, [], _parent(plan, candidate)
        if candidate.choice.leak:
            leaked, note = leaked_fold(plan.data)
            own, notes = [(leaked, plan.digests(leaked))], [note]
        for index, (fold, digests) in enumerate(own):
            held_out = {
                name: HeldOut(
                    parts[index],
                    first_id=1 + sum(map(len, parts[:index])),
                    limits=Limits(MIN_CONFIDENCE, candidate.recipe.nms_iou, caps[name]),
                )
                for name, parts in plan.held_out.items()
            }
            for seed in plan.suite.seeds:
                task = Task(candidate.recipe, seed, classes, fold.train, fold.val, metric, candidate.definition.nms_iou)
                number = index if len(folds) > 1 else None
                yield Job(candidate, task, number, digests, held_out, plan.results / "runs", parent, tuple(notes))


def _parent(plan: Plan, candidate: Candidate) -> Job | None:
    origin = candidate.origin
    if origin.kind != "run" or not origin.path:
        return None
    parent = next(job for job in plan.parents[origin.path].jobs if job.candidate.name == origin.model)
    if parent.candidate.definition.adapter != candidate.definition.adapter:
        raise InputError(f"{candidate.name} cannot start from {origin.label}, which belongs to another framework.")
    return parent
