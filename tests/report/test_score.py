import json
import subprocess
import sys

import pytest

from bench import api
from bench.errors import InputError
from tests.metrics.cases import document, results


def box(index):
    return [40 + 110 * index, 30 + 70 * index, 50, 60]


@pytest.fixture
def score(tmp_path):
    def write(name, content):
        (tmp_path / name).write_text(json.dumps(content))
        return tmp_path / name

    def score(labels, found, **options):
        if "classes" in options:
            options["classes"] = write("data.yaml", {"names": options["classes"]})
        return api.score(write("truth.json", labels), {"m": write("p.json", found)}, **options).document

    return score


def three_classes(files=None, category_ids=(1, 2, 3)):
    """Twelve images with an object each, and the truth as predictions."""
    labels = document([(i + 1, category_ids[i % 3], box(i)) for i in range(12)], images=12, classes=3)
    for category, key in zip(labels["categories"], category_ids, strict=True):
        category["id"] = key
    for image, name in zip(labels["images"], files or [], strict=False):
        image["file_name"] = name
    return labels, results([(i + 1, category_ids[i % 3], box(i), 0.9) for i in range(12)])


def as_ultralytics(labels, with_names):
    found = []
    for i, image in enumerate(labels["images"]):
        name = image["file_name"].split("/")[-1]
        stem = name.removesuffix(".jpg")
        entry = {
            "image_id": int(stem) if stem.isnumeric() else stem,
            "category_id": i % 3 + 1,
            "bbox": box(i),
            "score": 0.9,
        }
        found.append(entry | {"file_name": name} if with_names else entry)
    return found


def test_odd_ids_and_look_alike_file_names(score):
    labels, found = three_classes(["001.jpg", "1.jpg", "a.jpg"], (0, 3, 7))
    for number, annotation in enumerate(labels["annotations"]):
        annotation["id"] = number
    model = score(labels, found)["models"]["m"]
    assert [model[key] for key in ("map50", "map50_95", "precision", "recall", "f1", "threshold")] == [1] * 5 + [0.25]
    assert 0.6 < model["map50_ci"][0] < 0.8
    assert model["map50_ci"][1] == 1
    names = ["class 1", "class 2", "class 3"]
    assert score(labels, as_ultralytics(labels, True), classes=names)["models"]["m"]["map50"] == 1
    with pytest.raises(InputError, match="--classes"):
        score(labels, as_ultralytics(labels, True))
    with pytest.raises(InputError, match="image_id 1 fits the file names of several images"):
        score(labels, as_ultralytics(labels, False), classes=names)


@pytest.mark.parametrize("with_names", [True, False])
@pytest.mark.parametrize("files", [None, [f"test/{12 - i}.jpg" for i in range(12)], [f"{i:04}.jpg" for i in range(12)]])
def test_ultralytics_names_images_by_their_files(score, files, with_names):
    labels, _ = three_classes(files)
    assert score(labels, as_ultralytics(labels, with_names))["models"]["m"]["map50_95"] == 1


@pytest.mark.parametrize("category_ids", [(1, 2, 3), (0, 1, 2)])
def test_classes_apply_by_the_boxes_where_images_are_named_after_their_ids(score, category_ids):
    labels, plain = three_classes([f"{i + 1:06}.jpg" for i in range(12)], category_ids)
    swapped = [r | {"category_id": [1, 3, 2][r["category_id"] - 1]} for r in as_ultralytics(labels, False)]
    for found in (swapped, plain):
        assert score(labels, found, classes=["class 1", "class 3", "class 2"])["models"]["m"]["map50"] == 1


def test_a_file_name_may_be_another_machines_path(score):
    labels, _ = three_classes()
    found = [r | {"file_name": "D:\\rice\\" + r["file_name"]} for r in as_ultralytics(labels, True)]
    assert score(labels, found)["models"]["m"]["map50"] == 1


def test_a_weak_model_whose_few_hits_are_luck_is_scored(score):
    labels, found = three_classes()
    lucky = [r | {"image_id": r["image_id"] + 1} for r in found[:3]]
    assert score(labels, lucky)["models"]["m"]["map50"] == 0


@pytest.mark.parametrize("images", [[1] * 12, range(1, 13)], ids=["piled on one image", "the same in every image"])
def test_a_weak_model_whose_boxes_would_hit_as_corners_by_chance_is_scored(score, images):
    labels = document([(i, 1, [400, 400, 300, 300] if i % 3 == 1 else box(i)) for i in range(1, 13)], images=12)
    found = results([(i, 1, [400, 400, 700, 700], 0.1) for i in images])
    assert score(labels, found)["models"]["m"]["map50"] == 0


def test_boxes_at_another_scale_are_noted_despite_a_chance_hit(score):
    labels = document([(i, 1, box(2)) for i in range(1, 41)], images=40)
    found = results([(i, 1, [value * (1 if i == 1 else 2) for value in box(2)], 0.9) for i in range(1, 41)])
    assert "at their full size" in score(labels, found)["notes"][0]


def test_copies_are_neither_seeds_nor_a_validation_set(tmp_path):
    labels, found = three_classes()
    test, val, first, second = (tmp_path / f"{name}.json" for name in "tvab")
    for path, content in ((test, labels), (val, labels), (first, found), (second, found)):
        path.write_text(json.dumps(content))
    with pytest.raises(InputError, match="Two seeds of m"):
        api.score(test, {"m": [first, second]})
    with pytest.raises(InputError, match="nothing may be tuned"):
        api.score(test, {"m": first}, val_truth=val, val={"m": second})


def test_an_id_may_be_text_in_one_file_and_a_number_in_the_other(score):
    labels, found = three_classes()
    assert score(labels, [r | {"image_id": str(r["image_id"])} for r in found])["models"]["m"]["map50"] == 1
    for item, key in [(image, "id") for image in labels["images"]] + [(a, "image_id") for a in labels["annotations"]]:
        item[key] = str(item[key])
    assert score(labels, found)["models"]["m"]["map50"] == 1


def test_a_file_that_leaves_out_weak_boxes_or_many_images_is_noted(score):
    labels = document([(i, 1, box(1)) for i in range(1, 201)], images=200)
    found = results([(i, 1, box(1), i / 200) for i in range(1, 201)])
    assert score(labels, found)["notes"] == []
    weak, bare = score(labels, found[99:])["notes"]
    assert weak.startswith("Check the file of m: it has no box below confidence 0.50.")
    assert "no box in 99 of the 200 images" in bare


def test_ids_stay_ids_when_file_names_are_numbers_too(score):
    assert score(*three_classes([f"{12 - i}.jpg" for i in range(12)]))["models"]["m"]["map50_95"] == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: {"image_id": r["image_id"] + 100}, "box 1 has the image_id 101"),
        (lambda r: {"image_id": max(1, r["image_id"] - 1)}, "off by one"),
        (lambda r: {"category_id": r["category_id"] - 1}, "category_id 0"),
        (lambda r: {"category_id": r["category_id"] % 3 + 1}, "numbered differently"),
        (lambda r: {"bbox": [value / 2000 for value in r["bbox"]]}, "shares of the image"),
        (lambda r: {"bbox": [*r["bbox"][:2], r["bbox"][0] + 50, r["bbox"][1] + 60]}, "two corners in pixels"),
        (lambda r: {"bbox": [r["bbox"][0] + 25, r["bbox"][1] + 30, 50, 60]}, "centre, width, height in pixels"),
        (lambda r: {"score": 90}, r"\$\[0\].score"),
        (lambda r: {"score": float("nan")}, "malformed"),
    ],
)
def test_a_file_that_would_be_misread_is_an_error_and_never_a_zero(score, change, message):
    labels, found = three_classes()
    with pytest.raises(InputError, match=message):
        score(labels, [result | change(result) for result in found])


@pytest.mark.parametrize("found", [[], results([(1, 1, [1900, 1900, 9, 9], 0.9)])])
def test_a_model_that_finds_nothing_scores_zero_with_a_note(score, found):
    scored = score(three_classes()[0], found)
    assert scored["models"]["m"]["map50"] == 0
    assert "lies on an object" in scored["notes"][0]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["p.json"], {}, "Give each file a name"),
        (["a=p.json", "a=q.json"], {}, "named twice"),
        (["a@0=p.json", "a@1=p.json"], {}, "Two seeds"),
        (["a=p.json"], {"threshold": 25}, "from 0 to 1"),
        (["a=p.json"], {"val": ["a=v.json"]}, "--val-truth"),
        (["a=p.json"], {}, "absent.json: No such file"),
    ],
)
def test_mistaken_arguments(arguments, options, message):
    with pytest.raises(InputError, match=message):
        api.score("absent.json", arguments, **options)


@pytest.mark.usefixtures("no_figures")
def test_a_studys_files_give_the_studys_numbers(full, tmp_path):
    folder, _, report = full
    rows = report.scores[:3] + report.scores[6:9]
    files = [f"{row['adapter']}@{row['seed']}={folder / row['predictions']}" for row in rows]
    scored = api.score(
        folder / "truth/test.json",
        files,
        val_truth=folder / "truth/val.json",
        val={
            name: [folder / row["predictions"].replace("test", "val") for row in rows if row["adapter"] == name]
            for name in ("ultralytics", "mmdet")
        },
        images=folder / "thumbnails",
        out=tmp_path,
    )
    for key in ("map50", "map50_95", "precision", "recall", "f1", "threshold", "rmse"):
        assert [row[key] for row in scored.report.scores] == [row[key] for row in rows]
    assert scored.report.table.rows[1][-2] == report.table.rows[2][-2]
    assert scored.document["comparisons"][0]["significant"]
    assert scored.report.index == tmp_path / "reports/score/index.html"


def test_the_command_prints_one_json_document_and_loads_no_framework(full, tmp_path):
    files = [f"lr={name}={full[0] / full[2].scores[index]['predictions']}" for name, index in (("1", 0), ("2", 6))]
    script = (
        "import sys, bench.cli\ntry: bench.cli.main()\nfinally: assert not {'torch', 'matplotlib'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", script, "score", "--truth", full[0] / "truth/test.json", *files]
    done = subprocess.run([*command, "--threshold", "0.4", "--json"], capture_output=True, check=True, cwd=tmp_path)
    printed = json.loads(done.stdout)
    (comparison,) = printed["comparisons"]
    assert printed["models"]["lr=1"]["threshold"] == 0.4
    assert (comparison["model"], comparison["baseline"], comparison["significant"]) == ("lr=2", "lr=1", False)
    assert 0 < comparison["ci"][0] < comparison["difference"] < comparison["ci"][1]
    assert list(tmp_path.iterdir()) == []


def test_every_path_may_start_with_a_tilde(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    labels, found = three_classes()
    for name, content in {
        "t.json": labels,
        "p.json": found,
        "d.yaml": {"names": ["class 1", "class 2", "class 3"]},
    }.items():
        (tmp_path / name).write_text(json.dumps(content))
    scored = api.score("~/t.json", {"m": "~/p.json"}, classes="~/d.yaml", out="~/out")
    assert scored.report.index == tmp_path / "out/reports/score/index.html"
