"""From a request to finished results: check everything, then train, predict and time."""

from contextlib import ExitStack, suppress
from pathlib import Path

from bench.cam.declared import make_declared
from bench.cam.options import named_layers
from bench.data.prepare import prepare
from bench.errors import MissingData
from bench.report.build import Report, write_report
from bench.runs.executor import Executor, LocalExecutor, open_executor
from bench.runs.job import Job, describe_change
from bench.runs.leaks import refuse_pretraining_leaks
from bench.runs.packing import Order
from bench.runs.progress import Progress
from bench.runs.readiness import checked_orders, photos_by_size
from bench.runs.scheduler import execute
from bench.runs.study import Study, claimed
from bench.suite.plan import Plan, make_plan
from bench.suite.request import Request

_MOST_MENDS_SHOWN = 10


def run_study(request: Request, where: str, device: str | None, at_once: int | None, progress: Progress) -> Report:
    with ExitStack() as stack:
        executor = stack.enter_context(open_executor(where, device or "auto"))
        held: set[Path] = set()

        def claim(folder: Path) -> None:
            if folder not in held:
                stack.enter_context(claimed(folder, progress.say))
                held.add(folder)

        plan = make_plan(request, claim=claim, progress=progress.say)
        if plan.missing:
            raise MissingData("\n".join(plan.missing))
        plans = list(plan.with_parents())
        for part in plans:
            _announce(part, progress)
            refuse_pretraining_leaks(part, progress.say)
        pending = {job: _heatmap_layers(part, job) for part in plans for job in part.pending()}
        orders = None  # while nothing needs a worker
        if pending or device or any(not job.latencies() for part in plans for job in _timed(part)):
            orders = checked_orders(pending, executor, plan.results, progress)
        return [_carry_out(part, orders, executor, at_once, progress) for part in plans][-1]


def _heatmap_layers(plan: Plan, job: Job) -> list[str]:
    return named_layers(plan.suite.cam, [choice.name for choice in plan.suite.models], job.candidate.name)


def _timed(plan: Plan) -> list[Job]:
    return [job for job in plan.jobs if not job.fold and job.is_done and job.is_trained]


def _announce(plan: Plan, progress: Progress) -> None:
    for line in plan.describe_data():
        progress.say(line)
    assert plan.data
    for line in plan.data.mended[:_MOST_MENDS_SHOWN]:
        progress.say(f"  {line}")
    if len(plan.data.mended) > _MOST_MENDS_SHOWN:
        progress.say(f"  … and {len(plan.data.mended) - _MOST_MENDS_SHOWN} more, which `bench data check` lists.")
    for line in plan.describe_own_code():
        progress.say(line)
    to_train = [job for job in plan.pending() if not job.is_trained]
    progress.say(f"{plan.name}: {len(to_train)} to train, {len(plan.jobs) - len(to_train)} reused.")
    for job in to_train:
        if change := describe_change(job):
            progress.say(f"  {job.label}: {change}")


def _carry_out(
    plan: Plan, orders: dict[Job, Order] | None, executor: Executor, at_once: int | None, progress: Progress
) -> Report:
    study = Study(plan, progress.say)
    failed: set[str] = set()

    def on_end(job: Job, cause: str | None) -> None:
        if cause:
            failed.add(job.fingerprint)
            study.record_failure(job, cause)
        with suppress(OSError):  # a full disk must not stop the other jobs; the last save tries again
            study.save()

    for job in plan.pending():
        if job.parent and not job.is_trained and not job.parent.is_trained:
            on_end(job, f"its initial weights, {job.candidate.origin.label}, could not be trained")
    if orders is not None:
        for size, photos in photos_by_size(plan.jobs).items():
            prepare(photos, size, progress.say)
        waiting = plan.pending()
        # Rows with one fingerprint share a folder, so they take turns, and the later ones only predict.
        while turn := {job.fingerprint: job for job in reversed(waiting) if job.fingerprint not in failed}:
            execute(
                [orders[job] for job in waiting if turn.get(job.fingerprint) is job],
                executor,
                at_once,
                progress,
                on_end,
            )
            waiting = [job for job in waiting if turn.get(job.fingerprint) is not job and plan.needs(job)]
        _time(plan, executor, progress)
    study.save()
    assert plan.data
    here = executor.device if isinstance(executor, LocalExecutor) else "auto"
    make_declared(plan.results, plan.request.reports, plan.data, here, progress.say)
    return write_report(plan.results, plan.request.reports)


def _time(plan: Plan, executor: Executor, progress: Progress) -> None:
    """After training, so that each model has the device to itself."""
    waiting, log = _timed(plan), plan.results / "latency.log"
    if waiting:
        progress.say("Timing each model alone")
    while waiting:
        reached = [0]
        answer = executor.alone("bench.runs.latency:time_jobs", (waiting, executor.device), log, reached.append)
        if answer.kind == "result":
            return
        progress.say(f"{waiting[reached[-1]].label} could not be timed: {answer.value}\n  The log is {log}")
        waiting = waiting[reached[-1] + 1 :]
