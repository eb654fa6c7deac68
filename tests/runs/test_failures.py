"""Jobs that fail, and runs that are stopped."""

import errno
import shutil
import signal
import sys
from types import SimpleNamespace

import psutil
import pytest

from bench import api
from bench.errors import InputError
from bench.runs.train import run_job
from bench.suite.plan import make_plan
from bench.suite.request import Request
from tests.runs.support import bench, finish, is_alive, scores, start, wait_until, write_study

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and /dev/full")

FAULTY = """
import os, time
from pathlib import Path
import torch

class Faulty(torch.nn.Module):
    def __init__(self, fault):
        super().__init__()
        self.fault, self.steps = fault, 0

    def forward(self, x):
        if self.fault == "slow-scoring" and Path("hold").exists() and any(Path().glob("results/*/runs/*/run.json")):
            Path("reached").touch()
            time.sleep(600)
        if not (self.training and torch.is_grad_enabled()):
            return x
        self.steps += 1
        if self.fault == "crash":
            os.abort()
        if self.fault == "memory":
            torch.empty(2**60, dtype=torch.uint8)
        if self.fault == "disk":
            Path("/dev/full").write_bytes(b"checkpoint")
        if self.fault == "slow" and self.steps == 3 and Path("hold").exists():
            Path("reached").touch()
            time.sleep(600)
        return x * float("nan") if self.fault == "nan" else x
"""


def faulty_study(folder, *faults, others=(), epochs=1):
    (folder / "faulty.py").write_text(FAULTY)
    block = "attention: {block: Faulty, at: backbone, args: {fault: %s}}"
    models = [f"{{name: {fault}, model: yolov8n, {block % fault}}}" for fault in faults]
    recipe = f"{{epochs: {epochs}, imgsz: 64, batch: 4}}"
    return write_study(folder, f"[{', '.join([*models, *others])}]", recipe, "plugins: [faulty.py]")


def stop_when_held(folder, how):
    (folder / "hold").touch()
    command = start(folder, "run", "--suite", "study.yaml")
    wait_until(lambda: (folder / "reached").exists() or command.poll() is not None)
    workers = psutil.Process(command.pid).children(recursive=True)
    assert workers
    assert api.status("study", out=folder).running
    command.send_signal(how)
    _, err = finish(command, 130 if how == signal.SIGINT else -how)
    wait_until(lambda: not any(map(is_alive, workers)), seconds=30)
    (folder / "hold").unlink()
    return err


def test_each_failure_is_a_row_with_its_cause(tmp_path):
    suite = faulty_study(tmp_path, "crash", "nan", "memory", "disk", others=["yolov8n"])
    out, _ = bench(tmp_path, "run", "--suite", "study.yaml", status=1)
    rows = {row["model"]: row for row in scores(tmp_path)}
    causes = {"crash": "crashed", "nan": "diverged", "memory": "out of memory", "disk": "disk is full"}
    for name, cause in causes.items():
        assert (rows[name]["status"], rows[name]["map50"]) == ("failed", "")
        assert cause in rows[name]["cause"]
        assert cause in out
    assert rows["yolov8n"]["status"] == "done"
    assert [job.model for job in api.plan(suite, out=tmp_path).jobs if job.action == "train"] == list(causes)


def test_a_killed_run_leaves_no_worker_and_resumes(tmp_path):
    suite = faulty_study(tmp_path, "slow", epochs=4)
    stop_when_held(tmp_path, signal.SIGKILL)
    [row] = api.status("study", out=tmp_path).rows
    assert (row.status, row.epochs_done) == ("interrupted", 1)

    label = tmp_path / "data/train/labels/train1.txt"
    original = label.read_text()
    label.write_text("1" + original[1:])
    assert [job.action for job in api.plan(suite, out=tmp_path).jobs] == ["train"]
    label.write_text(original)

    _, err = bench(tmp_path, "run", "--suite", "study.yaml")
    assert "resumes after epoch 1" in err
    [row] = api.status("study", out=tmp_path).rows
    assert (row.status, row.epochs_done) == ("done", 4)


def test_ctrl_c_between_training_and_scoring_loses_nothing(tmp_path):
    faulty_study(tmp_path, "slow-scoring")
    assert "same command resumes" in stop_when_held(tmp_path, signal.SIGINT)
    [weights] = tmp_path.glob("results/study/runs/*/weights.safetensors")
    trained_at = weights.stat().st_mtime_ns
    bench(tmp_path, "run", "--suite", "study.yaml")
    assert weights.stat().st_mtime_ns == trained_at
    assert scores(tmp_path)[0]["status"] == "done"


def test_a_record_without_its_weights_does_not_vouch_for_half_written_ones(tmp_path, monkeypatch):
    suite = write_study(tmp_path, "[yolov8n]", "{epochs: 1, imgsz: 64, batch: 4}")
    api.run(suite, out=tmp_path, quiet=True)
    [job] = make_plan(Request(suite, out=tmp_path)).jobs
    job.folder.weights.unlink()

    def copy_until_the_disk_is_full(source, target):
        target.write_bytes(source.read_bytes()[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copyfile", copy_until_the_disk_is_full)
    with pytest.raises(OSError, match="No space"):
        run_job(print, job, None, "cpu", 0)
    assert [job.action for job in api.plan(suite, out=tmp_path).jobs] == ["resume"]


def test_a_model_that_cannot_be_built_stops_the_run_before_any_job(tmp_path):
    write_study(tmp_path, "[yolov8n, yolov8n-p6]")
    _, err = bench(tmp_path, "run", "--suite", "study.yaml", status=2)
    assert "yolov8n-p6: `imgsz` must be a multiple of 64" in err
    assert not (tmp_path / "results/study/runs").exists()


def test_an_absent_gpu_stops_the_run_before_any_job(tmp_path):
    with pytest.raises(InputError, match="--device 99: torch finds"):
        api.run(write_study(tmp_path), out=tmp_path, device="99", quiet=True)


def test_too_little_disk_stops_the_run_before_any_job(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _path: SimpleNamespace(free=5_000_000))
    with pytest.raises(InputError, match="which has 5 MB free"):
        api.run(write_study(tmp_path), out=tmp_path, quiet=True)
    assert not (tmp_path / "results/study/runs").exists()
