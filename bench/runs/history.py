"""`history.csv`: a row per epoch, which can be watched while a job runs."""

import csv
from pathlib import Path

from bench.files import atomic
from bench.runs.records import Epoch


def write_history(path: Path, history: list[Epoch]) -> None:
    rows = [
        epoch.model_dump(exclude={"train_loss", "val_loss"})
        | {"blew_up": int(epoch.blew_up)}
        | {f"train/{name}": value for name, value in epoch.train_loss.items()}
        | {f"val/{name}": value for name, value in epoch.val_loss.items()}
        for epoch in history
    ]
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)


def best_score(history: list[dict[str, float]], metric: str) -> float:
    """Of the epoch that would be kept."""
    return max((not epoch.get("blew_up"), epoch[metric]) for epoch in history)[1]


def read_history(path: Path) -> list[dict[str, float]]:
    if not path.is_file():
        return []
    with path.open(encoding="utf-8", newline="") as file:
        return [{key: float(value) for key, value in row.items() if value} for row in csv.DictReader(file)]
