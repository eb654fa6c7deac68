"""The published studies agree with their suites, and the manual with them."""

import re
import shutil
import subprocess
from statistics import mean

import pytest

from bench.runs.records import load_run, load_study
from bench.suite.load import load_suite
from bench.suite.resolve import resolve_candidates
from tests.docs.pages import ROOT
from tests.runs.support import scores

STUDIES = re.findall(r"^!/results/([\w-]+)/$", (ROOT / ".gitignore").read_text(encoding="utf-8"), re.MULTILINE)


def table_rows(path):
    """Each row of each Markdown table, by its columns' titles."""
    for table in re.findall(r"(?:^\|.*\n)+", path.read_text(encoding="utf-8"), re.MULTILINE):
        titles, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in table.splitlines())
        yield from (dict(zip(titles, row, strict=True)) for row in rows)


@pytest.mark.parametrize("page", ["README.md", "docs/studies.md"])
def test_the_manuals_tables_are_the_reports(page):
    published = [row for study in STUDIES for row in table_rows(ROOT / "reports" / study / "tables/all.md")]
    shown = [row for row in table_rows(ROOT / page) if "Model" in row]
    assert shown
    assert [row for row in shown if not any(row.items() <= other.items() for other in published)] == []


@pytest.mark.parametrize("study", STUDIES)
def test_the_reports_table_is_the_mean_of_the_scores(study):
    runs, rows = scores(ROOT, study), list(table_rows(ROOT / "reports" / study / "tables/comparison.md"))
    assert {row["Model"] for row in rows} == {run["model"] for run in runs}
    for row in rows:
        values = [100 * float(run["map50_95"]) for run in runs if run["model"] == row["Model"]]
        assert row["mAP50-95 (%)"].lstrip("*").startswith(f"{mean(values):.1f} ±")


@pytest.mark.parametrize("study", STUDIES)
def test_the_shipped_suite_is_what_ran(study):
    file, folder = load_suite(study), ROOT / "results" / study
    candidates = resolve_candidates(file, None, {})
    ran = [(row.name, row.seed, row.options, load_run(folder / row.runs[0]).recipe) for row in load_study(folder).rows]
    assert ran == [
        (each.name, seed, each.choice.options, each.recipe) for each in candidates for seed in file.suite.seeds
    ]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_takes_no_weights_labels_or_photos_from_a_rerun(tmp_path):
    kept = ["results/S/scores.csv", "results/S/runs/a/run.json", "reports/S/figures/training.png"]
    private = [
        *("results/S/truth/test.json", "results/S/thumbnails/a.jpg", "results/S/ensembles/a.json"),
        *("results/S/runs/a/weights.safetensors", "results/S/runs/a/predictions/test.json", "reports/S/index.html"),
        *("reports/S/figures/examples.png", "reports/S/figures/heatmaps-1.png", "reports/S/heatmaps/a.png"),
    ]
    for study in (STUDIES[0], "demo"):
        for path in (tmp_path / name.replace("S", study) for name in kept + private):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
    shutil.copy(ROOT / ".gitignore", tmp_path)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    taken = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"], cwd=tmp_path, text=True)
    assert set(taken.split()) == {".gitignore", *(name.replace("S", STUDIES[0]) for name in kept)}
