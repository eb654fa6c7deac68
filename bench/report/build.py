"""From a results folder to `scores.csv` and the report. When nothing has changed, nothing heavy is imported."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from filelock import FileLock

from bench.errors import InputError
from bench.files import file_digest, fingerprint, remove_inside, write_text
from bench.garbage import rare_collections
from bench.report.digests import Digests
from bench.report.revision import revision
from bench.report.sections import added_sections
from bench.report.table import Table
from bench.runs.records import STUDY_FILE, load_study

if TYPE_CHECKING:
    from rich.console import Console

    from bench.report.results import Results

_STAMP = ".stamp.json"


@dataclass(frozen=True)
class Report:
    scores: list[dict[str, Any]]  # the rows of scores.csv
    index: Path
    table: Table  # the comparison of all rows
    verdict: str

    def show(self, console: Console) -> None:
        """Print the comparison, its notes, the verdict and where the rest is."""
        from rich.text import Text

        from bench.report.formats.terminal import print_table

        print_table(console, self.table)
        console.print(Text(f"\n{self.verdict}", "bold"))
        console.print(Text(f"Report: {self.index}"), soft_wrap=True)
        console.print(Text(f"Every table, for LaTeX and Word: {self.index.with_name('tables')}"), soft_wrap=True)


@dataclass
class _Stamp:
    """What the last report was made from, and what it made."""

    key: str
    digests: dict[str, tuple[str, str]]
    files: list[str]
    scores: list[dict[str, Any]]
    table: Table
    verdict: str


def write_report(results: Path, reports: Path) -> Report:
    """Score the study in `results`, write its `scores.csv` there, and its page, tables and figures in `reports`."""
    study = load_study(results)
    reports.mkdir(parents=True, exist_ok=True)
    with FileLock(reports / ".lock"):
        stamp = _read_stamp(reports)
        digest = Digests(results, stamp.digests if stamp else {})
        done = [row for row in study.rows if row.status == "done"]
        inputs = [*study.truth.values()]
        inputs += [path for row in done for path in (*row.predictions.values(), *(f"{r}/run.json" for r in row.runs))]
        sections = [
            [repr(section), *(file_digest(reports / picture.file) for picture in section.pictures)]
            for section in added_sections(reports)
        ]
        made_from = [revision("report", "metrics", "ensemble"), study.model_dump_json(), *map(digest, inputs), sections]

        def key(scores: list[dict[str, Any]]) -> str:
            made = ["scores.csv", *(row["predictions"] for row in scores if row["predictions"])]
            return fingerprint([made_from, [(results / name).is_file() and digest(name) for name in made]])

        if stamp and stamp.key == key(stamp.scores) and all((reports / name).is_file() for name in stamp.files):
            return Report(stamp.scores, reports / "index.html", stamp.table, stamp.verdict)

        from bench.report.collect import collect

        report, files = _publish(collect(results, study, digest), reports, results / "scores.csv")
        _write_stamp(
            reports, _Stamp(key(report.scores), digest.known, files, report.scores, report.table, report.verdict)
        )
        return report


def write_scored(scored: Results, reports: Path) -> Report:
    """The report of predictions that have no results folder. Their `scores.csv` lies beside the page."""
    if (reports.parents[1] / "results" / reports.name / STUDY_FILE).is_file():
        raise InputError(f"{reports} is the report of a study. Choose another --name.")
    reports.mkdir(parents=True, exist_ok=True)
    with FileLock(reports / ".lock"):
        report, files = _publish(scored, reports, reports / "scores.csv")
        _write_stamp(reports, _Stamp("", {}, files, report.scores, report.table, report.verdict))
    return report


@rare_collections()
def _publish(scored: Results, reports: Path, scores_file: Path) -> tuple[Report, list[str]]:
    """Write everything, and remove what the last report made and this one does not. Other files are left alone."""
    from bench.report.comparisons import verdict
    from bench.report.outputs import write_outputs
    from bench.report.sheets import score_rows, write_scores
    from bench.report.tables.plan import plan_tables

    rows = score_rows(scored)
    write_scores(scores_file, rows)
    earlier = _read_stamp(reports)
    if earlier:
        earlier.key = ""  # an interrupted report must not pass for the earlier one
        _write_stamp(reports, earlier)
    planned = plan_tables(scored)
    summary = verdict(scored, planned[0].comparisons)
    files = write_outputs(scored, planned, summary, reports)
    remove_inside(reports, set(earlier.files if earlier else []) - set(files))
    return Report(rows, reports / "index.html", planned[0].table, summary), files


def _read_stamp(reports: Path) -> _Stamp | None:
    try:
        return msgspec.json.decode((reports / _STAMP).read_bytes(), type=_Stamp)
    except OSError, msgspec.DecodeError:
        return None


def _write_stamp(reports: Path, stamp: _Stamp) -> None:
    write_text(reports / _STAMP, msgspec.json.encode(stamp, enc_hook=float).decode())
