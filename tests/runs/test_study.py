"""One study of both frameworks through the command line, and what later commands make of it."""

import json
import os
import shutil
from types import SimpleNamespace

import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from bench import api
from bench.errors import InputError
from bench.runs.records import load_run, load_study
from tests.runs.support import bench, finish, scores, snapshot, start, write_study
from tests.toys import write_yolo

MODELS = "[{model: yolov8n, recipe: {epochs: 25}}, faster-rcnn-r18]"
RECIPE = "{epochs: 3, imgsz: 96x64, batch: 4, warmup_epochs: 0, augment: none}"
# Loaded by every Python process of the run, to log and refuse any use of the network.
SPY = """
import os, sys

def note(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto") or (
        event == "subprocess.Popen" and "install" in str(arguments[1])
    ):
        with open(os.environ["SPY_LOG"], "a") as log:
            print(event, arguments, file=log)
        raise OSError("no network")

sys.addaudithook(note)
"""
# Like the real one, it looks for updates when imported.
ALBUMENTATIONS = """
import os

def Compose(*transforms, **settings):
    open(os.environ["SPY_LOG"], "a").write("Albumentations was used")

if not os.environ.get("NO_ALBUMENTATIONS_UPDATE"):
    open(os.environ["SPY_LOG"], "a").write("Albumentations looked for an update")
"""


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """Two commands at once, with an empty home folder and no network."""
    folder, outside = tmp_path_factory.mktemp("study"), tmp_path_factory.mktemp("outside")
    write_study(folder, MODELS, RECIPE)
    with (folder / "data/train/images/train0.jpg").open("ab") as photo:
        photo.write(b"a camera's trailer")
    (outside / "home").mkdir()
    (outside / "sitecustomize.py").write_text(SPY)
    (outside / "albumentations.py").write_text(ALBUMENTATIONS)
    environment = {"HOME": str(outside / "home"), "PYTHONPATH": str(outside), "SPY_LOG": str(outside / "spy.log")}
    data = snapshot(folder / "data")
    commands = [start(folder, "run", "--suite", "study.yaml", **environment) for _ in range(2)]
    return SimpleNamespace(folder=folder, outside=outside, data=data, outputs=[finish(each) for each in commands])


@pytest.fixture
def moved(first, tmp_path):
    return shutil.copytree(first.folder, tmp_path / "moved")


def actions(folder, **flags):
    return {job.model: (job.action, job.change) for job in api.plan(folder / "study.yaml", out=folder, **flags).jobs}


def test_pycocotools_gives_the_tables_numbers(first):
    results, rows = first.folder / "results/study", scores(first.folder)
    assert [(row["adapter"], row["status"]) for row in rows] == [("ultralytics", "done"), ("mmdet", "done")]
    for row in rows:
        truth = COCO(results / "truth/test.json")
        evaluation = COCOeval(truth, truth.loadRes(str(results / row["predictions"])), "bbox")
        evaluation.evaluate(), evaluation.accumulate(), evaluation.summarize()
        assert [float(row["map50_95"]), float(row["map50"])] == pytest.approx(evaluation.stats[:2], abs=1e-6)
        assert min(float(row[key]) for key in ("map50", "params", "gflops", "latency_ms")) > 0
    assert (first.folder / "reports/study/index.html").is_file()


def test_two_commands_at_once_train_each_job_once(first):
    assert sorted(err.count(": started") for _, err in first.outputs) == [0, 2]
    assert all("faster-rcnn-r18" in out for out, _ in first.outputs)


def test_progress_is_ours_and_chatter_is_not_shown(first):
    progress = "".join(err for _, err in first.outputs)
    assert "epoch 3/3, val mAP50-95" in progress
    assert "mmengine" not in progress
    assert "Ultralytics" not in progress


def test_nothing_outside_is_touched(first):
    assert not (first.outside / "spy.log").exists()
    assert not [path for path in (first.outside / "home").rglob("*") if "ultralytics" in path.name.lower()]
    assert snapshot(first.folder / "data") == first.data


def test_results_hold_no_pickle_and_no_local_path(first):
    for path, (content, _) in snapshot(first.folder / "results").items():
        assert path.suffix in (".json", ".csv", ".log", ".safetensors", ".jpg", ""), path
        assert os.fsencode(first.folder.parent) not in content, path


def test_the_best_epoch_on_validation_is_kept(first):
    results = first.folder / "results/study"
    for row in load_study(results).rows:
        run, truth = load_run(results / row.runs[0]), COCO(results / "truth/val.json")
        evaluation = COCOeval(truth, truth.loadRes(str(results / row.predictions["val"])), "bbox")
        evaluation.evaluate(), evaluation.accumulate(), evaluation.summarize()
        _, best = max((not epoch.blew_up, epoch.map50_95) for epoch in run.history)
        assert run.history[run.best_epoch - 1].map50_95 == best == pytest.approx(evaluation.stats[0], abs=2e-3)


def test_a_moved_study_is_reused_and_reported(first, moved):
    runs = snapshot(moved / "results/study/runs")
    _, err = bench(moved, "run", "--suite", "study.yaml")
    assert "0 to train, 2 reused" in err
    assert snapshot(moved / "results/study/runs") == runs
    for gone in ("data", "reports"):
        shutil.rmtree(moved / gone)
    (moved / "study.yaml").unlink()
    bench(moved, "report", "--suite", "study")
    assert scores(moved) == scores(first.folder)
    rows = json.loads(bench(moved, "status", "--suite", "study", "--json")[0])["rows"]
    assert [(row["status"], row["epochs_done"]) for row in rows] == [("done", 25), ("done", 3)]


def test_adding_a_model_trains_only_that_one_and_keeps_the_rest(first, moved):
    _, err = bench(moved, "run", "--suite", "study.yaml", "--models", "yolo11n", "--epochs", "1")
    assert err.count(": started") == 1
    assert [row["model"] for row in scores(moved)] == ["yolov8n", "faster-rcnn-r18", "yolo11n"]
    assert [row["map50"] for row in scores(moved)[:2]] == [row["map50"] for row in scores(first.folder)]


def test_a_study_shared_without_its_labels_and_predictions_can_be_run_in_part(moved):
    results = moved / "results/study"
    shutil.rmtree(results / "truth")
    shutil.rmtree(next(results.glob("runs/faster-rcnn*/predictions")))
    for command in (api.report, api.cam, api.predictor):
        with pytest.raises(InputError, match=r"truth.\w+\.json is missing\. Restore it, or repeat `bench run`"):
            command(moved / "study.yaml", out=moved)
    _, err = bench(moved, "run", "--suite", "study.yaml", "--models", "yolov8n")
    assert "faster-rcnn-r18 seed 0 leaves the table" in err
    assert [row["model"] for row in scores(moved)] == ["yolov8n"]


def test_prediction_settings_and_test_sets_retrain_nothing(moved):
    write_yolo(moved / "more", first_seed=100)
    write_study(moved, MODELS, RECIPE.replace("}", ", nms_iou: 0.5}"), "extra_tests: {season: more}")
    assert set(actions(moved).values()) == {("predict", "")}
    weights = {path: path.stat().st_mtime_ns for path in moved.glob("results/study/runs/*/weights.safetensors")}
    bench(moved, "run", "--suite", "study.yaml", "--models", "yolov8n")
    assert len(weights) == 2
    assert all(path.stat().st_mtime_ns == written for path, written in weights.items())
    assert load_study(moved / "results/study").rows[0].predictions.keys() == {"val", "test", "season"}


def test_one_edited_digit_is_noticed(moved):
    label = moved / "data/train/labels/train1.txt"
    before = label.stat()
    label.write_text("1" + label.read_text()[1:])
    os.utime(label, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert set(actions(moved).values()) == {("train", "changed: labels")}


def test_a_changed_recipe_is_named_and_a_new_name_is_not_a_change(moved):
    assert actions(moved, batch=2)["yolov8n"] == ("train", "changed: batch 4 → 2")
    write_study(moved, MODELS.replace("{model: yolov8n", "{name: base, model: yolov8n"), RECIPE)
    assert actions(moved)["base"] == ("reuse", "")
