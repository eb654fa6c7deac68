"""Putting a chosen box or class loss into Ultralytics' criterion. Its assigner and distance term stay stock."""

import inspect
from collections.abc import Mapping
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from bench.adapters.ultralytics.blocks import find_plugin
from bench.adapters.ultralytics.framework import BboxLoss
from bench.adapters.ultralytics.rows import PLUGIN
from bench.errors import InputError
from bench.nn.losses import LOSSES, iou
from bench.plugins import place_of


class ChosenLoss(nn.Module):
    """A function or module of (prediction, target) that may also ask, by name, for `diagonal` or `mean_iou`."""

    def __init__(self, kind: str, choice: Mapping[str, Any]) -> None:
        super().__init__()
        parameters = dict(choice)
        name = parameters.pop("name")
        found = find_plugin(name) if name.startswith(PLUGIN) else LOSSES[name]
        place = f"loss.{kind}: {name.removeprefix(PLUGIN)}"
        # Tried now, so that a mistake shows before any job starts.
        boxes = torch.tensor([[0.0, 0, 4, 2], [1, 0, 4, 4], [1, 1, 3, 5]])
        sample = boxes if kind == "box" else torch.full((2, 3, 5), 0.5)
        try:
            self.loss = found(**parameters) if isinstance(found, type) else partial(found, **parameters)
            called = getattr(self.loss, "forward", self.loss) if isinstance(found, type) else found
            self._wanted = set(inspect.signature(called).parameters)
            context = {"diagonal" if kind == "box" else "mean_iou": torch.tensor(0.5)}
            with torch.enable_grad():
                result = self.eval()(sample.clone().requires_grad_(), sample.flip(0), **context)
            shape = tuple(result.shape)
        except Exception as error:  # the user's code can raise anything
            kind_and_line = type(error).__name__ + place_of(error)
            raise InputError(f"{place} fails on a trial input: {kind_and_line}: {error}") from error
        if shape not in ([(3,), (3, 1)] if kind == "box" else [tuple(sample.shape)]):
            unit = "box" if kind == "box" else "logit"
            raise InputError(f"{place} must return one value per {unit}, with no sum or mean; it gave shape {shape}.")
        if not result.requires_grad and not torch.is_inference_mode_enabled():
            raise InputError(f"{place} has no gradient, so it would train nothing. Do not detach the prediction.")
        self.train()

    def forward(self, prediction: Tensor, target: Tensor, **context: Tensor) -> Tensor:
        return self.loss(prediction, target, **{key: value for key, value in context.items() if key in self._wanted})


def install(criterion: Any, chosen: Any) -> None:
    """Make a stock `v8DetectionLoss` use the losses that `chosen` has under `box` and `cls`."""
    if "box" in chosen:
        criterion.bbox_loss = _BoxTerm(criterion.reg_max, chosen["box"])
    if "cls" in chosen:
        criterion.bce = _ClassTerm(chosen["cls"])
        criterion.assigner.register_forward_hook(criterion.bce.note_assignment)


class _BoxTerm(BboxLoss):
    def __init__(self, reg_max: int, loss: ChosenLoss) -> None:
        super().__init__(reg_max)
        self.loss = loss

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        stock_term, distance_term = super().forward(*inputs)
        _, predicted, _, targets, scores, total_score, foreground, image_size, strides = inputs
        if not foreground.any():
            return stock_term, distance_term
        # From each level's grid units to pixels, so that a loss means the same on every level.
        each = self.loss((predicted * strides)[foreground], (targets * strides)[foreground], diagonal=image_size.norm())
        return (each.flatten() * scores[foreground].sum(-1)).sum() / total_score, distance_term


class _ClassTerm:
    def __init__(self, loss: ChosenLoss) -> None:
        self.loss = loss

    def note_assignment(self, _assigner: nn.Module, inputs: tuple[Tensor, ...], outputs: tuple[Tensor, ...]) -> None:
        predicted, targets, foreground = inputs[1], outputs[1], outputs[3]
        overlaps = iou(predicted[foreground], targets[foreground])
        self.mean_iou = overlaps.mean() if len(overlaps) else overlaps.new_tensor(0.5)

    def __call__(self, logits: Tensor, targets: Tensor) -> Tensor:
        return self.loss(logits, targets, mean_iou=self.mean_iou)
