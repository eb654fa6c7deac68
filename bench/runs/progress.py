"""What a run shows on standard error: live bars in a terminal, and plain lines in a log."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

from rich import progress as bars
from rich.console import Console
from rich.table import Column

from bench.report.measures import STYLES
from bench.runs.job import Job

_SECONDS_BETWEEN_LINES = 15


@dataclass
class _Pace:
    """Time left, at the pace since the first sign of work."""

    total: float
    first: tuple[float, float] | None = None
    seconds: float = 0  # the last answer

    def left(self, done: float, at_least: float = 0) -> str:
        self.first = self.first or (time.monotonic(), done)
        if done <= self.first[1]:
            return "?"
        seconds = (time.monotonic() - self.first[0]) * (self.total - done) / (done - self.first[1])
        self.seconds = max(seconds, at_least)
        return str(timedelta(seconds=round(self.seconds)))


@dataclass
class _Running:
    bar: bars.TaskID
    pace: _Pace
    last_line: float = -_SECONDS_BETWEEN_LINES
    epochs_shown: int = 0


class Progress:
    def __init__(self, quiet: bool = False) -> None:
        self._console = Console(stderr=True, quiet=quiet, markup=False, emoji=False, highlight=False, soft_wrap=True)
        self._bars = bars.Progress(
            bars.TextColumn("{task.description}", markup=False, table_column=Column(max_width=36, no_wrap=True)),
            bars.BarColumn(bar_width=16),
            bars.TextColumn("{task.fields[state]}", markup=False),
            console=self._console,
            transient=True,
            refresh_per_second=2,
            disable=not self._console.is_terminal,
        )
        self._running: dict[Job, _Running] = {}
        self._overall = self._bars.add_task("all jobs", total=1, state="", visible=False)

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *_error: object) -> None:
        if self._console.is_terminal:
            self._bars.stop()

    def say(self, message: str) -> None:
        self._console.print(message)

    def expect(self, work: Mapping[Job, float]) -> None:
        self._work = work
        self._work_done = dict.fromkeys(work, 0.0)
        self._numbers: dict[Job, int] = {}
        self._pace = _Pace(sum(work.values()))

    def started(self, job: Job, machine: str) -> None:
        self._numbers.setdefault(job, len(self._numbers) + 1)
        epochs = job.task.recipe.epochs
        self._running[job] = _Running(self._bars.add_task(job.label, total=epochs, state="starting"), _Pace(epochs))
        self.say(f"{self._title(job)}: started" + (machine and f" on {machine}"))

    def advanced(self, job: Job, epochs_done: float, epochs_validated: int, score: float | None) -> None:
        running, epochs = self._running[job], job.task.recipe.epochs
        if running.pace.first is None and epochs_validated:
            self.say(f"{self._title(job)}: resumes after epoch {epochs_validated}")
            self._pace.total -= self._work[job] * epochs_done / epochs
        state = f"epoch {epochs_validated}/{epochs}"
        if score is not None:
            state += f", val {STYLES[job.task.metric].name} {score:.3f}"
        state += f", {running.pace.left(epochs_done)} left"
        assert running.pace.first
        self._work_done[job] = self._work[job] * (epochs_done - running.pace.first[1]) / epochs
        done = sum(self._work_done.values())
        overall = f"about {self._pace.left(done, max(each.pace.seconds for each in self._running.values()))} left"
        self._bars.update(running.bar, completed=epochs_done, state=state)
        self._bars.update(self._overall, completed=done, total=self._pace.total, state=overall, visible=True)
        is_due = epochs_validated == epochs or time.monotonic() - running.last_line >= _SECONDS_BETWEEN_LINES
        if not self._console.is_terminal and epochs_validated > running.epochs_shown and is_due:
            running.last_line, running.epochs_shown = time.monotonic(), epochs_validated
            self.say(f"{self._title(job)}: {state}; all jobs: {overall}")

    def paused(self, job: Job, reason: str) -> None:
        if running := self._running.pop(job, None):
            self._bars.remove_task(running.bar)
        self._bars.update(self._overall, visible=bool(self._running))
        self.say(f"{self._title(job)}: {reason}")

    def ended(self, job: Job, cause: str | None) -> None:
        self.paused(job, f"failed: {cause}\n  Its log is {job.folder.log}" if cause else "done")

    def _title(self, job: Job) -> str:
        return f"[{self._numbers.get(job, '-')}/{len(self._work)}] {job.label}"
