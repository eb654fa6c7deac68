import json
import shutil

import pytest
from PIL import Image, ImageOps
from pycocotools.coco import COCO
from typer.testing import CliRunner

from bench import api
from bench.cli import app
from bench.errors import InputError
from bench.suite.load import load_suite
from tests.data.support import CLASSES, load, put, read, sample, snapshot, texture, write_coco, write_yolo


def bench(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture
def leaky(tmp_path):
    root = write_yolo(tmp_path / "rice data")
    put(root / "train/images/p0.jpg", ImageOps.flip(texture(9)))
    return root


def test_check_reports_counts_twins_and_tiny_boxes(leaky):
    put(leaky / "train/labels/p1.txt", "1 0.5 0.5 0.055 0.5")
    found = json.loads(bench("data", "check", leaky, "--json", "--imgsz", 64).stdout)
    assert (found["images"], found["boxes"], found["problems"]) == (10, 19, [])
    assert found["classes"] == dict(zip(CLASSES, (13, 3, 3), strict=True))
    assert (found["splits"]["train"], found["used"]["train"]) == ({"images": 6, "boxes": 11}, {"images": 5, "boxes": 9})
    assert (found["twins"], found["leaks"]) == ([["test/images/p9.jpg", "train/images/p0.jpg"]], {"val": 0, "test": 1})
    assert found["tiny_boxes"]["count"] == 1
    assert json.loads(bench("data", "check", leaky, "--json").stdout)["tiny_boxes"]["count"] == 0


def test_check_prints_its_report_before_it_stops_on_a_fault(leaky):
    put(leaky / "val/labels/p6.txt", "7 0.5 0.5 0.1 0.1")
    result = bench("data", "check", leaky, "--json")
    assert isinstance(result.exception, InputError)
    (problem,) = json.loads(result.stdout)["problems"]
    assert (problem["file"], problem["place"], problem["fatal"]) == ("val/labels/p6.txt", "line 1", True)
    assert bench("data", "check", leaky, "--exclude", "p6.jpg").exit_code == 0


def test_names_stay_text_on_the_page_and_in_the_terminal(leaky, tmp_path):
    put(leaky / "data.yaml", "train: train\nval: val\ntest: test\nnames: ['<script>x</script>', '[bold]b', '$c^$']")
    assert "[bold]b" in bench("data", "check", leaky, "--html", tmp_path / "page.html").stdout
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert page.count("<img") == 1 + 10 + 2


def test_export_is_what_a_run_would_use_even_inside_the_dataset(leaky):
    for _ in range(2):
        assert bench("data", "export", leaky, "--out", leaky / "coco").exit_code == 0
    for split, photos in vars(load(leaky).folds[0]).items():
        coco = COCO(leaky / "coco" / f"{split}.json")
        assert [leaky / image["file_name"] for image in coco.dataset["images"]] == [photo.path for photo in photos]
        assert min(coco.anns) == 1
        for box in coco.anns.values():
            x, y, width, height = box["bbox"]
            found = (coco.cats[box["category_id"]]["name"], *(round(v, 6) for v in (x, y, x + width, y + height)))
            assert found in sample()[split, photos[box["image_id"] - 1].path.stem]


def test_export_replaces_none_of_the_users_labels(tmp_path):
    root = write_coco(tmp_path / "data")
    put(tmp_path / "train.json", "mine")
    for folder in (tmp_path, root, tmp_path / "lists"):
        put(folder / "split.json", '{"train": ["p0"]}')
    before = snapshot(tmp_path)
    for out in (tmp_path, root, root / "train"):
        assert "Name a new folder" in str(bench("data", "export", root, "--out", out).exception)
    with pytest.raises(InputError, match=r"split\.json"):
        api.export_data(root, out=tmp_path / "lists")
    assert snapshot(tmp_path) == before


def test_a_second_export_leaves_no_file_of_the_first_split_and_names_every_image(leaky, tmp_path):
    write_coco(tmp_path / "more", sample(start=10))
    write_coco(tmp_path / "later", sample([("test", 2)], start=20))
    keys = "dataset: [rice data, more]\nmodels: [yolov8n]\nsplit: {folds: 2}\nextra_tests: {autumn: later}"
    suite, out = put(tmp_path / "s.yaml", keys), tmp_path / "out"
    api.export_data(leaky, out=out)
    assert api.export_data(suite=suite, out=out).sizes.endswith("10 test, 2 autumn images in the first of 2 folds")
    files = sorted(set(out.rglob("*.json")) - {out / "split.json"})
    assert [path.parent.name for path in files] == ["out"] + ["fold-1"] * 3 + ["fold-2"] * 3
    assert all((out / image["file_name"]).is_file() for path in files for image in COCO(path).dataset["images"])


def test_a_place_that_cannot_be_written_is_bad_input(leaky):
    with pytest.raises(InputError, match="Cannot write"):
        api.init(leaky, out=leaky / "data.yaml/suites")


def test_export_of_a_suite_brings_its_augmented_copies(leaky, tmp_path):
    suite = put(tmp_path / "s.yaml", "dataset: rice data\nmodels: [yolov8n]\noffline_augment: {copies: 1}")
    assert bench("data", "export", "--suite", suite, "--out", tmp_path / "out").exit_code == 0
    images = COCO(tmp_path / "out/train.json").dataset["images"]
    assert len(images) == 10
    assert all(Image.open(leaky / image["file_name"]).width == image["width"] for image in images)


def test_init_writes_a_suite_that_finds_its_data_and_is_never_overwritten(leaky, tmp_path, monkeypatch):
    monkeypatch.chdir(leaky)
    assert bench("init", ".", "--out", "../suites/mine.yaml").exit_code == bench("init", ".").exit_code == 0
    assert "is not replaced" in str(bench("init", ".").exception)
    moved = shutil.copytree(tmp_path, tmp_path.with_name(tmp_path.name + "-moved"))
    file = load_suite(moved / "suites/mine.yaml")
    assert len(file.suite.models) == 3
    assert read(file.base / file.suite.dataset) == sample()


def test_the_demo_is_synthetic_by_path_too(tmp_path):
    assert bench("data", "get", "demo", "--out", tmp_path).exit_code == 0
    assert load(tmp_path, split={"twins": "identical"}).synthetic


def test_check_counts_a_pattern_that_crosses_the_split_as_a_run_does(tmp_path):
    write_yolo(tmp_path / "data", sample((("train", 16), ("val", 2), ("test", 2))))
    suite = put(tmp_path / "s.yaml", r"{dataset: data, models: [yolov8n], groups: '/p1?(9)\.'}")
    found = api.check_data(suite=suite, quiet=True)
    assert found.leaks() == {"val": 0, "test": 1}
    assert "1 of 2 test images had a twin in train" in " ".join(found.used.notes)
