import json
import shlex
import subprocess
import sys
import tomllib
from importlib.metadata import PackageNotFoundError
from types import SimpleNamespace

import pytest

from bench import api
from bench.errors import InputError, explain_import_error, require_extra
from bench.suite.load import shipped_suites
from tests.docs.pages import ROOT
from tests.runs.support import bench, write_study


def test_models_gives_the_papers_count(tmp_path):
    model = json.loads(bench(tmp_path, "models", "ghost-ca-yolov8n", "--classes", "15", "--json")[0])
    assert model["params"] == sum(layer["params"] for layer in model["layers"]) == 2_989_313
    assert model["gflops"] == pytest.approx(7.94, rel=0.02)
    assert "faster-rcnn-r50" in bench(tmp_path, "models")[0]


def test_doctor_tries_both_adapters(tmp_path):
    assert json.loads(bench(tmp_path, "doctor", "--json")[0])["adapters"] == {"ultralytics": "ok", "mmdet": "ok"}


def test_a_missing_libgl_names_its_remedy(tmp_path):
    (tmp_path / "cv2.py").write_text("raise ImportError('libGL.so.1: cannot open shared object file')")
    _, err = bench(tmp_path, "run", "--suite", "demo", status=2, PYTHONPATH=str(tmp_path))
    assert "--force-reinstall --no-deps opencv-python-headless" in err
    assert "opencv" not in explain_import_error(ImportError("No module named 'einops'"))


@pytest.mark.parametrize(
    ("installed", "installer"),
    [(["pip"], [sys.executable, "-m", "pip", "install"]), ([], ["uv", "pip", "install", "--python", sys.executable])],
)
@pytest.mark.parametrize("extra", ["onnx", "ray", "serve"])
def test_a_missing_extra_names_a_command_that_needs_no_checkout(monkeypatch, extra, installed, installer):
    monkeypatch.setattr("bench.errors.find_spec", lambda name: name in installed)
    with pytest.raises(InputError) as raised:
        require_extra(extra, "absent")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert shlex.split(str(raised.value).splitlines()[-1]) == [*installer, *project["optional-dependencies"][extra]]


@pytest.mark.parametrize(("extra", "minor", "is_said"), [("onnx", 15, True), ("onnx", 14, False), ("serve", 15, False)])
def test_a_missing_extra_says_when_it_needs_an_older_python(monkeypatch, extra, minor, is_said):
    monkeypatch.setattr("bench.errors.sys", SimpleNamespace(version_info=(3, minor), executable="python"))
    with pytest.raises(InputError) as raised:
        require_extra(extra, "absent")
    assert ("newer than 3.14" in str(raised.value)) == is_said


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--suite", "ricepest15"], "--data"),
        (["run", "--suite", "demo", "--seeds", "a"], "--seeds takes whole numbers"),
        (["run", "--suite", "demo", "--epochs", "0"], "epochs"),
        (["run", "--suite", "demo", "--data", "nowhere", "--dry-run"], "nowhere"),
        (["status", "--suite", "demo"], "holds no results"),
        (["models", "yolo8n"], "Did you mean"),
    ],
)
def test_bad_input_exits_2_with_a_message(tmp_path, arguments, message):
    assert message in bench(tmp_path, *arguments, status=2)[1]
    assert not list(tmp_path.glob("results/*"))


@pytest.mark.parametrize(
    ("stored", "advice"), [("demo-quick", "add --quick"), ("demo", "leave out --quick"), ("demo2", "mean 'demo2'")]
)
def test_a_study_that_is_not_there_points_to_one_that_is(tmp_path, stored, advice):
    (tmp_path / "results" / stored).mkdir(parents=True)
    (tmp_path / "results" / stored / "study.json").touch()
    with pytest.raises(InputError, match=advice):
        api.status("demo", quick=stored == "demo", out=tmp_path)


def test_a_dry_run_names_own_code_and_where_weights_can_be_put(tmp_path):
    (tmp_path / "mine.py").write_text("class CBAM: ...")
    models = "[yolov8n, {name: ours, model: yolov8n, attention: {block: CBAM, at: neck}}]"
    write_study(tmp_path, models, "{init: coco}", "plugins: [mine.py]")
    out, _ = bench(tmp_path, "run", "--suite", "study.yaml", "--dry-run", BENCH_CACHE=str(tmp_path / "cache"))
    assert "Own code: mine.py, in ours." in out
    assert out.count(f"/yolov8n.pt; or save it as {tmp_path / 'cache' / 'weights' / 'yolov8n.pt'}") == 1


@pytest.mark.parametrize("suite", sorted(shipped_suites().keys() - {"demo"}))
def test_a_dry_run_names_every_models_weights_even_without_the_data(tmp_path, suite):
    preview = api.plan(suite, out=tmp_path)
    assert preview.missing
    assert all(job.init == "scratch" or job.init.endswith(")") for job in preview.jobs)
    assert len(preview.jobs) > 1
    assert not any(tmp_path.iterdir())


def test_planning_and_reporting_load_no_framework():
    code = (
        "import sys, bench.cli; assert 'numpy' not in sys.modules; from bench import api; api.plan('ricepest15');"
        "import bench.runs.pipeline, bench.runs.restate; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("error", [PackageNotFoundError("mmdet"), InputError("mmdet is not installed.")])
def test_doctor_reports_a_missing_framework_and_goes_on(monkeypatch, error):
    def fail(_choice):
        raise error

    monkeypatch.setattr("bench.runs.doctor.define", fail)
    found = api.doctor()
    assert "mmdet" in found.adapters["mmdet"]
    assert found.devices
    assert not found.healthy
