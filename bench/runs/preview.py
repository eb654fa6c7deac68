"""What a run would do."""

from dataclasses import dataclass
from typing import Literal

from bench.runs.job import Job, describe_change
from bench.runs.pretrained import directions, find_published
from bench.suite.candidates import Candidate
from bench.suite.plan import Plan


@dataclass(frozen=True)
class PlannedJob:
    study: str
    model: str
    seed: int
    fold: int | None  # from 1
    action: Literal["train", "resume", "predict", "reuse"]
    init: str
    download: bool  # whether the initial weights must be fetched first
    change: str  # since this row last ran


@dataclass(frozen=True)
class Preview:
    study: str
    description: str
    data: list[str]
    own_code: list[str]
    jobs: list[PlannedJob]
    downloads: list[str]  # of initial weights, with directions
    missing: list[str]  # datasets to fetch first, with directions


def preview(plan: Plan) -> Preview:
    jobs, downloads = [], []
    for part in plan.with_parents():
        own = [_planned(part, job.candidate, job.task.seed, job) for job in part.jobs]
        own = own or [_planned(part, candidate, seed) for candidate in part.candidates for seed in part.suite.seeds]
        sources = {candidate.name: candidate.origin.published for candidate in part.candidates}
        downloads += [directions(source) for job in own if job.download and (source := sources[job.model])]
        jobs += own
    described = plan.describe_data(), plan.describe_own_code()
    return Preview(plan.name, plan.suite.description, *described, jobs, list(dict.fromkeys(downloads)), plan.missing)


def _planned(plan: Plan, candidate: Candidate, seed: int, job: Job | None = None) -> PlannedJob:
    action: Literal["train", "resume", "predict", "reuse"] = "train"
    if job and (job.is_trained or not plan.needs(job)):
        action = "predict" if plan.needs(job) else "reuse"
    elif job and job.folder.checkpoint.is_file():
        action = "resume"
    published = candidate.origin.published if action in ("train", "resume") else None
    return PlannedJob(
        study=plan.name,
        model=candidate.name,
        seed=seed,
        fold=job.fold + 1 if job and job.fold is not None else None,
        action=action,
        init=str(candidate.origin),
        download=published is not None and find_published(published) is None,
        change=describe_change(job) if job and action == "train" else "",
    )
