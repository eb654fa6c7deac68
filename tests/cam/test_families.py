"""Real networks, untrained. What needs a trained one is in test_trained.py."""

import numpy as np
import pytest
import torch

from bench.adapters.base import Limits
from bench.cam.explainer import NO_DEPENDENCE, Explainer
from bench.cam.layers import Layers
from bench.cam.options import Target, View, split_column
from bench.errors import InputError
from bench.runs.devices import use_device
from bench.size import Size
from bench.suite.load import load_suite
from bench.training.inference import detect, place
from tests.adapters.support import DEVICES, build
from tests.cam.support import decoded, fit_normalisation
from tests.toys import CLASSES, draw

SIZE, LIMITS = Size(128, 128), Limits(0, 0.7, 10)
IMAGE = decoded(draw(0)[0])


def lively(model):
    detector = build(model)
    fit_normalisation(detector)
    return detector


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("model", "inner"),
    [
        ("yolov10n", {"PSA": "map"}),
        ("rtdetr-r18", {"model.5.norm2": "tokens", "model.22.enc_output": "tokens"}),
        ("swint-yolov8n-p2", {"SwinTransformerBlock": "channels last"}),
        ("faster-rcnn-r18", {"backbone.layer2": "map"}),
        ("ssd-mobilenetv2", {"InvertedResidual": "map"}),
        pytest.param("efficientdet-d0", {"BiFPN": "map"}, marks=pytest.mark.slow),
        pytest.param("cascade-mask-rcnn-swin-t", {"SwinBlock": "tokens"}, marks=pytest.mark.slow),
    ],
)
def test_predict_then_explain_the_same_detections(model, inner, device):
    detector = lively(model)
    place(detector, use_device(device))
    with torch.inference_mode():
        [predicted] = detect(detector, [IMAGE], SIZE, LIMITS)
        explainer = Explainer(detector, CLASSES, SIZE, LIMITS)
        [maps] = explainer.explain([IMAGE], [View(layer) for layer in ("backbone", "neck", *inner)])
    for heatmap in maps:
        assert not heatmap.statement
        np.testing.assert_allclose(heatmap.detections.scores, predicted.scores, rtol=1e-3)
    layouts = {row["path"]: row["layout"] for row in explainer.layers.listing()}
    assert {name: layouts[explainer.layers.choose(name)[0]] for name in inner} == inner


def test_choosing_yolo_layers():
    explainer = Explainer(lively("yolov8n"), CLASSES, SIZE, LIMITS)
    choose = explainer.layers.choose
    assert choose("SPPF") == choose("sppf") == choose("9") == choose("model.9") == ["model.9"]
    assert choose("backbone") == ["model.4", "model.6", "model.9"]
    assert choose("neck") == choose("15 + 18+21") == ["model.15", "model.18", "model.21"]
    assert explainer.layers.describe(choose("C2f")) == "C2f ×8"
    inside = [row["path"] for row in explainer.layers.listing(["1"])]
    assert inside == ["model.1", "model.1.conv", "model.1.bn"]
    for name, message in (("SPF", "Did you mean 'SPPF'"), ("MCPF", "SPPF"), ("model.9.cv1.act", "many layers share")):
        with pytest.raises(InputError, match=message):
            choose(name)
    # A detection comes from the class branch of one level, and never from a box branch.
    views = [
        View(f"model.22.{branch}", target=Target("detection"))
        for branch in ("cv3.0.0", "cv3.1.0", "cv3.2.0", "cv2.0.0")
    ]
    unused = [heatmap.statement == NO_DEPENDENCE for heatmap in explainer.explain([IMAGE], views)[0]]
    assert sum(unused) == 3 and unused[-1]


def test_the_papers_figures_name_its_modules():
    found, layers = [], {}
    for figure in load_suite("ricepest12").suite.cam:
        for model, layer in (split_column(text, []) for text in figure.columns):
            if model not in layers:
                detector = build(model)
                detector.module.eval()
                layers[model] = Layers(detector)
            found.append(layers[model].describe(layers[model].choose(layer)))
    assert found == ["SPPF", "MCPF", "C2f ×3", "MSC ×3", "C2f ×3, MCPF", "ISAM ×3", "MSC ×4", "ICAM ×3"]
