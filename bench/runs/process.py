"""Running a function in a process of its own, which cannot outlive ours."""

import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal

from bench.files import cache_dir, write_text

OUT_OF_MEMORY = "out of memory"
_ENVIRONMENT = {
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",  # numpy's threads would only fight torch's
    "CUBLAS_WORKSPACE_CONFIG": ":4096:8",  # repeatable matrix products
    "NO_ALBUMENTATIONS_UPDATE": "1",  # MMDetection imports it if it is there, and it would call PyPI
}
# Each step frees and allocates the same large tensors. This keeps their memory, in huge pages, between steps.
_ALLOCATOR = {
    "GLIBC_TUNABLES": ":".join(
        f"glibc.malloc.{setting}" for setting in ("hugetlb=1", "mmap_max=0", f"trim_threshold={1 << 34}")
    )
}


@dataclass(frozen=True)
class Call:
    """`module:function(send, *arguments)`, with all of its output in `log`."""

    target: str
    arguments: tuple[Any, ...]
    log: Path
    threads: int


class Running(ABC):
    @abstractmethod
    def stop(self) -> None: ...


@dataclass(frozen=True)
class Event:
    """A worker sends `started`, any number of `progress` events, and then exactly one of the others."""

    worker: Running
    kind: Literal["started", "progress", "result", "failure", "lost"]
    value: Any

    @property
    def is_last(self) -> bool:
        return self.kind not in ("started", "progress")


def next_event(events: queue.Queue[Event]) -> Event:
    while True:
        with suppress(queue.Empty):
            return events.get(timeout=0.5)  # on Windows, a wait without one ignores Ctrl-C


def allowed_threads(wanted: int) -> int:
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return max(min(wanted, int(allowed)), 1) if allowed.isdecimal() else wanted


class Worker(Running):
    def __init__(self, call: Call, events: queue.Queue[Event]) -> None:
        message, log, threads = pickle.dumps((call.target, call.arguments)), call.log, allowed_threads(call.threads)
        environment = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), str(threads))
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                # -P keeps files in the user's current folder from standing in for modules.
                [sys.executable, "-P", "-u", "-m", "bench.runs.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
                env=_ALLOCATOR | os.environ | _ENVIRONMENT | environment,
            )
        self._log, self._events = log, events
        self.has_ended = False
        events.put(Event(self, "started", ""))
        self._thread = threading.Thread(target=self._converse, args=(message,), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        assert self._process.stdin
        # Asked first, so that it can end its loader's processes.
        threading.Thread(target=_close, args=(self._process.stdin,), daemon=True).start()
        self._thread.join(timeout=2)
        self._process.kill()
        self._thread.join()

    def _converse(self, message: bytes) -> None:
        assert self._process.stdin and self._process.stdout
        # Standard input stays open afterwards: the worker ends itself when that closes, however we die.
        with suppress(OSError, ValueError):
            self._process.stdin.write(message)
            self._process.stdin.flush()
        last = None
        for line in self._process.stdout:
            with suppress(ValueError):  # half a line from a worker that was killed
                event = Event(self, *json.loads(line))
                if event.kind == "progress":
                    self._events.put(event)
                else:
                    last = event
        status = self._process.wait()
        _close(self._process.stdout)
        _close(self._process.stdin)
        with suppress(OSError):
            _hide_local_paths(self._log)
        self.has_ended = True
        self._events.put(last or Event(self, "failure", _describe_death(status)))


def _close(pipe: IO[bytes]) -> None:
    with suppress(OSError):
        pipe.close()


def without_local_paths(text: str, *folders: Path) -> str:
    """Results get shared, and should not tell where they were made."""
    roots = (
        *folders,
        cache_dir(),
        Path(__file__).parents[2],
        Path(sys.prefix),
        Path(sys.base_prefix),
        Path.cwd(),
        Path.home(),
    )
    for root in sorted({str(root) for root in roots if root.name}, key=len, reverse=True):
        text = text.replace(root, "…")
    return text


def _hide_local_paths(log: Path) -> None:
    write_text(log, without_local_paths(log.read_text(encoding="utf-8", errors="replace"), log.parent))


def _describe_death(status: int) -> str:
    if status >= 0:
        return f"crashed with exit status {status}"
    if -status == signal.SIGKILL:
        return f"killed by the system, most likely {OUT_OF_MEMORY}"
    return f"crashed: {signal.strsignal(-status)}"
