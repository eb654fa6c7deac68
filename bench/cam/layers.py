"""The layers of a model that have a map, and choosing them by role, type or path."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves

from bench.adapters.base import Detector, Limits
from bench.cam.layouts import Layout, find_layout, probe_size
from bench.errors import InputError, suggest


class Layers:
    """The detector must be in eval mode."""

    def __init__(self, detector: Detector, is_trained: bool = True) -> None:
        named = list(detector.module.named_modules(remove_duplicate=False))[1:]
        # One object in many places, such as Ultralytics' activation, is no place in the network.
        places = Counter(module for _, module in named)
        self.modules = {path: module for path, module in named if places[module] == 1}
        self.roles = detector.roles()
        self._blocks = [path for path, _ in detector.layers()]
        self._types = {path: type(module).__name__ for path, module in named}
        self._ran = _probe(detector, self.modules)
        # For each tensor that a layer returns, call after call.
        self.layouts = {path: self._ran[path] for path in self.modules if self._ran.get(path)}
        main = self.describe([path for path in self._blocks if path in self.layouts])
        self._others = "`bench cam --list` shows the layers with a map." if is_trained else f"The main ones are {main}."

    def choose(self, name: str) -> list[str]:
        """The paths of a role, a type, a path or a row's number, or of several joined by `+`."""
        return list(dict.fromkeys(path for part in name.split("+") for path in self._choose_one(part.strip())))

    def describe(self, paths: list[str]) -> str:
        """Their types, such as `C2f ×2, SPPF`."""
        counts = Counter(self._types[path] for path in paths)
        return ", ".join(kind + f" ×{count}" * (count > 1) for kind, count in counts.items())

    def label(self, path: str) -> str:
        return f"{path} ({self._types[path]})"

    def listing(self, inside: Sequence[str] = ()) -> list[dict[str, Any]]:
        """Every layer with a map, or only the named ones and their parts."""
        roots = tuple(f"{path}." for name in inside for path in self._known(name)) or ""
        found = []
        for path, layouts in self.layouts.items():
            if not f"{path}.".startswith(roots):
                continue
            usable = [layout for layout in layouts if layout]
            roles = [role for role, paths in self.roles.items() if path in paths]
            found.append(
                {
                    "path": path,
                    "type": self._types[path],
                    "roles": roles,
                    "main": bool(roles) or path in self._blocks,
                    "layout": usable[0].kind,
                    "channels": list(dict.fromkeys(layout.channels for layout in usable)),
                    "strides": sorted({stride for layout in usable for stride in layout.strides}),
                }
            )
        return found

    def _choose_one(self, name: str) -> list[str]:
        named = self._known(name)
        if usable := [path for path in named if path in self.layouts]:
            return usable
        if not any(path in self.modules for path in named):
            reason = "is one object that many layers share"
        elif any(path in self._ran for path in named):
            reason = "has no output with positions in the image"
        else:
            reason = "gives no output when the model predicts"
        raise InputError(f"The layer {name!r} {reason}, so it has no map. {self._others}")

    def _known(self, name: str) -> list[str]:
        if named := self._named(name):
            return named
        known = {*self.roles, *self.layouts, *(self._types[path] for path in self.layouts)}
        main = {*self.roles, *(self._types[path] for path in self._blocks if path in self.layouts)}
        near = suggest(name, known)
        near = near if near.startswith("Did") else suggest(name, main)
        raise InputError(
            f"There is no layer {name!r}. {near} {self._others} To compare a model that lacks a "
            "block, give each its own layer, as in yolov8n:neck,ours:MyBlock, or all of them `neck` or `backbone`."
        )

    def _named(self, name: str) -> list[str]:
        if name in self.roles:
            return self.roles[name]
        if name in self._types:
            return [name]
        if name.isdecimal():
            return [path for path in self._blocks if path.endswith(f".{name}")]
        typed = [path for path, kind in self._types.items() if kind.casefold() == name.casefold()]
        # A type that is a main block does not also mean the copies of it inside other blocks.
        return [path for path in typed if path in self._blocks] or typed


def _probe(detector: Detector, modules: dict[str, nn.Module]) -> dict[str, list[Layout | None]]:
    """Each layer that runs, with no layouts if none of its outputs is more than one cell."""
    size = probe_size(detector.stride)
    seen: dict[str, list[Layout | None]] = defaultdict(list)
    spatial = set()

    def record(path: str, _module: nn.Module, _inputs: Any, output: Any) -> None:
        layouts = seen[path]
        for tensor in (leaf for leaf in tree_leaves(output) if isinstance(leaf, Tensor)):
            layouts.append(layout := find_layout(tensor, size))
            if layout and tensor.numel() > layout.channels:
                spatial.add(path)

    device = next(detector.module.parameters()).device
    blank = torch.zeros(1, 3, size.height, size.width, dtype=torch.uint8, device=device)
    with ExitStack() as hooks, torch.inference_mode(False), torch.enable_grad():
        for path, module in modules.items():
            hooks.enter_context(module.register_forward_hook(partial(record, path)))
        [(found, scores)] = detector.detect_with_scores(blank, Limits(0, 0.7, 10))
    # Later, such a model could not be told from one whose scores do not depend on the chosen layer.
    if len(found) and not scores.requires_grad and any(weight.requires_grad for weight in detector.module.parameters()):
        raise InputError("The model's scores are cut off from its layers, by `detach` or `no_grad`, so it has no maps.")
    return {path: layouts if path in spatial else [] for path, layouts in seen.items()}
