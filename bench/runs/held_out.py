"""The test photos of a stored study."""

from functools import cached_property
from pathlib import Path, PurePosixPath

from bench.data.photos import SplitData
from bench.errors import InputError
from bench.metrics.truth import Truth
from bench.runs.records import THUMBNAIL_DIGEST, StudyRecord, stored_file


class HeldOutPhotos:
    """Under cross-validation those of the first fold, which its model has not seen."""

    def __init__(self, results: Path, study: StudyRecord) -> None:
        self._results, self._study = results, study

    @cached_property
    def truth(self) -> Truth:
        return Truth.load(stored_file(self._results, self._study.truth["test"]))

    @cached_property
    def names(self) -> list[str]:
        return self.truth.file_names[: self._study.data.images["test"]]

    def digest(self, image: int) -> str:
        return PurePosixPath(self._study.thumbnails[self.names[image]]).stem

    def files(self, data: SplitData) -> dict[str, Path]:
        """The photos themselves, by digest."""
        first = data.folds[0]
        known = {photo.digest[:THUMBNAIL_DIGEST]: photo.path for photo in (*first.train, *first.val, *first.test)}
        digests = list(map(self.digest, range(len(self.names))))
        if changed := [name for name, digest in zip(self.names, digests, strict=True) if digest not in known]:
            raise InputError(f"The dataset does not hold {changed[0]} as it was tested. Give the study's own --data.")
        return {digest: known[digest] for digest in digests}
