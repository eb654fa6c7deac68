"""Per-photo work on all cores, with progress."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

Progress = Callable[[str], None]

_SECONDS_BETWEEN_MESSAGES = 5
_MAX_THREADS = 8  # each may hold a whole decoded photo
_BATCH = 256


def quiet(message: str) -> None:
    """The default for `progress` arguments."""


def reporter(is_quiet: bool) -> Progress:
    return quiet if is_quiet else lambda message: print(message, file=sys.stderr, flush=True)


def now_and_then(progress: Progress) -> Progress:
    """Passes on a message only if some seconds have gone by since the last, or since the start."""
    last_message = time.monotonic()

    def say(message: str) -> None:
        nonlocal last_message
        if time.monotonic() - last_message > _SECONDS_BETWEEN_MESSAGES:
            progress(message)
            last_message = time.monotonic()

    return say


def in_threads[T, R](job: Callable[[T], R], items: Sequence[T], doing: str, progress: Progress) -> Iterator[R]:
    """`job` of each item, in order. Batches keep memory flat and let Ctrl-C take effect soon."""
    # Hardware threads, unlike a job's `usable_cores`: decoding gains from them, and joblib is slow to import.
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    say = now_and_then(progress)
    with ThreadPoolExecutor(min(cores, _MAX_THREADS)) as pool:
        for start in range(0, len(items), _BATCH):
            for done, result in enumerate(pool.map(job, items[start : start + _BATCH]), start + 1):
                yield result
                say(f"{doing}: {done:,} of {len(items):,}")
