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
    (tmp_path / "net.py").write_text("_base_ = 'bench::faster-rcnn-r18.py'")
    assert len(rows(tmp_path, "attention: {block: CBAM, at: neck}", plugins="mine.py")) == 2
    assert len(rows(tmp_path, "attention: {block: cbam, at: neck}")) == 2
    assert len(resolve(tmp_path, "dataset: demo\nmodels: [net.py]")) == 1


def test_the_built_in_spelling_is_refused_unless_another_row_uses_the_file(tmp_path):
    built_in, own = "attention: {block: cbam, at: neck}", "attention: {block: CBAM, at: neck}"
    with pytest.raises(InputError, match=r"row0: cbam is the built-in one, .* Write CBAM for yours"):
        rows(tmp_path, built_in, plugins="mine.py")
    assert [len(row.definition.plugins) for row in rows(tmp_path, built_in, own, plugins="mine.py")] == [0, 0, 1]
    assert len(rows(tmp_path, built_in, own, plugins="mine.py", models=["row0"])) == 1
