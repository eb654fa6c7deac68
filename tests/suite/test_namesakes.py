"""A built-in block never stands in for one that the user wrote."""

import pytest

from bench.errors import InputError
from tests.suite.test_suite_files import resolve

CODE = "class CBAM: ...\nclass Triplet: ...\nclass GhostConv: ...\ndef focal(): ...\ndef train(): ...\n"


def rows(folder, *options, plugins="[]", **flags):
    (folder / "mine.py").write_text(CODE, encoding="utf-8-sig")
    models = ", ".join(f"{{name: row{number}, model: yolov8n, {each}}}" for number, each in enumerate(options))
    return resolve(folder, f"dataset: demo\nplugins: {plugins}\nmodels: [ghost-yolov8n, {models}]", **flags)


@pytest.mark.parametrize(
    ("option", "name"),
    [
        ("attention: {block: CBAM, at: neck}", "CBAM"),
        ("attention: {block: Triplet, at: neck}", "Triplet"),
        ("replace: {1: GhostConv}", "GhostConv"),
        ("loss: {cls: focal}", "focal"),
    ],
)
def test_a_file_that_was_not_listed_is_named(tmp_path, option, name):
    with pytest.raises(InputError, match=f"^[^\n]*row0: {name} is defined in mine.py, which `plugins`[^\n]*$"):
        rows(tmp_path, option)
    stock, own = rows(tmp_path, option, plugins="mine.py")
    assert (len(stock.definition.plugins), len(own.definition.plugins)) == (0, 1)


def test_a_yaml_that_names_an_unlisted_block_is_refused(tmp_path):
    (tmp_path / "mine.py").write_text(CODE)
    (tmp_path / "net.yaml").write_text("base: yolov8\ninsert: {9: [1, CBAM, []]}")
    with pytest.raises(InputError, match=r"CBAM is defined in mine\.py"):
        resolve(tmp_path, "dataset: demo\nmodels: [net.yaml]")


def test_other_files_beside_the_suite_are_no_obstacle(tmp_path):
    (tmp_path / "old copy.py").write_text(CODE)
    (tmp_path / "script.py").write_bytes(b"\xff print 'no Python'\ndef backbone(): ...\n")
    (tmp_path / "folder.py").mkdir()
    (tmp_path / "deep.py").write_text("x = " + "+".join(["1"] * 600))
    (tmp_path / "net.py").write_text("_base_ = 'bench::faster-rcnn-r18.py'")
    assert len(rows(tmp_path, "attention: {block: CBAM, at: neck}", plugins="mine.py")) == 2
    assert len(rows(tmp_path, "attention: {block: cbam, at: neck}")) == 2
    assert len(resolve(tmp_path, "dataset: demo\nmodels: [net.py]")) == 1


def test_a_pasted_files_helpers_do_not_claim_the_stock_blocks_of_a_yaml(tmp_path):
    (tmp_path / "other.py").write_text("class Conv: ...\nclass Mine:\n    inner = Conv()\n")
    (tmp_path / "net.yaml").write_text("base: yolov8\nreplace: {1: Conv}")
    [row] = resolve(tmp_path, "dataset: demo\nmodels: [net.yaml]")
    assert not row.definition.plugins


@pytest.mark.parametrize(
    ("user", "plugins", "block"),
    [
        ("def test(): CBAM()", "[]", "CBAM"),
        ("def test(): CBAM()", "mine.py", "cbam"),
        ("class C: x = CBAM()", "mine.py", "cbam"),
    ],
)
def test_neither_a_use_in_its_own_file_nor_a_comment_hides_an_unused_block(tmp_path, user, plugins, block):
    (tmp_path / "mine.py").write_text(f"class CBAM: ...\n{user}")
    (tmp_path / "net.yaml").write_text(f"# with my CBAM\nbase: yolov8\nattention: {{block: {block}, at: neck}}")
    with pytest.raises(InputError, match=r"CBAM .*in mine\.py"):
        resolve(tmp_path, f"dataset: demo\nplugins: {plugins}\nmodels: [net.yaml]")


def test_a_value_that_is_no_json_is_still_a_named_mistake(tmp_path):
    with pytest.raises(InputError, match="gamma"):
        rows(tmp_path, "loss: {cls: {name: slide, gamma: 2020-01-01}}")


def test_an_unknown_mmdetection_part_blames_only_its_own_file(tmp_path):
    (tmp_path / "gate.py").write_text("class Gate: ...")
    (tmp_path / "script.py").write_text("def neck(): ...")
    (tmp_path / "net.py").write_text("_base_ = 'bench::faster-rcnn-r18.py'\nmodel = dict(neck=dict(type='Gate'))")
    with pytest.raises(InputError, match=r"net: Gate is defined in gate\.py[^:]*meant\.$") as raised:
        resolve(tmp_path, "dataset: demo\nmodels: [{name: net, model: net.py}]")
    assert "script.py" not in str(raised.value)


@pytest.mark.parametrize("models", [None, ["row0"]])
@pytest.mark.parametrize("spelling", ["cbam", "Cbam"])
def test_a_built_in_spelling_is_refused_unless_another_row_names_ones_own(tmp_path, spelling, models):
    built_in, own = (f"attention: {{block: {name}, at: neck}}" for name in (spelling, "CBAM"))
    with pytest.raises(InputError, match=rf"row0: {spelling} is not your CBAM .* Write CBAM for yours"):
        rows(tmp_path, built_in, "loss: {cls: focal}", plugins="mine.py", models=models)
    found = {row.name: row for row in rows(tmp_path, built_in, own, plugins="mine.py", models=models)}
    assert not found["row0"].definition.plugins
