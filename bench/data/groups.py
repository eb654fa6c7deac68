"""Groups: the photos that must stay on one side of a split."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from bench.data.photos import Photo


class Unions[T: Hashable]:
    """Disjoint sets, each named by one member. SciPy's would add a third of a second to every run."""

    def __init__(self) -> None:
        self._parents: dict[T, T] = {}

    def root(self, item: T) -> T:
        parents = self._parents
        while (parent := parents.get(item, item)) != item:
            parents[item] = item = parents.get(parent, parent)
        return item

    def join(self, first: T, *others: T) -> None:
        for other in others:
            self._parents[self.root(other)] = self.root(first)

    def sets(self, items: Iterable[T]) -> list[list[T]]:
        members = defaultdict(list)
        for item in items:
            members[self.root(item)].append(item)
        return list(members.values())


def matched_by(pattern: str, photos: Iterable[Photo]) -> list[list[Photo]]:
    """The photos in whose path the pattern finds the same text: that of its brackets, if it has any."""
    sets = defaultdict(list)
    for photo in photos:
        if found := re.search(pattern, photo.name):
            sets[found.groups() or found[0]].append(photo)
    return list(sets.values())


def with_groups(photos: Sequence[Photo], ties: Iterable[Sequence[Photo]]) -> dict[Photo, Photo]:
    """Each photo with its group set. A group is named after its content, so file names do not affect a split."""
    unions: Unions[Photo] = Unions()
    for tied in ties:
        unions.join(*tied)
    names = {}
    for members in unions.sets(photos):
        names.update(dict.fromkeys(members, min(photo.digest for photo in members)[:16]))
    return {photo: replace(photo, group=names[photo]) for photo in photos}
