"""Predictions that other tools wrote, whose ids and boxes may mean something other than the truth's."""

from collections import Counter
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from bench.detections import MIN_CONFIDENCE
from bench.errors import InputError, suggest
from bench.metrics.coco import Result
from bench.metrics.matching import overlapping
from bench.metrics.predictions import Predictions, locate, read_results
from bench.metrics.truth import Truth

_SAMPLE = 5000  # of the most confident boxes, to see whether a file is read rightly
_CUT_SHORT = 0.04  # a lowest confidence that stock settings leave, as MMDetection's 0.05 and Ultralytics' 0.25
_OTHER_IMAGES = 12  # on which a reading's boxes are tried, to see what they hit by chance
_MANY = 100  # boxes, enough to say what a file leaves out
_CLASSES_REMEDY = (
    "Number the classes as the truth does. Ultralytics numbers them from 1 in the order of its data.yaml: "
    "for its files, pass that with --classes."
)


def read_foreign(path: Path, truth: Truth, classes: list[str] | None = None) -> tuple[Predictions, list[str]]:
    """COCO results, or Ultralytics' `predictions.json`, and what the reader of a table should know about them.

    Ultralytics names images by their files, and numbers classes from 1; `classes` are its names for them. A file that
    would score about zero only because it is read wrongly raises `InputError`.
    """
    results = read_results(path)
    found = Predictions.from_results(results, np.zeros(len(results), int), np.zeros(len(results), int))
    images, by_name = _images(results, found, truth, path)
    numberings = _numberings([result.category_id for result in results], truth, classes, by_name, path)
    found, *others = (replace(found, images=images, labels=labels) for labels in numberings)
    if others:
        found = max(found, *others, key=lambda each: np.equal(*_covered(_confident(each, truth), truth)).sum())
    sample = _confident(found, truth)
    _check_places(sample, truth, by_name, path)
    return found, _check_classes(sample, truth, path) + _gaps(found, truth)


def _numberings(
    used: list[Any], truth: Truth, classes: list[str] | None, by_name: bool, path: Path
) -> list[np.ndarray]:
    """Each box's class, under each numbering that the file may have. One call may mix Ultralytics' files with others,
    and they look alike where images are named after their ids."""
    readings = [used]
    if classes:
        if lacking := [name for name in classes if name not in truth.classes]:
            raise InputError(f"--classes: the truth has no class {lacking[0]!r}. {suggest(lacking[0], truth.classes)}")
        ids = {number: truth.category_ids[truth.classes.index(name)] for number, name in enumerate(classes, 1)}
        if not (strangers := set(used) - ids.keys()):
            may_be_plain = not by_name and set(used) <= set(truth.category_ids)
            readings = [used] * may_be_plain + [[ids[number] for number in used]]
        elif by_name:
            raise InputError(f"{path} has the category_id {min(strangers)}, but --classes names 1 to {len(classes)}.")
    return [locate(each, truth.category_ids, "category_id", path, _CLASSES_REMEDY) for each in readings]


def _images(results: list[Result], found: Predictions, truth: Truth, path: Path) -> tuple[np.ndarray, bool]:
    """Each box's image, and whether it was identified by its file's name."""
    if results and results[0].file_name and all(truth.file_names):
        names = [result.file_name or "" for result in results]
        if set(names) <= set(truth.file_names):
            return _by_name(list(names), list(truth.file_names), "file_name", path), True
        bare = {name: PureWindowsPath(name).name for name in {*names, *truth.file_names}}
        return _by_name(list(map(bare.get, names)), list(map(bare.get, truth.file_names)), "file_name", path), True

    ids: list[object] = [result.image_id for result in results]
    used = set(ids)
    stems = [PureWindowsPath(name).stem for name in truth.file_names]
    by_stem: list[object] = [int(stem) if stem.isdecimal() else stem for stem in stems]
    by_stem = [stem if stem in used else key for stem, key in zip(stems, by_stem, strict=True)]
    if len(used.intersection(by_stem)) > len(used.intersection(truth.image_ids)):
        return _by_name(ids, by_stem, "image_id", path), True
    # An id may be 7 in one file and "7" in the other.
    as_text, taken = {str(key): key for key in used}, set(truth.image_ids)
    known = [key if (same := as_text.get(str(key), key)) in taken else same for key in truth.image_ids]
    images = locate(ids, known, "image_id", path)
    if used <= set(by_stem) and by_stem != truth.image_ids:
        # Older Ultralytics calls 7.jpg image 7, which may also be the id of another image. The boxes tell which.
        named = locate(ids, by_stem, "image_id", path)
        as_ids, as_names = (_confident(replace(found, images=reading), truth) for reading in (images, named))
        if _fits_better(as_names, as_ids, truth):
            return _by_name(ids, by_stem, "image_id", path), True
    return images, False


def _by_name(used: list[object], known: list[object], key: str, path: Path) -> np.ndarray:
    if shared := sorted(map(repr, {name for name, count in Counter(known).items() if count > 1}.intersection(used))):
        raise InputError(
            f"{path}: the {key} {shared[0]} fits the file names of several images in the truth. "
            "Give the images distinct names, or write the truth's image ids in the predictions."
        )
    return locate(used, known, key, path)


def _confident(found: Predictions, truth: Truth) -> Predictions:
    count = min(len(found), len(truth.boxes), _SAMPLE)
    return found[np.argpartition(-found.scores, count - 1)[:count]] if count else found[:0]


def _on_objects(sample: Predictions, truth: Truth) -> tuple[np.ndarray, np.ndarray]:
    """Each box that lies on an object, and the object that it overlaps most."""
    box, target, _ = overlapping(sample.boxes, sample.images, truth.boxes, truth.images)
    best = np.diff(box, prepend=-1) > 0
    return box[best], target[best]


def _covered(sample: Predictions, truth: Truth) -> tuple[np.ndarray, np.ndarray]:
    """The predicted and the true class of each box that lies on an object."""
    box, target = _on_objects(sample, truth)
    return sample.labels[box], truth.labels[target]


def _objects_hit(sample: Predictions, truth: Truth) -> int:
    """Objects, not boxes, since a weak model piles its boxes on one place."""
    return len(np.unique(_on_objects(sample, truth)[1]))


def _fits_better(reading: Predictions, usual: Predictions, truth: Truth, luck: int = 2) -> bool:
    hits, images = _objects_hit(reading, truth), len(truth.image_ids)
    if hits <= max(2 * _objects_hit(usual, truth), len(usual) / 5, luck):
        return False
    # Boxes that lie where objects usually do hit as many in other images, however they are read.
    moved = (replace(reading, images=(reading.images + step) % images) for step in range(1, min(images, _OTHER_IMAGES)))
    by_chance = [_objects_hit(each, truth) for each in moved] or [0]
    return 2 * hits > len(usual) or hits > luck + sum(by_chance) / len(by_chance)


def _check_places(sample: Predictions, truth: Truth, by_name: bool, path: Path) -> None:
    if 2 * len(_covered(sample, truth)[0]) >= len(sample):
        return  # no other reading could fit twice as well
    starts, sizes = np.hsplit(sample.boxes, 2)
    layouts = {
        "x, y, width, height": sample.boxes,
        "two corners": np.hstack([starts, (sizes - starts).clip(min=0)]),
        "centre, width, height": np.hstack([starts - sizes / 2, sizes]),
    }
    for unit, scale in (("pixels", 1), ("shares of the image", np.tile(truth.sizes[sample.images], 2))):
        for layout, boxes in layouts.items():
            if _fits_better(replace(sample, boxes=boxes * scale), sample, truth):
                raise InputError(
                    f"{path}: the boxes fit the truth only if read as {layout} in {unit}. "
                    "Write `bbox` as left, top, width, height in pixels of the original image."
                )
    for shift in () if by_name else (1, -1):
        # A weak model's boxes lie where objects usually do, and so hit a few in any image.
        if _fits_better(replace(sample, images=sample.images + shift), sample, truth, luck=6):
            raise InputError(
                f"{path}: the boxes fit the truth only if each image_id is off by one. Use the truth's ids."
            )


def _check_classes(sample: Predictions, truth: Truth, path: Path) -> list[str]:
    predicted, true = _covered(sample, truth)
    pairs, totals = Counter(zip(predicted.tolist(), true.tolist(), strict=True)), Counter(predicted.tolist())
    moved = {pair: n for pair, n in pairs.most_common() if pair[0] != pair[1] and n >= max(3, 0.75 * totals[pair[0]])}
    if len({actual for _, actual in moved}) > 1:
        said, actual = (truth.classes[label] for label in next(iter(moved)))
        cause = f"its classes seem to be numbered differently from the truth's: boxes of {said!r} lie on {actual!r}"
        if sum(moved.values()) > len(true) / 2:
            raise InputError(f"{path}: {cause}. {_CLASSES_REMEDY}")
        return [f"some of {cause}."]
    if len(true) <= len(sample) / 20:
        return ["hardly any of its most confident boxes lies on an object. Is it of these images, at their full size?"]
    return []


def _gaps(found: Predictions, truth: Truth) -> list[str]:
    """What makes a file score lower than its model would."""
    if len(found) < _MANY:
        return []
    gaps = []
    if (lowest := found.scores.min()) >= _CUT_SHORT and lowest < found.scores.max():
        gaps.append(
            f"it has no box below confidence {lowest:.2f}. AP is lower than with boxes down to {MIN_CONFIDENCE}."
        )
    labelled = np.unique(truth.images[~truth.crowd])
    if 3 * (bare := np.count_nonzero(np.bincount(found.images, minlength=len(truth.image_ids))[labelled] == 0)) > len(
        labelled
    ):
        gaps.append(f"it has no box in {bare:,} of the {len(labelled):,} images with objects, which count as missed.")
    return gaps
