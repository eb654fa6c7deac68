import random
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.data.options import Split
from bench.data.split import make_split
from bench.errors import InputError
from tests.data.support import bare_photo


def names(photos):
    return {photo.name for photo in photos}


def parts(fold):
    return [names(fold.train), names(fold.val), names(fold.test)]


def assert_no_leak(fold):
    train, val, test = ({photo.group for photo in photos} for photos in (fold.train, fold.val, fold.test))
    assert not (train & val or train & test or val & test)


def random_photos(rng, count, start=0, splits=(None,)):
    return {
        bare_photo(n, rng.sample(range(4), rng.choice([0, 1, 1, 1, 2])), f"g{rng.randrange(600)}"): rng.choice(splits)
        for n in range(start, start + count)
    }


def given_split(train, val, test, twins=()):
    """Photos numbered in that order. `twins` are pairs of numbers."""
    groups = {number: f"twin{pair[1]}" for pair in twins for number in pair}
    splits = ["train"] * train + ["val"] * val + ["test"] * test
    return {bare_photo(n, [n % 2], groups.get(n)): split for n, split in enumerate(splits)}


def test_each_class_gets_its_share_and_the_seed_decides():
    photos = dict.fromkeys(bare_photo(n, [label]) for n, label in enumerate([0] * 200 + [1] * 30 + [2] * 10))
    (fold,) = make_split(photos, Split(), None).folds
    counts = [Counter(photo.labels[0] for photo in part) for part in (fold.train, fold.val, fold.test)]
    assert counts == [{0: 140, 1: 21, 2: 7}, {0: 20, 1: 3, 2: 1}, {0: 40, 1: 6, 2: 2}]
    assert names(make_split(photos, Split(seed=1), None).folds[0].test) != names(fold.test)


def test_many_rare_classes_still_fill_every_part():
    photos = dict.fromkeys(bare_photo(n, [n // 4]) for n in range(200))
    (fold,) = make_split(photos, Split(), None).folds
    assert [len(part) for part in parts(fold)] == pytest.approx([140, 20, 40], abs=4)
    assert {photo.labels[0] for photo in fold.train} == set(range(50))


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    st.integers(0, 10**6),
    st.sampled_from([None, 3]),
    st.sampled_from(
        [(None,), ("train",) * 4 + ("test",), ("train",) * 6 + ("val", "test"), ("train", "train", "test", None)]
    ),
)
def test_splits_never_leak_ignore_order_and_survive_added_photos(seed, folds, splits):
    rng, options = random.Random(seed), Split(folds=folds)
    photos = random_photos(rng, 150, splits=splits)
    first = make_split(photos, options, None)
    shuffled = dict(rng.sample(list(photos.items()), len(photos)))
    assert make_split(shuffled, options, None).folds == first.folds
    assert make_split(photos, options, first.frozen) == first
    grown = make_split(photos | random_photos(rng, 60, 150, splits), options, first.frozen)
    for before, after in zip(first.folds, grown.folds, strict=True):
        assert_no_leak(before)
        assert_no_leak(after)
        assert names(after.test) & names(photos) == names(before.test)
        assert not names(after.train) & names(before.val)


def test_an_added_photo_that_ties_train_to_test_takes_its_twin_out_of_train():
    photos = dict.fromkeys(map(bare_photo, range(40)))
    first = make_split(photos, Split(), None)
    tied = [first.folds[0].train[0], first.folds[0].test[0]]
    regrouped = [replace(photo, group="tie") if photo in tied else photo for photo in photos]
    outcome = make_split(dict.fromkeys([*regrouped, bare_photo(40, group="tie")]), Split(), first.frozen)
    train, val, test = parts(first.folds[0])
    assert parts(outcome.folds[0]) == [train - {tied[0].name}, val, test | {"40.jpg"}]
    assert "held-out ones: 1." in outcome.notes[-1]


def test_folds_hold_out_every_photo_once():
    photos = random_photos(random.Random(0), 200)
    folds = make_split(photos, Split(folds=5), None).folds
    assert sorted(photo.name for fold in folds for photo in fold.test) == sorted(names(photos))
    assert [len(fold.test) for fold in folds] == pytest.approx([40] * 5, abs=4)
    assert all(set.union(*parts(fold)) == names(photos) for fold in folds)


def test_a_given_split_is_kept_without_its_twins():
    photos = given_split(40, 5, 5, twins=[(0, 45), (1, 40), (41, 46)])
    outcome = make_split(photos, Split(), None)
    assert parts(outcome.folds[0]) == [
        {f"{n}.jpg" for n in numbers} for numbers in (range(2, 40), (40, 42, 43, 44), range(45, 50))
    ]
    assert "1 of 5 test images had a twin in train" in outcome.notes[0]
    assert "2 from train and 1 from validation" in outcome.notes[0]


def test_as_given_removes_nothing_and_counts_the_leak():
    outcome = make_split(given_split(40, 5, 5, twins=[(0, 45), (1, 46)]), Split(given="as-given"), None)
    assert list(map(len, parts(outcome.folds[0]))) == [40, 5, 5]
    assert "2 of 5 test images have a twin in train" in outcome.notes[0]


@pytest.mark.parametrize(("val", "twins"), [(0, []), (5, [(40 + n, 45 + n) for n in range(4)])])
def test_a_missing_or_emptied_validation_split_is_carved_from_train(val, twins):
    photos = given_split(40, val, 5, twins)
    (fold,) = make_split(photos, Split(), None).folds
    assert len(fold.val) == pytest.approx(5, abs=1)
    assert names(fold.test) == {photo.name for photo in photos if photos[photo] == "test"}


@pytest.mark.parametrize(("leaking", "afresh"), [(20, False), (21, True)])
def test_only_losing_over_a_quarter_of_train_splits_afresh(leaking, afresh):
    outcome = make_split(given_split(80, 10, 30, [(n, 90 + n) for n in range(leaking)]), Split(), None)
    assert_no_leak(outcome.folds[0])
    assert ("afresh" in outcome.notes[0]) == afresh
    assert list(map(len, parts(outcome.folds[0]))) == (pytest.approx([80, 10, 30], abs=3) if afresh else [60, 10, 30])


def test_groups_that_defeat_the_ratios_are_stated_or_refused():
    lopsided = dict.fromkeys(bare_photo(n, group="camera" if n > 3 else None) for n in range(100))
    assert "Whole groups allowed only 96:" in make_split(lopsided, Split(), None).notes[1]
    with pytest.raises(InputError, match="largest of 30"):
        make_split(dict.fromkeys(bare_photo(n, group="camera") for n in range(30)), Split(), None)
