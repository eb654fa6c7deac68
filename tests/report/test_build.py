import csv
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from bench.errors import InputError
from bench.report import scorer
from bench.report.build import write_report
from bench.report.sections import Picture, Section, add_section
from bench.runs.records import Latency
from bench.suite.recipe import Recipe
from tests.metrics.cases import reference
from tests.report.studies import edit_rows, write_study

pytestmark = pytest.mark.usefixtures("no_figures")


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def report_of(folder):
    return write_report(folder / "results", folder / "reports")


def small(folder, skills=None, **changes):
    write_study(folder / "results", skills or {"a": 0.5, "b": 1.0}, **{"seeds": (0,), "images": 12, **changes})


def test_a_caption_gives_the_input_size_that_flops_were_counted_at(tmp_path):
    small(tmp_path)
    edit_rows(tmp_path / "results", "a", recipe=Recipe(imgsz="320x256"))
    assert "unfused model at its own input size" in report_of(tmp_path).table.caption
    edit_rows(tmp_path / "results", "b", recipe=Recipe(imgsz="320x256"))
    assert "unfused model at 320 × 256 px" in report_of(tmp_path).table.caption


def test_pycocotools_gives_every_rows_map(full):
    results = full[0]
    rows = [row for row in read_csv(results / "scores.csv") if row["status"] == "done" and row["seed"] == "1"]
    assert [row["adapter"] for row in rows] == ["ultralytics", "ultralytics", "mmdet", "ensemble"]
    for row in rows:
        for split, prefix in (("test", ""), ("later", "later/")):
            files = results / "truth" / f"{split}.json", results / row[f"{prefix}predictions"]
            precision = reference(*(json.loads(path.read_text()) for path in files))[0][..., 0]
            assert float(row[f"{prefix}map50"]) == pytest.approx(precision[0].mean(), abs=1e-9)
            assert float(row[f"{prefix}map50_95"]) == pytest.approx(precision.mean(), abs=1e-9)


def test_the_stored_confusion_matrix_gives_the_tables_precision_and_recall(full):
    rows = [row for row in read_csv(full[1] / "tables/confusion/1-base.csv") if row["seed"] == "0"]
    counts = np.array([list(row.values())[2:] for row in rows], int)
    assert np.mean(counts.diagonal()[:-1] / counts.sum(axis=0)[:-1]) == pytest.approx(full[2].scores[0]["precision"])
    assert np.mean(counts.diagonal()[:-1] / counts.sum(axis=1)[:-1]) == pytest.approx(full[2].scores[0]["recall"])


def test_a_failed_run_is_a_row_with_its_cause(full):
    failed = [row for row in read_csv(full[0] / "scores.csv") if row["status"] == "failed"]
    assert [(row["model"], row["map50"], row["cause"][:13]) for row in failed] == [("broken", "", "Out of memory")] * 3
    assert [str(cell) for cell in full[2].table.rows[3][:3]] == ["broken", "–", "failed"]


def test_an_ensemble_costs_what_its_members_do(full):
    *_, best, _, fused = [row for row in full[2].scores if row["seed"] == 0]
    second = max(
        full[2].scores[0:6:3],
        key=lambda row: sum(r["val_map50_95"] for r in full[2].scores if r["model"] == row["model"]),
    )
    for cost in ("params", "gflops", "latency_ms"):
        assert fused[cost] == pytest.approx(best[cost] + second[cost])


def test_an_unchanged_study_is_not_reported_again(full):
    script = (
        "import sys, pathlib; from bench.report.build import write_report;"
        "report = write_report(*map(pathlib.Path, sys.argv[1:]));"
        "print(len(report.scores), len(report.table.rows), {'matplotlib', 'numpy'} & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", script, *full[:2]], capture_output=True, text=True, check=True)
    assert printed.stdout.strip() == "15 5 set()"


def test_an_edit_that_keeps_size_and_time_is_noticed_and_rescores_only_that_run(tmp_path, monkeypatch):
    small(tmp_path)
    before = report_of(tmp_path).scores
    path = tmp_path / "results" / before[1]["predictions"]
    stat = path.stat()
    path.write_text(path.read_text().replace('"category_id":1', '"category_id":2'))
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    measured, measure = [], scorer.measure
    monkeypatch.setattr(scorer, "measure", lambda *arguments: measured.append(1) or measure(*arguments))
    after = report_of(tmp_path).scores
    assert after[0] == before[0]
    assert after[1]["map50"] < before[1]["map50"]
    assert len(measured) == 1


def test_deleted_outputs_come_back_and_only_our_stale_files_go(tmp_path):
    small(tmp_path, suite={"ensembles": [{"name": "wbf", "members": ["a", "b"]}]})
    fused = tmp_path / "results" / report_of(tmp_path).scores[2]["predictions"]
    for path in (fused, tmp_path / "results/scores.csv", tmp_path / "reports/tables/cost.tex"):
        path.unlink()
        report_of(tmp_path)
        assert path.is_file()
    (tmp_path / "reports/tables/mine.tex").touch()
    small(tmp_path)
    report_of(tmp_path)
    assert not (tmp_path / "reports/tables/ensembles.tex").exists()
    assert (tmp_path / "reports/tables/mine.tex").exists()


def test_choices_come_from_validation_alone(tmp_path):
    small(tmp_path, {"a": 1.5, "b": 1.5, "c": -1}, suite={"ensembles": [{"name": "top", "best": 2}]})
    before = report_of(tmp_path)
    for row in before.scores[:2]:
        (tmp_path / "results" / row["predictions"]).write_text("[]")
    after = report_of(tmp_path)
    assert [row["threshold"] for row in after.scores] == [row["threshold"] for row in before.scores]
    assert after.table.notes[-2] == before.table.notes[-2]
    assert "chosen on validation" in after.table.notes[-2]
    assert after.scores[3]["map50"] == 0


def test_ensembles_join_members_of_one_seed(tmp_path):
    ensembles = [
        {"name": "pair", "members": ["a", "b"], "method": "nms", "iou": 0.99},
        {"name": "x", "members": ["a", "gone"]},
    ]
    small(tmp_path, seeds=(0, 1, 2), suite={"ensembles": ensembles})
    edit_rows(tmp_path / "results", "a", [0], status="pending")
    edit_rows(tmp_path / "results", "b", [2], status="failed", cause="NaN")
    report = report_of(tmp_path)
    rows = {(row["model"], row["seed"]): row for row in report.scores}
    assert [(key, row["status"]) for key, row in rows.items() if row["adapter"] == "ensemble"] == [
        (("pair", 1), "done"),
        (("pair", 2), "failed"),
    ]
    a, b, pair = (
        json.loads((tmp_path / "results" / rows[name, 1]["predictions"]).read_text()) for name in ("a", "b", "pair")
    )
    assert sorted(box["score"] for box in pair) == sorted(box["score"] for box in a + b)
    assert "The ensemble x is left out" in " ".join(report.table.notes)


@pytest.mark.parametrize("status", ["pending", "failed"])
def test_a_study_with_no_finished_run(tmp_path, status):
    tables = [{"kind": "ablation", "rows": {"a": [], "b": ["CA"]}}, {"kind": "per-class"}]
    small(tmp_path, suite={"ensembles": [{"name": "e", "best": 2}], "tables": tables})
    for name in "ab":
        edit_rows(tmp_path / "results", name, status=status, cause="Killed")
    report = report_of(tmp_path)
    assert report.verdict.startswith("No model has finished")
    assert [row["status"] for row in read_csv(tmp_path / "results/scores.csv")] == ["failed"] * 2 * (status == "failed")


def test_timings_from_different_hardware_never_share_a_column(tmp_path):
    small(tmp_path, {"a": 1, "b": 1, "c": 1}, suite={"ensembles": [{"name": "e", "members": ["a", "b"]}]})
    edit_rows(tmp_path / "results", "b", latency=Latency(hardware="another", median_ms=2, p95_ms=3))
    edit_rows(tmp_path / "results", "c", latency=None)
    table = report_of(tmp_path).table
    timed = [index for index, column in enumerate(table.columns) if "Latency" in column.title]
    assert [[row[index].text for index in timed] for row in table.rows] == [
        ["6.0", "–"],
        ["–", "2.0"],
        ["–", "–"],
        ["–", "–"],
    ]


def test_a_missing_file_is_named(tmp_path):
    small(tmp_path)
    (tmp_path / "results/runs/1-0/test.json").unlink()
    with pytest.raises(InputError, match=r"test\.json is missing"):
        report_of(tmp_path)


def test_an_added_section_appears_on_the_page(tmp_path):
    small(tmp_path)
    index = report_of(tmp_path).index
    Image.new("RGB", (8, 8)).save(tmp_path / "reports/heat.png")
    add_section(tmp_path / "reports", "cam", Section("Heatmaps", [Picture("Layer 9", "Where it looks.", "heat.png")]))
    assert "Where it looks." not in index.read_text(encoding="utf-8")
    assert "Where it looks." in report_of(tmp_path).index.read_text(encoding="utf-8")
