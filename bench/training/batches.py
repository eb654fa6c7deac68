"""Batches of scenes as tensors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from bench.suite.recipe import Recipe
from bench.training.augment import Scenes
from bench.training.scene import Objects, Scene


def stack_images(images: Sequence[np.ndarray]) -> Tensor:
    """(batch, 3, height, width), laid out channels-last as the images already are."""
    return torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2)


@dataclass(frozen=True)
class Batch:
    images: Tensor  # uint8 RGB
    boxes: list[Tensor]  # per image (n, 4) float32: x1 y1 x2 y2 in its pixels
    labels: list[Tensor]  # per image (n,) int64
    masks: list[Tensor] | None = None  # per image (n, height, width) uint8, always on the CPU

    @staticmethod
    def of(scenes: Sequence[Scene], device: torch.device | str = "cpu") -> Batch:
        return _Packed.of(scenes).on(device)


@dataclass(frozen=True)
class _Packed:
    """A batch in few pieces, since each tensor costs a handshake between processes, and a transfer to a GPU."""

    images: Tensor
    boxes: np.ndarray
    labels: np.ndarray
    counts: list[int]
    masks: Tensor | None

    @classmethod
    def of(cls, scenes: Sequence[Scene]) -> _Packed:
        height, width = scenes[0].image.shape[:2]
        objects = Objects.join([scene.objects for scene in scenes])
        masks = objects.masks(width, height)
        return cls(
            stack_images([scene.image for scene in scenes]),
            objects.boxes.astype(np.float32),
            objects.labels.astype(np.int64),
            [len(scene.objects.labels) for scene in scenes],
            None if masks is None else torch.from_numpy(masks),
        )

    def on(self, device: torch.device | str) -> Batch:
        boxes, labels = (torch.from_numpy(rows).to(device).split(self.counts) for rows in (self.boxes, self.labels))
        masks = None if self.masks is None else list(self.masks.split(self.counts))
        return Batch(self.images.to(device), list(boxes), list(labels), masks)


@dataclass(frozen=True)
class _Augmented(Dataset[Scene]):
    scenes: Scenes
    recipe: Recipe
    seed: int

    def __getitem__(self, key: tuple[int, int]) -> Scene:
        epoch, index = key
        # Seeded by its place, so that neither the number of workers nor a resume changes an image.
        random = np.random.default_rng([self.seed, epoch, index, 1])
        mixing = epoch < self.recipe.epochs - self.recipe.augment.close_mosaic
        return self.scenes.augmented(index, self.recipe.augment, mixing, random)


@dataclass
class _Order:
    images: int
    batch: int
    seed: int
    epoch: int = 0

    def __len__(self) -> int:
        return -(-self.images // self.batch)

    def __iter__(self) -> Iterator[list[tuple[int, int]]]:
        cuts = list(range(self.batch, self.images, self.batch))
        if cuts and self.batch > 2 and self.images - cuts[-1] == 1:
            cuts[-1] -= 1  # batch normalisation has no statistics for one image's pooled features
        for part in np.split(np.random.default_rng([self.seed, self.epoch]).permutation(self.images), cuts):
            yield [(self.epoch, int(index)) for index in part]


def _use_one_thread(_worker: int) -> None:
    cv2.setNumThreads(1)


class Loader:
    """The training batches of one epoch at a time. Every image is used once in each, those with no objects too."""

    def __init__(self, scenes: Scenes, recipe: Recipe, seed: int, device: torch.device, workers: int) -> None:
        self._device = device
        self._order = _Order(len(scenes.photos), recipe.batch, seed)
        self._batches = DataLoader(
            _Augmented(scenes, recipe, seed),
            batch_sampler=self._order,
            collate_fn=_Packed.of,
            num_workers=workers,
            persistent_workers=workers > 0,
            multiprocessing_context="spawn" if workers else None,
            worker_init_fn=_use_one_thread,
            generator=torch.Generator(),  # or it would draw from the model's random stream
        )

    def set_epoch(self, epoch: int) -> None:
        self._order.epoch = epoch

    def __len__(self) -> int:
        return len(self._order)

    def __iter__(self) -> Iterator[Batch]:
        return (packed.on(self._device) for packed in self._batches)
