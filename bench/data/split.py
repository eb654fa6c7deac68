"""Splits in which no group of photos has members on both sides."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from bench.data.frozen import FrozenSplit
from bench.data.options import Split
from bench.data.photos import Fold, Photo, one_per_name
from bench.data.readers.tree import SPLITS
from bench.data.stratify import deal
from bench.errors import InputError

Given = Mapping[Photo, str | None]
Places = dict[Photo, str]
_MOST_TRAIN_LOST = 0.25
_NEAR_RATIO = 0.05


@dataclass(frozen=True)
class Outcome:
    folds: list[Fold]
    notes: list[str]
    frozen: FrozenSplit


def usable_split(given: Given, dataset: str) -> tuple[dict[Photo, str | None], list[str]]:
    """One dataset's own split with a train and a test part, or else no split; and what had to be assumed."""
    names = {split: {photo.name for photo in given if given[photo] == split} for split in SPLITS}
    repeats = [split for split in ("val", "test") if names[split] and names[split] == names["train"]]
    kept = {photo: split for photo, split in given.items() if split not in repeats}
    present = set(kept.values())
    if "train" not in present or not present & {"val", "test"}:
        return dict.fromkeys(one_per_name(kept)), []
    if "test" in present:
        return kept, []
    note = f"{dataset} has no test split, so its validation split is the test split."
    return {photo: "test" if split == "val" else split for photo, split in kept.items()}, [note]


def make_split(given: Given, options: Split, frozen: FrozenSplit | None) -> Outcome:
    """Split photos whose groups are set. Those that `frozen` knows stay where they were."""
    known = frozen.places(given) if frozen else {}
    state = frozen if frozen and known else FrozenSplit()
    if options.folds:
        placed = _cross_validation(one_per_name(given), options, known)
        notes = [
            f"{options.folds}-fold cross-validation by group and class (seed {options.seed}), scored on the pooled "
            "held-out predictions." + (" The given split was not used." if any(given.values()) else "")
        ]
    else:
        old = {photo: parts[0] for photo, parts in known.items()}
        places, notes, afresh = _single(given, options, old, state.afresh)
        placed, state = [places], FrozenSplit(afresh, state.has_grown, state.photos)
    as_given = options.given == "as-given" and any(given.values())
    folds = [_fold(places) if as_given else _without_leaks(places) for places in placed]
    for fold in folds:
        _require_objects(fold, given)
    state = state.updated(given, {photo: [places[photo] for places in placed] for photo in placed[0]})
    if options.folds or state.afresh or options.given == "ignore" or not any(given.values()):
        notes += _departures(folds, len(placed[0]), None if options.folds else state.afresh or options.ratios, state)
    return Outcome(folds, notes, state)


def _departures(folds: list[Fold], photos: int, ratios: tuple[float, ...] | None, state: FrozenSplit) -> list[str]:
    """How a split of ours differs from what its seed and ratios promise."""
    sizes = [[len(getattr(fold, split)) for split in SPLITS] for fold in folds]
    shares = tuple(size / sum(sizes[0]) for size in sizes[0])
    notes = []
    if ratios and max(abs(share - ratio) for share, ratio in zip(shares, ratios, strict=True)) > _NEAR_RATIO:
        notes.append(f"Whole groups allowed only {_percent(shares)}.")
    if state.has_grown:
        notes.append("Photos were added after the split was first made; the earlier ones kept their places.")
    if lost := photos - min(map(sum, sizes)):
        notes.append(f"Left out of training, because added photos tie them to held-out ones: {lost:,}.")
    return notes


def in_order(photos: Iterable[Photo]) -> list[Photo]:
    """By content, so that neither the order nor the names of files change a result."""
    return sorted(photos, key=lambda photo: (photo.digest, photo.boxes.tobytes(), photo.name))


def _single(
    given: Given, options: Split, old: Places, afresh: tuple[float, float, float] | None
) -> tuple[Places, list[str], tuple[float, float, float] | None]:
    if options.given == "ignore" or not any(given.values()):
        why = "The given split was ignored" if any(given.values()) else "The data came with no split"
        note = f"{why}; it was split {_percent(options.ratios)} by group and class (seed {options.seed})."
        return _dealt(one_per_name(given), options.ratios, options.seed, old), [note], None
    if not afresh:
        places, notes, loss = _given_kept(given, options, old)
        if old or options.given == "as-given" or loss <= _MOST_TRAIN_LOST:
            return places, notes, None
        sizes = Counter(given.values())
        train, val = (sizes["train"], sizes["val"]) if sizes["val"] else _divided(sizes["train"], options)
        total = train + val + sizes["test"]
        afresh = (train / total, val / total, sizes["test"] / total)
    leaking = _leaking(_fold({photo: split for photo, split in given.items() if split}), "had")
    note = (
        f"The given split leaked ({leaking}), and mending it would have cost over a quarter of train, so all photos "
        f"were split afresh by group and class at its ratios, {_percent(afresh)} (seed {options.seed})."
    )
    return _dealt(one_per_name(given), afresh, options.seed, old), [note], afresh


def _given_kept(given: Given, options: Split, old: Places) -> tuple[Places, list[str], float]:
    """The given split with a validation part, what that took, and the share of train that its leaks cost."""
    start = {photo: split for photo, split in given.items() if split}
    notes = []
    if loose := [photo for photo, split in given.items() if not split]:
        tied = _group_parts(start) | _group_parts({photo: old[photo] for photo in loose if photo in old})
        parts = deal(loose, options.ratios, options.seed, tied)
        start |= {photo: old.get(photo) or SPLITS[parts[photo.group]] for photo in loose}
        notes.append(f"Photos that came with no split ({len(loose):,}) were split {_percent(options.ratios)} by group.")
    before = _fold(start)
    places = {photo: old.get(photo, split) for photo, split in start.items()}
    clean = before if options.given == "as-given" else _without_leaks(start)
    wanted = min(len(before.val) or len(before.train), max(1, round(_divided(len(clean.train), options)[1])))
    if 2 * len(clean.val) < wanted or not _has_objects(clean.val):
        remaining = [*clean.train, *clean.val]
        settled = {photo: places[photo] for photo in remaining if photo in old or start[photo] == "val"}
        fixed = {group: min(part, 1) for group, part in _group_parts(settled).items()}
        parts = deal(remaining, (max(len(remaining) - wanted, 1), wanted), options.seed, fixed)
        places |= {photo: SPLITS[parts[photo.group]] for photo in clean.train}
    carved = sum(places[photo] == "val" for photo in before.train)
    if options.given == "as-given":
        notes.append(f"The split is as given, with nothing removed: {_leaking(before, 'have')}.")
    elif len(clean.train) + len(clean.val) < len(before.train) + len(before.val):
        notes.append(
            f"The given split was kept, but {_leaking(before, 'had')}. Twins of held-out images were dropped: "
            f"{len(before.train) - len(clean.train):,} from train and {len(before.val) - len(clean.val):,} from "
            "validation."
        )
    else:
        notes.append("The given split was kept; no held-out image has a twin in train.")
    if carved:
        why = "Too little of validation was left" if before.val else "There was no validation split"
        notes.append(f"{why}, so it was carved from train (images moved: {carved:,}).")
    lost = len(before.train) - len(clean.train) + (carved if before.val else 0)
    return places, notes, lost / len(before.train)


def _cross_validation(photos: list[Photo], options: Split, known: Mapping[Photo, list[str]]) -> list[Places]:
    count = options.folds or 1
    old = {photo: parts.index("test") for photo, parts in known.items()}
    held_out = deal(photos, [1] * count, options.seed, {photo.group: fold for photo, fold in old.items()})
    folds = []
    for fold in range(count):
        test = {photo: "test" for photo in photos if old.get(photo, held_out[photo.group]) == fold}
        rest = [photo for photo in photos if photo not in test]
        settled = {photo: known[photo][fold] for photo in rest if photo in known}
        folds.append(_dealt(rest, options.ratios[:2], (options.seed, fold), settled) | test)
    return folds


def _dealt(photos: list[Photo], shares: tuple[float, ...], seed: object, old: Places) -> Places:
    parts = deal(photos, shares, seed, _group_parts(old))
    return {photo: old.get(photo) or SPLITS[parts[photo.group]] for photo in photos}


def _group_parts(places: Places) -> dict[str, int]:
    """Each group's most held-out part."""
    parts: dict[str, int] = {}
    for photo, split in places.items():
        parts[photo.group] = max(parts.get(photo.group, 0), SPLITS.index(split))
    return parts


def _fold(places: Places) -> Fold:
    return Fold(*(in_order(photo for photo in places if places[photo] == split) for split in SPLITS))


def _without_leaks(places: Places) -> Fold:
    parts = _group_parts(places)
    return _fold({photo: split for photo, split in places.items() if SPLITS[parts[photo.group]] == split})


def _leaking(fold: Fold, verb: str) -> str:
    def count(held_out: list[Photo], seen: list[Photo]) -> int:
        groups = {photo.group for photo in seen}
        return sum(photo.group in groups for photo in held_out)

    text = f"{count(fold.test, fold.train):,} of {len(fold.test):,} test images {verb} a twin in train"
    return text + (f", and {also:,} a twin in validation" if (also := count(fold.test, fold.val)) else "")


def _divided(count: int, options: Split) -> tuple[float, float]:
    train, val, _ = options.ratios
    return count * train / (train + val), count * val / (train + val)


def _percent(shares: tuple[float, ...]) -> str:
    return ":".join(f"{100 * share:.0f}" for share in shares)


def _has_objects(photos: list[Photo]) -> bool:
    return any(photo.counted for photo in photos)


def _require_objects(fold: Fold, photos: Iterable[Photo]) -> None:
    if empty := [split for split in SPLITS if not _has_objects(getattr(fold, split))]:
        sizes = Counter(photo.group for photo in photos)
        raise InputError(
            f"No labelled object is left for {' or '.join(empty)}: the {sizes.total():,} photos form {len(sizes):,} "
            f"groups that cannot be divided, the largest of {max(sizes.values()):,}. Label more photos, use fewer "
            "folds, or look at the groups with `bench data check`. If a fixed camera makes different photos look "
            "alike, set `split: {twins: identical}` and a `groups` pattern."
        )
