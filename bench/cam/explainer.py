"""Heatmaps of a detector: one forward pass, and one backward pass for each target, whatever the layers and methods."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_map_only

from bench.adapters.base import Detector, Limits
from bench.cam.heatmap import Heatmap
from bench.cam.layers import Layers
from bench.cam.methods import plain_map, weighted_map
from bench.cam.odds import differentiate_as_log_odds
from bench.cam.options import Target, View, class_number
from bench.cam.queries import hold_other_queries, query_attention
from bench.detections import Detections
from bench.size import Size
from bench.training.batches import stack_images
from bench.training.inference import Decoded
from bench.training.letterbox import letterbox

NO_DEPENDENCE = "The score does not depend on this layer"
NOTHING_RAISES = "Nothing in this layer raises the score"
NO_VARIATION = "This layer is the same all over the photo"
NOT_FINITE = "The map is not finite"
_LEAST_EFFECT = 1e-3  # Σ |activation × gradient|: to first order, the most that a layer adds to the log-odds
_LEAST_SHARE = 0.01  # of the signed map's largest magnitude; a smaller peak is what rounding left over
_LEAST_VARIATION = 1e-4  # over the cells, as a share of the largest activation

Levels = dict[str, list[np.ndarray]]  # by path, each output as (batch, channels, rows, columns)


class Explainer:
    """`limits` say which detections count. The detector is put in eval mode, and is otherwise left as it was."""

    def __init__(self, detector: Detector, classes: Sequence[str], size: Size, limits: Limits) -> None:
        detector.module.eval()
        self.detector, self.classes, self.size, self.limits = detector, list(classes), size, limits
        self.layers = Layers(detector)

    def explain(self, images: Sequence[Decoded], views: Sequence[View]) -> list[list[Heatmap]]:
        """For each image, a map for each view. The images are one batch."""
        paths = {view: self.layers.choose(view.layer) for view in views}
        inputs, placements = zip(*(letterbox(image, original, self.size) for image, original in images), strict=True)
        batch = stack_images(inputs).to(next(self.detector.module.parameters()).device)
        targets = list(dict.fromkeys(view.target for view in views if view.uses_gradients))
        with torch.inference_mode(False), torch.set_grad_enabled(bool(targets)):
            with self._tapping({path for chosen in paths.values() for path in chosen}) as taps:
                on_input, scores = zip(*self.detector.detect_with_scores(batch, self.limits), strict=True)
            found = [
                replace(each, boxes=placement.boxes_to_original(each.boxes.astype(np.float64)))
                for each, placement in zip(on_input, placements, strict=True)
            ]
            differentiate_as_log_odds(scores)
            activations = self._levels(taps)
            blanks = [Heatmap(p.original, self.size, (p.left, p.top, *p.fitted)) for p in placements]
            maps: dict[View, list[Heatmap]] = {}
            for target in targets:
                chosen = [self._choose(target, each) for each in found]
                gradients = self._levels(_gradients(scores, chosen, taps))
                for view in (view for view in paths if view.uses_gradients and view.target == target):
                    maps[view] = [
                        self._weighted(
                            replace(blank, detections=found[image][chosen[image]]),
                            view,
                            _of_image(activations, paths[view], image),
                            {path: _of_image(gradients, [path], image) for path in paths[view]},
                        )
                        for image, blank in enumerate(blanks)
                    ]
        for view in (view for view in paths if not view.uses_gradients):
            maps[view] = [
                _plain(blank, view.method, _of_image(activations, paths[view], image))
                for image, blank in enumerate(blanks)
            ]
        return [[maps[view][image] for view in views] for image in range(len(images))]

    @contextmanager
    def _tapping(self, paths: set[str]) -> Iterator[dict[str, list[Tensor]]]:
        """Collect these layers' outputs. With the weights frozen, the graph starts at the first of them."""
        taps: dict[str, list[Tensor]] = {path: [] for path in paths}

        def keep(path: str, tensor: Tensor) -> Tensor:
            if tensor.is_floating_point() and not tensor.requires_grad:
                tensor = tensor.detach().requires_grad_()
            # Copies on both sides: a layer may hand on its input, and a later one may work in place.
            taps[path].append(tensor.clone())
            return taps[path][-1].clone()

        def hook(path: str, _module: nn.Module, _inputs: Any, output: Any) -> Any:
            return tree_map_only(Tensor, partial(keep, path), output)

        with ExitStack() as undo:
            for weight in (weight for weight in self.detector.module.parameters() if weight.requires_grad):
                undo.callback(weight.requires_grad_(False).requires_grad_, True)
            for path in paths:
                undo.enter_context(self.layers.modules[path].register_forward_hook(partial(hook, path)))
            for attention in query_attention(self.detector.module):
                undo.enter_context(attention.register_forward_pre_hook(hold_other_queries, with_kwargs=True))
            yield taps

    def _levels(self, tensors: dict[str, list[Tensor]]) -> Levels:
        return {
            path: [
                level.float().numpy(force=True)
                for tensor, layout in zip(outputs, self.layers.layouts[path], strict=False)
                if layout
                for level in layout.maps(tensor.detach(), self.size)
            ]
            for path, outputs in tensors.items()
        }

    def _choose(self, target: Target, found: Detections) -> np.ndarray:
        """Positions in `found`, which is best first. A box that lies wholly on the padding is no detection."""
        usable = (found.boxes[:, 2:] > found.boxes[:, :2]).all(axis=1)
        if target.kind == "class":
            usable &= found.labels == class_number(target.name, self.classes)
        if target.kind == "at":
            usable &= ((found.boxes[:, :2] <= target.point) & (found.boxes[:, 2:] >= target.point)).all(axis=1)
        return np.flatnonzero(usable)[slice(target.rank - 1, target.rank) if target.is_one_detection else slice(None)]

    def _weighted(
        self, blank: Heatmap, view: View, activations: list[np.ndarray], gradients: dict[str, list[np.ndarray]]
    ) -> Heatmap:
        if not len(blank.detections):
            missing = str(view.target).removeprefix("all ").removeprefix("the ").removeprefix("best ")
            return replace(blank, statement=f"No {missing} with confidence {self.limits.confidence:.3g} or more")
        idle = [self.layers.label(path) for path, levels in gradients.items() if not any(map(np.any, levels))]
        blank = replace(blank, idle=idle)
        pairs = [pair for pair in zip(activations, chain(*gradients.values()), strict=True) if pair[1].any()]
        if sum(abs(values * gradient).sum() for values, gradient in pairs) < _LEAST_EFFECT:
            return replace(blank, statement=NO_DEPENDENCE)
        return _positive_part(blank, [weighted_map(view.method, *pair) for pair in pairs], NOTHING_RAISES)


def _gradients(
    scores: Sequence[Tensor], chosen: list[np.ndarray], taps: dict[str, list[Tensor]]
) -> dict[str, list[Tensor]]:
    """Of the sum of the chosen scores. In eval mode no image of a batch affects another."""
    picked = torch.cat([each[torch.from_numpy(rows)] for each, rows in zip(scores, chosen, strict=True)])
    inputs = [tensor for tensors in taps.values() for tensor in tensors if tensor.requires_grad]
    found: dict[Tensor, Tensor] = {}
    if len(picked) and picked.requires_grad:
        gradients = torch.autograd.grad(picked.sum(), inputs, retain_graph=True, materialize_grads=True)
        found = dict(zip(inputs, gradients, strict=True))
    return {
        path: [found[tensor] if tensor in found else torch.zeros_like(tensor) for tensor in tensors]
        for path, tensors in taps.items()
    }


def _of_image(levels: Levels, paths: list[str], image: int) -> list[np.ndarray]:
    return [level[image] for path in paths for level in levels[path]]


def _plain(blank: Heatmap, method: str, activations: list[np.ndarray]) -> Heatmap:
    if not all(np.isfinite(level).all() for level in activations):
        return replace(blank, statement=NOT_FINITE)
    varied = [level for level in activations if np.ptp(level, axis=(1, 2)).max() > _LEAST_VARIATION * abs(level).max()]
    maps = [plain_map(method, level) for level in varied]
    # With no gradient to weigh them by, the levels count alike.
    return _positive_part(blank, [each / abs(each).max() for each in maps] if len(maps) > 1 else maps, NO_VARIATION)


def _positive_part(blank: Heatmap, signed: list[np.ndarray], otherwise: str) -> Heatmap:
    if not all(np.isfinite(level).all() for level in signed):
        return replace(blank, statement=NOT_FINITE)
    heatmap = replace(blank, levels=[level.clip(0).astype(np.float32) for level in signed])
    largest = max((abs(level).max() for level in signed), default=0)
    is_shown = heatmap.on_photo(heatmap.seen_size).max() > _LEAST_SHARE * largest
    return heatmap if is_shown else replace(blank, statement=otherwise)
