"""One study of a user's own model, from its suite's heatmaps to a moved results folder."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from bench import api
from bench.cam import compute
from bench.errors import InputError
from bench.suite.load import load_suite
from tests.runs.support import bench, snapshot, write_study
from tests.toys import draw

PLUGIN = """
from torch import nn

class Mine(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.mix = nn.Conv2d(channels, channels, 1)

    def forward(self, x):
        return x + self.mix(x)
"""
MODELS = "[{name: ours, model: yolov8n, insert: {4: [1, Mine, []]}}, yolo11n]"
CAM = """plugins: mine.py
cam:
  - {title: Mine, columns: [ours:Mine, yolo11n:neck, {ours: neck}], method: [EigenCAM, Grad-CAM], images: 2}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "mine.py").write_text(PLUGIN)
    api.run(write_study(folder, MODELS, more=CAM), models=["ours"], out=folder, quiet=True)
    return folder


@pytest.fixture
def copy(folder, tmp_path):
    return Path(shutil.copytree(folder, tmp_path / "copy"))


@pytest.fixture
def no_worker(monkeypatch):
    monkeypatch.setattr("bench.runs.executor.Worker", lambda *_: pytest.fail("a worker was started"))


def pictures(folder):
    return json.loads((folder / "reports/study/sections/heatmaps.json").read_bytes())["pictures"]


def test_a_suites_figure_is_in_the_report_without_its_untrained_column(folder):
    [picture] = pictures(folder)
    assert picture["caption"].startswith("EigenCAM and Grad-CAM. ")
    assert "for want of a finished run: yolo11n" in picture["caption"]
    assert picture["file"] in (folder / "reports/study/index.html").read_text(encoding="utf-8")
    assert "| ours | Mine, EigenCAM, no target | 3 | 3 |" in (
        folder / "reports/study/tables/heatmaps-1-mine.md"
    ).read_text(encoding="utf-8")


@pytest.mark.parametrize("kind", ["tex", "md"])
def test_the_table_of_measures_is_among_all_tables(folder, kind):
    alone, every = (folder / f"reports/study/tables/{name}.{kind}" for name in ("heatmaps-1-mine", "all"))
    [row] = [line for line in alone.read_text(encoding="utf-8").splitlines() if "Mine, EigenCAM" in line]
    assert row in every.read_text(encoding="utf-8")


def test_a_mistyped_layer_is_refused_before_training(tmp_path):
    suite = write_study(tmp_path, "[yolov8n]", more="cam: {columns: [yolov8n:neck, yolov8n:SPFF]}")
    with pytest.raises(
        InputError, match=r"model yolov8n: under `cam`: There is no layer 'SPFF'. Did you mean 'SPPF'"
    ) as raised:
        api.run(suite, out=tmp_path, quiet=True)
    assert "C2f ×8, SPPF" in str(raised.value)
    assert "--list" not in str(raised.value)  # which needs a trained model
    assert not list(tmp_path.glob("results/*/runs/*"))


def test_a_second_run_makes_nothing_again(folder, no_worker):
    before = snapshot(folder / "reports") | snapshot(folder / "results/study/heatmaps")
    api.run(folder / "study.yaml", models=["ours"], out=folder, quiet=True)
    after = snapshot(folder / "reports") | snapshot(folder / "results/study/heatmaps")
    assert [path for path in before if before[path] != after[path] and path.name != ".lock"] == []


def test_the_report_redraws_from_stored_maps_and_names_the_method(copy, no_worker, monkeypatch, capsys):
    monkeypatch.setattr("bench.runs.restate.write_report", lambda *_: None)
    next(copy.glob("results/study/runs/*/weights.safetensors")).unlink()
    api.report(
        write_study(copy, MODELS, more="cam: {columns: [ours:Mine, ours:SPPF], method: eigencam, images: 2}"), out=copy
    )
    [picture] = pictures(copy)
    assert "EigenCAM" in picture["caption"] and "Grad-CAM" not in picture["caption"]
    assert "not made: ours:SPPF" in picture["caption"]
    assert "need `bench run` first" in capsys.readouterr().err
    assert not (copy / "reports/study/figures/heatmaps-1-mine.png").exists()
    api.report(write_study(copy, MODELS), out=copy)
    assert pictures(copy) == []


def test_a_failed_heatmap_keeps_the_table(folder, copy, monkeypatch, capsys):
    monkeypatch.setattr("bench.runs.pipeline.write_report", lambda *_: "the report")
    assert (
        api.run(write_study(copy, MODELS, more=CAM.replace(":Mine", ":Mime")), models=["ours"], out=copy)
        == "the report"
    )
    assert "ours: There is no layer 'Mime'. Did you mean 'Mine'" in capsys.readouterr().err


def test_own_photos_on_a_moved_results_folder(folder, tmp_path):
    shutil.copytree(folder / "results", tmp_path / "results")
    before = snapshot(tmp_path / "results")
    (tmp_path / "稻 photos").mkdir()
    upright, turned = Image.fromarray(draw(7)[0]), Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    upright.save(tmp_path / "稻 photos/a $x$.png")
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "稻 photos/b.png", exif=turned)
    asked = ["--suite", "study", "--model", "ours", "--layer", "Mine", "--method", "features", "--arrays", "--json"]
    made = json.loads(bench(tmp_path, "cam", *asked, "稻 photos")[0])
    [column] = made["columns"]
    first, second = (np.load(each["array"])["map"] for each in column["maps"])
    assert first.shape == (160, 240) and np.ptp(first) > 0
    np.testing.assert_allclose(first, second, rtol=1e-4)
    assert (column["paths"], column["measure"], column["target"]) == (["model.5"], None, None)
    assert Path(made["figures"][0]).with_suffix(".pdf").is_file()
    assert snapshot(tmp_path / "results") == before


def test_the_only_models_layers_are_listed(folder):
    lines = [line.split() for line in bench(folder, "cam", "--suite", "study", "--list")[0].splitlines()]
    assert ["model.5", "Mine", "backbone", "64", "8", "map"] in lines


def test_without_the_dataset_thumbnails_are_shown_and_nothing_is_measured(copy, monkeypatch):
    shutil.rmtree(copy / "data")
    with pytest.raises(InputError, match="--measure needs the test photos"):
        api.cam(copy / "study.yaml", out=copy, measure=True)
    given = []

    def note(orders, paths, *_):
        given.extend(path.parent.name for path in paths.values())
        return orders[0], f"measuring {len(orders[0].measured)}"

    monkeypatch.setattr(compute, "_call", note)
    with pytest.raises(InputError, match="measuring 0"):
        api.cam(copy / "study.yaml", out=copy, count=2)
    assert given == ["thumbnails"] * 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"models": ["our"]}, "Did you mean 'ours'"),
        ({"seed": 3}, "ours has no seed 3"),
        ({"methods": ["gardcam"]}, "Did you mean 'gradcam'"),
        ({"targets": ["class:Red"]}, "Did you mean 'red'"),
        ({"targets": ["detection:0"]}, "is none of all"),
        ({"targets": ["at:3,4"]}, "your own photo"),
        ({"targets": ["detection"], "methods": ["eigencam"]}, "uses no gradient"),
        ({"images": ["absent.jpg"]}, "There is no photo or folder"),
        ({"confidence": 50}, "at most 1"),
    ],
)
def test_mistakes_are_named_before_any_work(folder, no_worker, flags, message):
    with pytest.raises(InputError, match=message):
        api.cam(folder / "study.yaml", out=folder, **flags)


@pytest.mark.parametrize(
    ("cam", "message"),
    [
        ("{columns: [yolo8n:neck]}", r"cam\[0\].columns.*'yolov8n'"),
        ("{columns: yolov8n, method: cam}", r"cam\[0\].method"),
    ],
)
def test_a_suites_mistakes_are_named(tmp_path, cam, message):
    (tmp_path / "s.yaml").write_text(f"dataset: demo\nmodels: [yolov8n]\ncam: {cam}\n")
    with pytest.raises(InputError, match=message):
        load_suite(tmp_path / "s.yaml")
