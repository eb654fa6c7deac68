"""Before any job starts: the weights, the device, each model and the disk space."""

import shutil
from collections import Counter
from pathlib import Path

from bench.adapters.base import InitialWeights
from bench.data.photos import Photo
from bench.data.prepare import missing_bytes
from bench.errors import InputError
from bench.files import cache_dir, fresh_log
from bench.runs import pretrained
from bench.runs.executor import Executor, usable_cores
from bench.runs.job import Job
from bench.runs.packing import Demand, Order
from bench.runs.progress import Progress
from bench.size import Size


def checked_orders(
    jobs: dict[Job, list[str]], executor: Executor, results: Path, progress: Progress
) -> dict[Job, Order]:
    """Each job comes with the layers that the suite's heatmaps ask of its model."""
    to_train = [job for job in jobs if not job.is_trained]
    weights = _fetch_weights(to_train, progress)
    # Seeds and folds of one row need the same.
    samples = {id(job.candidate): job for job in to_train}
    progress.say(f"Checking the device and {len(samples)} model{'s' * (len(samples) != 1)}")
    log = fresh_log("check", results)
    plugins = [file for job in jobs for plugin in job.candidate.definition.plugins for file in plugin.files.values()]
    executor.check_reachable({results, cache_dir(), *plugins, *(found.path for found in weights.values() if found)})
    arguments = ([(job, weights[job], jobs[job]) for job in samples.values()], executor.device)
    reached = ["the device"]
    answer = executor.alone("bench.runs.preflight:check", arguments, log, reached.append)
    if answer.kind != "result":
        raise InputError(f"{answer.value}\nThe log of this check, which ended at {reached[-1]}, is {log}")
    demands = {key: Demand(**fields) for key, fields in zip(samples, answer.value["demands"], strict=True)}
    orders = {
        job: Order(
            job,
            pretrained.from_run(job.parent) if job.parent else weights.get(job),
            demands[id(job.candidate)] if job in weights else Demand(),
        )
        for job in jobs
    }
    _check_disk(list(orders.values()), results)
    executor.use(answer.value["free_bytes"])
    return orders


def _fetch_weights(jobs: list[Job], progress: Progress) -> dict[Job, InitialWeights | None]:
    found, faults = {}, []
    for origin in dict.fromkeys(job.candidate.origin for job in jobs):
        try:
            found[origin] = pretrained.fetch(origin, progress.say)
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join([*faults, "Or choose other initial weights, with `init` in the suite or --init."]))
    return {job: found[job.candidate.origin] for job in jobs}


def photos_by_size(jobs: list[Job]) -> dict[Size, set[Photo]]:
    photos: dict[Size, set[Photo]] = {}
    for job in jobs:
        held_out = (photo for part in job.held_out.values() for photo in part.photos)
        photos.setdefault(job.task.recipe.imgsz, set()).update(held_out, () if job.is_trained else job.task.train)
    return photos


def _check_disk(orders: list[Order], results: Path) -> None:
    sizes = sorted((order.demand.weight_bytes for order in orders), reverse=True)
    photos = photos_by_size([order.job for order in orders])
    needs = {
        # Every job's weights stay. A running one also has two checkpoints, each four times as large, and its best.
        results: sum(sizes) + 10 * sum(sizes[: min(usable_cores(), 2)]),
        cache_dir(): sum(missing_bytes(chosen, size) for size, chosen in photos.items()),
    }
    by_disk: Counter[int] = Counter()
    for folder, needed in needs.items():
        by_disk[folder.stat().st_dev] += int(needed)
        needed, free = by_disk[folder.stat().st_dev], shutil.disk_usage(folder).free
        if needed > free:
            raise InputError(
                f"This run needs about {needed / 1e6:,.0f} MB on the disk of {folder}, which has {free / 1e6:,.0f} MB "
                f"free. Free some, or choose another folder with {'--out' if folder == results else 'BENCH_CACHE'}."
            )
