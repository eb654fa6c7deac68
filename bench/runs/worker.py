"""The far end of `process.Worker`."""

import errno
import faulthandler
import json
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from pkgutil import resolve_name
from typing import Any

from bench.errors import InputError, explain_import_error
from bench.garbage import rare_collections
from bench.plugins import place_of
from bench.runs.process import OUT_OF_MEMORY

_MEMORY_MESSAGES = ("out of memory", "can't allocate memory", "not enough memory", "alloc_failed", "bad_alloc")


def describe_failure(error: BaseException) -> str:
    """The cause in a few words, for a row of the table."""
    link: BaseException | None = error
    while link:
        if isinstance(link, OSError) and link.errno in (errno.ENOSPC, errno.EDQUOT):
            return "the disk is full"
        if isinstance(link, MemoryError) or any(words in str(link).lower() for words in _MEMORY_MESSAGES):
            return f"{OUT_OF_MEMORY}; lower `batch` and raise `accumulate`, or lower `imgsz`"
        link = link.__cause__ or link.__context__
    if isinstance(error, FloatingPointError):
        return f"diverged: {error}"
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, ImportError):
        return explain_import_error(error)
    return f"{type(error).__name__}{place_of(error)}: {' '.join(str(error).split())[:300]}"


def _end() -> None:
    """At once, without torch's slow teardown."""
    for loader in multiprocessing.active_children():
        loader.kill()
    os._exit(0)


def _end_with_parent(lifeline: int) -> None:
    while os.read(lifeline, 1):
        pass
    _end()


@rare_collections()
def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which stops us
    faulthandler.enable()
    channel = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    target, arguments = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, args=(os.dup(0),), daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def send(value: Any, kind: str = "progress") -> None:
        channel.write(json.dumps([kind, value]) + "\n")

    try:
        send(resolve_name(target)(send, *arguments), "result")
    except BaseException as error:
        send(describe_failure(error), "failure")
        traceback.print_exc()
    finally:
        _end()


if __name__ == "__main__":
    main()
