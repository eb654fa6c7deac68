"""Users' blocks and losses."""

import sys

import pytest
import torch

from bench import plugins
from bench.errors import InputError
from bench.files import CONFIGS
from bench.runs.worker import describe_failure
from tests.yolo.support import ADAPTER, build, define, make_batch

EXAMPLE = CONFIGS.parent / "examples" / "own-model"
CODE = """
import torch
from torch import nn

class Conv(nn.Module):
    def __init__(self, c1, c2, n=1, note=None):
        super().__init__()
        self.given = c1, c2, n, note
        self.conv = nn.Conv2d(c1, c2, 1)

    def forward(self, x):
        return self.conv(x)

class Stack(nn.Module):
    def __init__(self, dimension=1):
        super().__init__()
        self.dimension = dimension

    def forward(self, maps):
        return torch.cat([*maps, maps[0]], self.dimension)

class Unnamed(nn.Conv2d):
    def __init__(self, width):
        super().__init__(width, width, 1)

class Pooled(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.norm = nn.BatchNorm2d(channels)

    def forward(self, x):
        return x * self.norm(x.mean((2, 3), keepdim=True)).sigmoid()

def averaged(predicted, target):
    return (predicted - target).abs().mean()

def detached(logits, targets):
    return logits.detach() * targets

class Misspelt(nn.Module):
    def forward(self, x):
        return self.spatial(x)
"""


@pytest.fixture
def names(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(CODE)
    monkeypatch.setattr(plugins, "_loaded", {})
    monkeypatch.setattr("sys.path", list(sys.path))
    files = [tmp_path / "mine.py", EXAMPLE / "my_ideas.py"]
    plugins.load(files)
    return [name for file in files for name in plugins.read_plugin(file).names]


@pytest.mark.parametrize(("scale", "given"), [("n", (32, 64, 2, None)), ("m", (96, 192, 4, None))])
def test_a_block_gets_scaled_widths_and_repeats(names, scale, given):
    detector = build("yolov8n", scale=scale, plugin_names=names, insert={2: [6, "Conv", [256, "None"]]})
    assert detector.module.model[3].given == given
    assert type(detector.module.model[4]).__module__.startswith("ultralytics")


def test_a_block_may_read_several_rows_and_give_any_width(names):
    detector = build("yolov8n", plugin_names=names, replace={11: [[-1, 6], 1, "Stack", []]})
    assert detector.module.model[12].cv1.conv.in_channels == 256 + 128 + 256


def test_a_plugins_namesake_leaves_the_baseline_alone(names):
    assert define("yolov8n", plugin_names=names) == define("yolov8n")
    assert ADAPTER.plugin_words(define("yolov8n", plugin_names=names)) == set()
    assert ADAPTER.plugin_words(define("yolov8n", plugin_names=names, replace={1: "Conv"})) == {"Conv"}


def test_one_image_trains_where_normalisation_sees_one_value(names):
    detector = build("yolov8n-p6", plugin_names=names, attention={"block": "Pooled", "at": "neck"})
    batch = make_batch(64, 64)
    loss = sum(detector.losses(type(batch)(batch.images[:1], batch.boxes[:1], batch.labels[:1])).values())
    assert loss.isfinite()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"attention": {"block": "Unnamed", "at": "neck"}}, "first parameter named `channels`"),
        ({"attention": {"block": "Misspelt", "at": "neck"}}, r"AttributeError in mine.py, line 42: .*'spatial'\.$"),
        ({"attention": {"block": "averaged", "at": "neck"}}, "subclass of torch.nn.Module"),
        ({"loss": {"box": "averaged"}}, "one value per box"),
        ({"loss": {"cls": "detached"}}, "no gradient"),
        ({"loss": {"box": {"name": "corner_loss", "betta": 1}}}, "corner_loss fails .* 'betta'"),
    ],
)
def test_a_mistake_shows_when_the_model_is_built(names, options, message):
    with pytest.raises(InputError, match=message):
        build("yolov8n", plugin_names=names, **options)


def test_a_mistake_at_import_has_its_line(names, tmp_path):
    (tmp_path / "forgetful.py").write_text("import torch\nclass Block(nn.Module): ...")
    with pytest.raises(NameError) as raised:
        plugins.load([tmp_path / "forgetful.py"])
    assert describe_failure(raised.value).startswith("NameError in forgetful.py, line 2: ")


def test_the_examples_loss_trains_its_blocks(names):
    options = {"plugin_names": names, "loss": {"box": "corner_loss"}}
    torch.manual_seed(0)
    detector = ADAPTER.build(ADAPTER.define(EXAMPLE / "yolov8n-spd.yaml", options), 3)
    detector.losses(make_batch(256, 256))["box"].backward()
    own = [detector.module.model[row] for row in (5, 7)]
    assert [type(block).__name__ for block in own] == ["SpaceToDepth"] * 2
    assert all(parameter.grad.abs().sum() > 0 for block in own for parameter in block.parameters())
