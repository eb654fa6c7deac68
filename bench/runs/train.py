"""What a job's process does: train unless trained, then predict on what has no predictions yet."""

import json
import platform
import shutil
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import torch
from filelock import FileLock

from bench.adapters.base import Detector, InitialWeights
from bench.files import cache_dir, fingerprint, write_text
from bench.metrics.predictions import write_predictions
from bench.runs.cost import count_cost
from bench.runs.detectors import initial_detector, trained_detector
from bench.runs.devices import hardware_name, use_device
from bench.runs.history import write_history
from bench.runs.job import Job, framework_versions
from bench.runs.records import Epoch, RunRecord, save
from bench.training.inference import detect_photos, place
from bench.training.session import Session


def run_job(
    send: Callable[[Any], None], job: Job, weights: InitialWeights | None, device_name: str, loader_workers: int
) -> None:
    device = use_device(device_name)
    # On a cluster, an earlier worker of this job may outlive its command or its machine's link by some seconds.
    with FileLock(cache_dir() / "locks" / fingerprint(str(job.folder.path))):
        if not job.is_trained:
            try:
                _train(send, job, weights, device, loader_workers)
            except FloatingPointError:
                shutil.rmtree(job.folder.scratch)
                raise
        shutil.rmtree(job.folder.scratch, ignore_errors=True)
        _predict(job, device)


def _train(
    send: Callable[[Any], None], job: Job, weights: InitialWeights | None, device: torch.device, loader_workers: int
) -> None:
    def on_progress(epochs_done: float, history: list[Epoch]) -> None:
        if epochs_done == len(history):
            write_history(folder.history, history)
            print(history[-1] if history else f"Training {job.label} on {hardware_name(device)}")
        send([epochs_done, len(history), getattr(history[-1], job.task.metric) if history else None])

    folder, definition = job.folder, job.candidate.definition
    write_text(folder.inputs, json.dumps(job.inputs, indent=1))
    detector, start = initial_detector(job, weights)
    session = Session(
        detector, job.task, folder.scratch, device, loader_workers=loader_workers, on_progress=on_progress
    )
    if session.start_epoch:
        print(f"Resuming after epoch {session.start_epoch}")
    on_progress(session.start_epoch, session.history)
    best = session.run()
    # These may be left from weights that were deleted, and must not pass for those of the new ones.
    folder.record.unlink(missing_ok=True)
    shutil.rmtree(folder.path / "predictions", ignore_errors=True)
    write_text(folder.config, json.dumps({"adapter": definition.adapter, "config": definition.config}, indent=1))
    for plugin in definition.plugins:
        for name, source in plugin.files.items():
            (folder.path / "plugins" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder.path / "plugins" / name)
    record = RunRecord(
        fingerprint=job.fingerprint,
        inputs=job.inputs,
        classes=job.task.classes,
        recipe=job.candidate.shareable_recipe,
        precision=session.precision,
        start=start,
        versions=framework_versions(definition.adapter)
        | {"python": platform.python_version(), "bench": version("rice-bench"), "torch": torch.__version__},
        hardware=hardware_name(device),
        cost=count_cost(detector, job.task.recipe.imgsz),
        history=session.history,
        best_epoch=session.best_epoch,
        train_seconds=sum(epoch.seconds for epoch in session.history),
        notes=[*job.notes, *definition.config.get("notes", ()), *_mask_notes(job, detector)],
    )
    # Copied, so that the checkpoint stays whole until the record is there.
    shutil.copyfile(best, folder.weights)
    save(folder.record, record)


def _predict(job: Job, device: torch.device) -> None:
    detector = trained_detector(job)
    place(detector, device)
    for name, held_out in job.held_out.items():
        if not job.predictions(name).is_file():
            recipe, photos = job.task.recipe, held_out.photos
            found = list(detect_photos(detector, photos, recipe.imgsz, held_out.limits, recipe.batch))
            write_predictions(job.predictions(name), range(held_out.first_id, held_out.first_id + len(photos)), found)


def _mask_notes(job: Job, detector: Detector) -> list[str]:
    if not detector.needs_masks:
        return []
    drawn = [bool(outline) for photo in job.task.train for outline in photo.outlines]
    if not any(drawn):
        return ["Its training masks are filled boxes, since the labels have no polygons."]
    rest = "" if all(drawn) else ", and filled boxes for the rest"
    return [f"Its training masks are polygons for {sum(drawn)} of {len(drawn)} objects{rest}."]
