"""Scoring stored predictions once: results are cached by the content of the truth and of the predictions."""

import contextlib
import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from bench.files import atomic, cache_dir, fingerprint
from bench.metrics.ap import class_ap, summarise
from bench.metrics.matching import Matches, match
from bench.metrics.operating import best_threshold
from bench.metrics.predictions import Predictions
from bench.metrics.scores import Scores, measure
from bench.metrics.truth import Truth
from bench.report.results import Run, scored_sets
from bench.report.revision import revision


@dataclass(frozen=True)
class Scorer:
    folder: Path
    truth_files: dict[str, str]
    truths: dict[str, Truth]
    digest: Callable[[str], str]  # of a file, by its path in the folder

    def load(self, split: str, path: str) -> Predictions:
        return Predictions.load(self.folder / path, self.truths[split])

    def run(self, seed: int, predictions: dict[str, str]) -> Run:
        """Validation chooses the threshold, and every test set is scored at it."""

        def matches(split: str) -> Matches:
            return match(self.truths[split], self.load(split, predictions[split]))

        def key(split: str) -> list[str]:
            return [self.digest(self.truth_files[split]), self.digest(predictions[split])]

        def score(split: str) -> Scores:
            details = split == "test"
            return _cached(
                [*key(split), threshold, details], Scores, lambda: measure(matches(split), threshold, details)
            )

        threshold, validation = _cached(key("val"), tuple[float, dict[str, float]], lambda: validate(matches("val")))
        tests = scored_sets(self.truths)
        return Run(
            seed, predictions, threshold, validation, {name: score(name) for name in tests if name in predictions}
        )


def validate(matches: Matches) -> tuple[float, dict[str, float]]:
    """The threshold that a validation set chooses, and its mAP."""
    return best_threshold(matches), summarise(class_ap(matches))


def _cached[T](key: object, kind: type[T], compute: Callable[[], T]) -> T:
    path = cache_dir() / "scores" / f"{fingerprint([revision('metrics'), key])}.msgpack"
    with contextlib.suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode(path.read_bytes(), type=kind, dec_hook=lambda _, data: np.load(io.BytesIO(data)))
    value = compute()
    with contextlib.suppress(OSError), atomic(path) as partial:  # a cache that cannot be written only costs time
        partial.write_bytes(msgspec.msgpack.encode(value, enc_hook=_array_bytes))
    return value


def _array_bytes(array: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()
