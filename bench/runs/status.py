"""Where a stored study stands."""

from dataclasses import dataclass
from pathlib import Path

from filelock import Timeout

from bench.runs.history import best_score, read_history
from bench.runs.job import RunFolder
from bench.runs.records import Row, load_study
from bench.runs.study import study_lock


@dataclass(frozen=True)
class RowStatus:
    model: str
    seed: int
    status: str  # done, failed, running, interrupted or pending
    epochs_done: int  # over all folds
    epochs: int
    best_val: float | None  # the primary metric, of the latest fold
    cause: str
    log: str


@dataclass(frozen=True)
class Status:
    study: str
    metric: str
    synthetic: bool
    running: bool
    rows: list[RowStatus]


def read_status(folder: Path) -> Status:
    study = load_study(folder)
    running = is_running(folder)

    def describe(row: Row) -> RowStatus:
        runs = [RunFolder(folder / run) for run in row.runs]
        histories = [history for run in runs if (history := read_history(run.history))]
        status: str = row.status
        if status == "pending" and any(run.scratch.is_dir() for run in runs):
            status = "running" if running else "interrupted"
        return RowStatus(
            model=row.name,
            seed=row.seed,
            status=status,
            epochs_done=sum(map(len, histories)),
            epochs=row.recipe.epochs * len(runs),
            best_val=best_score(histories[-1], study.metric) if histories else None,
            cause=row.cause,
            log=str(runs[max(len(histories) - 1, 0)].log),
        )

    return Status(study.name, study.metric, study.data.synthetic, running, [describe(row) for row in study.rows])


def is_running(folder: Path) -> bool:
    try:
        with study_lock(folder).acquire(blocking=False):
            return False
    except Timeout:
        return True
    except OSError:  # a read-only copy
        return False
