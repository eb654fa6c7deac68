"""One training run, as a framework's trainer drives it.

The trainer owns the loop, the forward pass, the loss and the backward pass. It calls `begin_epoch`, then `step` after
each batch of `loader`, then `end_epoch`. Everything that a recipe decides happens here, once for all frameworks.
"""

import copy
import math
import random
import time
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from bench.adapters.base import Detector
from bench.files import atomic
from bench.runs.records import BLOWN_UP, Epoch
from bench.training.augment import Scenes
from bench.training.batches import Loader
from bench.training.inference import place
from bench.training.optimizer import NormWarmUp, WeightAverage, build_optimizer, learning_rate
from bench.training.precision import reduced_precision, resolve_precision
from bench.training.task import CHECKPOINT, Task
from bench.training.validation import Validation
from bench.training.weights import save_weights


def seed_everything(*keys: int) -> None:
    seed = int(np.random.SeedSequence(keys).generate_state(1)[0])
    random.seed(seed)
    np.random.seed(seed)
    torch.manual_seed(seed)


class Session:
    """Resumes from the checkpoint in `folder`, if there is one, with the result of an uninterrupted run."""

    def __init__(
        self,
        detector: Detector,
        task: Task,
        folder: Path,
        device: torch.device,
        *,
        loader_workers: int = 0,
        on_progress: Callable[[float, list[Epoch]], None] = lambda epochs_done, history: None,
    ) -> None:
        place(detector, device)
        folder.mkdir(parents=True, exist_ok=True)
        self.recipe, self.folder, self.device = task.recipe, folder, device
        self.precision = resolve_precision(task.recipe.precision, device)
        scenes = Scenes(task.train, task.recipe.imgsz, detector.needs_masks)
        self.loader = Loader(scenes, task.recipe, task.seed, device, loader_workers)
        self.optimizer = build_optimizer(detector.module, task.recipe)
        self.scaler = torch.amp.GradScaler(device.type, enabled=self.precision == "fp16")
        self.history: list[Epoch] = []
        self._task, self._on_progress = task, on_progress
        self._live = detector
        # Validation always has its own copy, so that it leaves no state in the model that trains.
        self._judged = copy.deepcopy(detector)
        self._average = WeightAverage(self._judged.module, detector.module)
        self._norms = NormWarmUp(detector.module)
        self._validation = Validation(task)
        self._steps = 0
        self._checkpoint = folder / CHECKPOINT
        if self._checkpoint.exists():
            self._resume()
        self.start_epoch = len(self.history)

    def run(self) -> Path:
        """Train what remains, and return the file with the best epoch's weights."""
        if not self._finished():
            with reduced_precision(self._live.reduced_precision_modules(), self.precision, self.device):
                self._live.train(self)
        if not self._finished():
            raise RuntimeError(f"The trainer stopped after {len(self.history)} of {self.recipe.epochs} epochs.")
        return self._best_weights()

    @property
    def best_epoch(self) -> int:
        """The latest of those with the highest merit."""
        return max(reversed(self.history), key=self._merit).epoch

    def begin_epoch(self, epoch: int) -> None:
        seed_everything(self._task.seed, epoch + 1)
        self.loader.set_epoch(epoch)
        self._batches = 0
        self._norms.update(epoch * len(self.loader))
        self._loss_sums: Counter[str] = Counter()
        self._began = time.perf_counter()

    def step(self, losses: Mapping[str, Tensor]) -> None:
        terms = {name: float(term.detach()) for name, term in losses.items()}
        self._batches += 1
        if not math.isfinite(sum(terms.values())):
            raise FloatingPointError(f"the loss is {sum(terms.values())} at {self._position()}")
        self._loss_sums.update(terms)
        self._norms.update(len(self.history) * len(self.loader) + self._batches)
        epochs_done = len(self.history) + self._batches / len(self.loader)
        if self._batches % self.recipe.accumulate == 0 or self._batches == len(self.loader):
            self._update_weights(learning_rate(self.recipe, epochs_done))
        self._on_progress(epochs_done, self.history)

    def end_epoch(self) -> bool:
        """Validate and save. True means that training is over."""
        # Asked once, since each answer from a shared GPU waits for its turn.
        if not torch.stack([tensor.isfinite().all() for tensor in self._live.module.state_dict().values()]).all():
            raise FloatingPointError(f"the weights are not finite after {self._position()}")
        if not self.recipe.ema:
            self._judged.module.load_state_dict(self._live.module.state_dict())
        scores, val_loss = self._validation.measure(self._judged, self.device)
        train_loss = {name: total / self._batches for name, total in self._loss_sums.items()}
        untrained = abs(sum((self.history[0].train_loss if self.history else train_loss).values()))
        epoch = Epoch(
            epoch=len(self.history) + 1,
            lr=self.optimizer.param_groups[0]["lr"],
            train_loss=train_loss,
            val_loss={name: value for name, value in val_loss.items() if math.isfinite(value)},
            map50=scores["map50"],
            map50_95=scores["map50_95"],
            seconds=time.perf_counter() - self._began,
            blew_up=not sum(val_loss.values()) <= BLOWN_UP * untrained,  # so that NaN counts too
        )
        self.history.append(epoch)
        self._save()
        self._on_progress(len(self.history), self.history)
        return self._finished()

    def _update_weights(self, lr: float) -> None:
        for group in self.optimizer.param_groups:
            group["lr"] = lr
        if self.recipe.clip_grad:
            self.scaler.unscale_(self.optimizer)
            torch.nn.utils.clip_grad_norm_(self._live.module.parameters(), self.recipe.clip_grad, foreach=True)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()
        self._steps += 1
        if self.recipe.ema:
            self._average.update(self._steps)

    def _merit(self, epoch: Epoch) -> tuple[bool, float]:
        """Early on, a model can blow up in eval mode and cover photos in sure boxes, of which some hit by chance."""
        return not epoch.blew_up, getattr(epoch, self._task.metric)

    def _position(self) -> str:
        return f"epoch {len(self.history) + 1}, batch {self._batches}"

    def _finished(self) -> bool:
        if self.history and self.recipe.patience:
            last_gain = max(self.history, key=self._merit)
            if not last_gain.blew_up and len(self.history) - last_gain.epoch >= self.recipe.patience:
                return True
        return len(self.history) >= self.recipe.epochs

    def _best_weights(self) -> Path:
        return self.folder / f"best-{self.best_epoch}.safetensors"

    def _stateful(self) -> dict[str, torch.nn.Module | torch.optim.Optimizer | torch.amp.GradScaler]:
        return {
            "live": self._live.module,
            "judged": self._judged.module,
            "optimizer": self.optimizer,
            "scaler": self.scaler,
        }

    def _save(self) -> None:
        # In this order, a kill at any moment leaves a checkpoint together with the best weights that it names.
        if self.best_epoch == len(self.history):
            save_weights(self._judged.module, self._best_weights())
        states = {} if self._finished() else {name: part.state_dict() for name, part in self._stateful().items()}
        history = [epoch.model_dump() for epoch in self.history]
        with atomic(self._checkpoint) as partial, partial.open("wb") as file:
            torch.save({"history": history, "steps": self._steps, "states": states}, file)
        for outdated in set(self.folder.glob("best-*.safetensors")) - {self._best_weights()}:
            outdated.unlink()

    def _resume(self) -> None:
        saved = torch.load(self._checkpoint, map_location="cpu", weights_only=True)
        self.history = [Epoch(**epoch) for epoch in saved["history"]]
        self._steps = saved["steps"]
        for name, state in saved["states"].items():
            self._stateful()[name].load_state_dict(state)
