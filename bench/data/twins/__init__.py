"""Finding the photos that are copies of one another, whatever their names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from bench.data.groups import Unions
from bench.data.memo import recall, remember
from bench.data.photos import Photo
from bench.data.work import Progress, quiet

_REVISION = 3  # rises when the search would find other pairs
# Roboflow names every augmented copy of `leaf.jpg` `leaf_jpg.rf.HASH.jpg`, even those it paints over or tiles.
_ROBOFLOW_COPY = re.compile(r"([^/]+)\.rf\.[0-9A-Za-z]+\.\w+$")


def find_twins(photos: Sequence[Photo], *, similar: bool = True, progress: Progress = quiet) -> list[list[Photo]]:
    """The sets of two or more photos that come from one original. Without `similar`, only identical files."""
    by_content = {photo.digest: photo for photo in sorted(photos, key=lambda photo: photo.digest)}
    unions: Unions[str] = Unions()
    if similar:
        for digests in (*_similar(list(by_content.values()), progress), *_siblings(photos)):
            unions.join(*digests)
    sets = defaultdict(list)
    for photo in photos:
        sets[unions.root(photo.digest)].append(photo)
    return [twins for twins in sets.values() if len(twins) > 1]


def find_leaks(
    trained_on: Sequence[Photo], held_out: Sequence[Photo], *, similar: bool = True, progress: Progress = quiet
) -> list[tuple[Photo, Photo]]:
    """For each held-out photo that has a twin among those trained on: one such twin, and the held-out photo."""
    seen, held = set(trained_on), set(held_out)
    leaks = []
    for twins in find_twins([*trained_on, *held_out], similar=similar, progress=progress):
        if source := next((photo for photo in twins if photo in seen), None):
            leaks += [(source, photo) for photo in dict.fromkeys(twins) if photo in held]
    return leaks


def _similar(photos: list[Photo], progress: Progress) -> list[tuple[str, str]]:
    digests = [photo.digest for photo in photos]
    pairs = recall("twins", [_REVISION, digests]) if len(photos) > 1 else []
    if pairs is None:
        from bench.data.twins.search import twin_pairs  # OpenCV is slow to import

        pairs = twin_pairs(photos, progress)
        remember("twins", [_REVISION, digests], pairs)
    return [(digests[one], digests[other]) for one, other in pairs]


def _siblings(photos: Iterable[Photo]) -> Iterable[list[str]]:
    """The copies that one export made of one file. Another dataset may well have a file of the same name."""
    copies = defaultdict(list)
    for photo in photos:
        if found := _ROBOFLOW_COPY.search(photo.name):
            copies[photo.dataset, found[1]].append(photo.digest)
    return copies.values()
