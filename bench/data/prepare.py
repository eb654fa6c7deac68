"""Decoded copies at the training size, which are all that a framework sees of the user's photos.

They are files, so that jobs share them through the system's page cache and a dataset may be larger than memory.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import numpy as np

from bench.data.images import fitted, load_image
from bench.data.memo import unwritable_cache
from bench.data.photos import Photo
from bench.data.work import Progress, in_threads, quiet
from bench.errors import InputError
from bench.files import atomic, cache_dir, file_digest
from bench.size import Size

_REVISION = 1  # rises when `load_image` would give other pixels
_HEADER_BYTES = 128
_DEFAULT_LIMIT_GB = 50


def prepared_path(photo: Photo, size: Size) -> Path:
    return cache_dir().joinpath(f"prepared-{_REVISION}", str(size), photo.digest[:2], f"{photo.digest}.npy")


def prepared_pixels(photo: Photo, size: Size) -> np.ndarray:
    """`load_image(photo.path, size)`, from the cache unless its limit has left that copy out."""
    try:
        return np.load(prepared_path(photo, size))
    except FileNotFoundError:
        return _decode(photo, size)


def prepare(photos: Iterable[Photo], size: Size, progress: Progress = quiet) -> None:
    """Write the copies that the cache lacks, making room by deleting those that have gone unused for longest."""

    def write(photo: Photo) -> None:
        pixels = _decode(photo, size)
        try:
            with atomic(prepared_path(photo, size)) as partial:
                np.save(partial, pixels)
        except OSError as error:
            raise unwritable_cache(error) from error

    wanted = _within_limit(photos, size)
    for photo in wanted:
        with suppress(OSError):
            os.utime(prepared_path(photo, size))
    if missing := _missing(wanted, size):
        room = _limit_bytes() - sum(_file_bytes(photo, size) for photo in wanted)
        _shrink_others({prepared_path(photo, size) for photo in wanted}, room)
    for _ in in_threads(write, missing, "Preparing images", progress):
        pass


def missing_bytes(photos: Iterable[Photo], size: Size) -> int:
    """The most disk space that `prepare` will take."""
    return sum(_file_bytes(photo, size) for photo in _missing(_within_limit(photos, size), size))


def _decode(photo: Photo, size: Size) -> np.ndarray:
    pixels, _ = load_image(photo.path, size)
    if file_digest(photo.path) != photo.digest:
        raise InputError(f"{photo.path} changed while it was being read. Run the command again.")
    return pixels


def _limit_bytes() -> int:
    setting = os.environ.get("BENCH_CACHE_GB") or _DEFAULT_LIMIT_GB
    try:
        return int(float(setting) * 1e9)
    except ValueError, OverflowError:
        raise InputError(f"BENCH_CACHE_GB must be a number of gigabytes, not {setting!r}.") from None


def _within_limit(photos: Iterable[Photo], size: Size) -> list[Photo]:
    """The photos with the most pixels go first, since they take longest to decode."""
    distinct = {photo.digest: photo for photo in photos}.values()
    ranked, limit = sorted(distinct, key=lambda photo: (-photo.width * photo.height, photo.digest)), _limit_bytes()
    totals = accumulate(_file_bytes(photo, size) for photo in ranked)
    return [photo for photo, total in zip(ranked, totals, strict=True) if total <= limit]


def _shrink_others(wanted: set[Path], room: int) -> None:
    others = []
    for path in set(cache_dir().glob("prepared-*/*/*/[!.]*.npy")) - wanted:
        with suppress(FileNotFoundError):  # another run deleted it
            status = path.stat()
            others.append((status.st_mtime_ns, status.st_size, path))
    for _, file_bytes, path in sorted(others, reverse=True):
        room -= file_bytes
        if room < 0:
            with suppress(OSError):  # on Windows, while another run reads it
                path.unlink()


def _file_bytes(photo: Photo, size: Size) -> int:
    width, height = fitted(Size(photo.width, photo.height), size)
    return _HEADER_BYTES + width * height * 3


def _missing(photos: Iterable[Photo], size: Size) -> list[Photo]:
    def is_whole(photo: Photo) -> bool:
        path = prepared_path(photo, size)
        return path.is_file() and path.stat().st_size == _file_bytes(photo, size)

    return [photo for photo in photos if not is_whole(photo)]
