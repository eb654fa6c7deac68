"""`split.json`: where each photo was put, so that adding photos moves no old one."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from bench.data.output import save_text
from bench.data.photos import Photo
from bench.errors import InputError

_DIGEST_LENGTH = 16
Parts = list[str]  # train, val or test, in each fold


class Placed(msgspec.Struct):
    name: str
    digest: str
    given: str | None
    parts: Parts


class FrozenSplit(msgspec.Struct):
    afresh: tuple[float, float, float] | None = None  # the ratios, if the given split had to be abandoned
    has_grown: bool = False  # so the seed alone no longer gives this split
    photos: list[Placed] = []

    def places(self, given: Mapping[Photo, str | None]) -> dict[Photo, Parts]:
        """Where the photos were, by content or else by name. One that its owner moved to another split is new."""
        by_both = {(old.digest, old.name, old.given): old.parts for old in self.photos}
        by_digest = {(old.digest, old.given): old.parts for old in self.photos}
        by_name = {(old.name, old.given): old.parts for old in self.photos}
        found = {}
        for photo, split in given.items():
            digest = photo.digest[:_DIGEST_LENGTH]
            parts = by_both.get((digest, photo.name, split)) or by_digest.get((digest, split))
            if parts := parts or by_name.get((photo.name, split)):
                found[photo] = parts
        return found

    def updated(self, given: Mapping[Photo, str | None], parts: Mapping[Photo, Parts]) -> FrozenSplit:
        """With these places. Photos that are absent for now keep theirs."""
        now = [
            Placed(name=photo.name, digest=photo.digest[:_DIGEST_LENGTH], given=given[photo], parts=places)
            for photo, places in parts.items()
        ]
        present = {placed.digest for placed in now}
        absent = [old for old in self.photos if old.digest not in present]
        has_grown = self.has_grown or bool(self.photos and present - {old.digest for old in self.photos})
        return FrozenSplit(afresh=self.afresh, has_grown=has_grown, photos=absent + now)


class _File(msgspec.Struct):
    splits: dict[str, FrozenSplit]  # by the fingerprint of the settings, so that trying others loses nothing


def read_frozen(path: Path, settings: str) -> FrozenSplit | None:
    return _read(path).splits.get(settings)


def write_frozen(path: Path, settings: str, split: FrozenSplit) -> None:
    splits = _read(path).splits
    if splits.get(settings) != split:
        save_text(path, msgspec.json.encode(_File({**splits, settings: split})).decode() + "\n")


def _read(path: Path) -> _File:
    try:
        return msgspec.json.decode(path.read_bytes(), type=_File) if path.exists() else _File(splits={})
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise InputError(f"{path} cannot be read: {error}. Restore it, or delete it to split anew.") from error
