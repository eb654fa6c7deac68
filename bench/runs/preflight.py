"""Building every model once, in a worker, so that faults show before the first job starts."""

import traceback
from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from bench.adapters.base import Detector, InitialWeights
from bench.cam.layers import Layers
from bench.errors import InputError
from bench.runs.cost import count_cost
from bench.runs.detectors import initial_detector
from bench.runs.devices import free_bytes, resolve_devices
from bench.runs.job import Job
from bench.runs.worker import describe_failure

# Time that no model's size changes, as the GFLOPs that would take as long: a job's start, and each image's handling.
_START_GFLOPS, _IMAGE_GFLOPS = 500, 1


def check(
    send: Callable[[Any], None], jobs: list[tuple[Job, InitialWeights | None, list[str]]], device: str
) -> dict[str, Any]:
    """The free memory of each device, and for each job the fields of its `packing.Demand`."""
    devices = resolve_devices(device)
    free = {name: free_bytes(name) for name in devices}
    demands, faults = [], []
    for job, weights, layers in jobs:
        send(job.candidate.name)
        try:
            detector = initial_detector(job, weights)[0]
            demands.append(_measure(detector, job, torch.device(devices[0])))
            if layers:
                _check_layers(detector, layers)
        except Exception as error:
            traceback.print_exc()
            faults.append(f"model {job.candidate.name}: {describe_failure(error)}")
    if faults:
        raise InputError("\n".join(faults))
    return {"free_bytes": free, "demands": demands}


def _check_layers(detector: Detector, names: list[str]) -> None:
    detector.module.eval()
    try:
        layers = Layers(detector, is_trained=False)
    except Exception:
        return  # a model that can have no heatmaps still gets its row, and the cause is said after training
    for name in names:
        try:
            layers.choose(name)
        except InputError as error:
            raise InputError(f"under `cam`: {error}") from None


def _measure(detector: Detector, job: Job, device: torch.device) -> dict[str, float]:
    recipe = job.task.recipe
    if any(side % detector.stride for side in recipe.imgsz):
        raise InputError(f"`imgsz` must be a multiple of {detector.stride} for this model, not {recipe.imgsz}.")
    output_sizes = []

    def note_size(_module: nn.Module, _inputs: Any, output: Any) -> None:
        if isinstance(output, torch.Tensor):
            output_sizes.append(output.nbytes)

    for module in detector.module.to(device).modules():
        if not any(module.children()):
            module.register_forward_hook(note_size)
    cost = count_cost(detector, recipe.imgsz)
    return {
        "weight_bytes": 4 * cost.params,
        "activation_bytes": sum(output_sizes) * min(recipe.batch, len(job.task.train)),
        "work": _START_GFLOPS + ((cost.gflops or 0) + _IMAGE_GFLOPS) * recipe.epochs * len(job.task.train),
    }
