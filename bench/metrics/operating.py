"""What a model finds, confuses and misses at one confidence threshold and IoU 0.5."""

from dataclasses import dataclass

import numpy as np

from bench.metrics.matching import Matches, assign, overlapping
from bench.metrics.predictions import Predictions

DEFAULT_THRESHOLD = 0.25  # when there is no validation set to choose one, or nothing is found on it
CONFIDENCES = np.linspace(0, 1, 201)


@dataclass(frozen=True, eq=False)
class Outcome:
    found: Predictions  # the boxes that reach the threshold, apart from those on crowd regions
    right: np.ndarray  # per box: it found an object of its class
    missed: np.ndarray  # per object: no box of its class found it
    confusion: np.ndarray  # rows are truth, columns are predictions; the last of each is the background


def judge(matches: Matches, threshold: float) -> Outcome:
    """Hits are those of AP50. A box that is left then pairs with a missed object of another class, if it covers one."""
    truth, background = matches.truth, len(matches.truth.classes)
    kept = np.flatnonzero((matches.found.scores >= threshold) & ~matches.ignored[0])
    kept = kept[np.argsort(-matches.found.scores[kept], kind="stable")]
    found, partners = matches.found[kept], matches.partners[kept]
    right = partners >= 0
    missed = ~truth.crowd
    missed[partners[right]] = False

    spare, free = np.flatnonzero(~right), np.flatnonzero(missed)
    box, target, _ = overlapping(found.boxes[spare], found.images[spare], truth.boxes[free], truth.images[free])
    partners[spare] = assign(box, free[target], len(spare))

    confusion = np.zeros((background + 1, background + 1), int)
    np.add.at(confusion, (np.append(truth.labels, background)[partners], found.labels), 1)
    confusion[:-1, -1] = truth.objects - confusion[:-1].sum(axis=1)
    return Outcome(found, right, missed, confusion)


def class_rates(confusion: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each class's precision and recall: NaN if it has no object, and a precision of 0 if it has no box."""
    hits, objects, boxes = np.diag(confusion)[:-1], confusion[:-1].sum(axis=1), confusion[:, :-1].sum(axis=0)
    precision, recall = (np.where(objects > 0, hits / np.maximum(total, 1), np.nan) for total in (boxes, objects))
    return precision, recall


def harmonic_mean(precision: np.ndarray, recall: np.ndarray) -> np.ndarray:
    return 2 * precision * recall / np.maximum(precision + recall, np.finfo(float).tiny)


def best_threshold(matches: Matches) -> float:
    """The threshold with the best F1, halfway between the last box that it keeps and the first that it drops."""
    scores, f1 = _sweep(matches)
    if not f1.any():
        return DEFAULT_THRESHOLD
    best = int(f1.round(12).argmax())
    return float(scores[best : best + 2].mean())


def f1_by_confidence(matches: Matches) -> np.ndarray:
    """F1 at each of `CONFIDENCES`."""
    scores, f1 = _sweep(matches)
    return np.append(0, f1)[np.searchsorted(-scores, -CONFIDENCES, "right")]


def _sweep(matches: Matches) -> tuple[np.ndarray, np.ndarray]:
    """Every distinct confidence, falling, and the F1 of the boxes that reach it."""
    steps = np.zeros((2, len(matches.found)))  # what each box adds to its class's precision and recall
    for span, objects in zip(matches.spans, matches.truth.objects, strict=True):
        if objects:
            hits, seen = matches.hit[0, span].cumsum(), (~matches.ignored[0, span]).cumsum()
            steps[:, span] = np.diff([hits / np.maximum(seen, 1), hits / objects], prepend=0)
    order = np.argsort(-matches.found.scores)
    scores = matches.found.scores[order]
    last = np.diff(scores, append=-1) < 0
    precision, recall = steps[:, order].cumsum(axis=1)[:, last] / (np.count_nonzero(matches.truth.objects) or 1)
    return scores[last], harmonic_mean(precision, recall)
