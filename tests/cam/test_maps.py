"""Maps of a detector whose right answers are known by construction."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import pytorch_grad_cam
import torch
from torch import nn

from bench.adapters.base import Detector, Limits
from bench.cam.explainer import NO_DEPENDENCE, NO_VARIATION, NOTHING_RAISES, Explainer
from bench.cam.heatmap import Heatmap
from bench.cam.methods import plain_map
from bench.cam.odds import differentiate_as_log_odds
from bench.cam.options import METHODS, Target, View
from bench.cam.wording import idle_layers
from bench.errors import InputError
from bench.size import Size
from tests.cam.support import ColourDetector, decoded, peak_is_inside
from tests.toys import CLASSES

RED, BLUE = (255, 0, 0), (0, 0, 255)
# At 64 px, the maps are 16×16 with 16 channels, so their shape does not tell where the channels are.
SQUARE = Size(64, 64)


def scene(width, height, *objects):
    image = np.full((height, width, 3), 100, np.uint8)
    for (left, top, right, bottom), colour in objects:
        image[top:bottom, left:right] = colour
    return image


def explainer(detector=None, size=SQUARE):
    return Explainer(detector or ColourDetector(), CLASSES, size, Limits(0.5, 0.7, 300))


def one_map(image, *view, detector=None, size=SQUARE):
    return explainer(detector, size).explain([decoded(image)], [View(*view)])[0][0]


TWO = scene(64, 64, ((8, 40, 20, 52), RED), ((44, 8, 56, 20), BLUE))


@pytest.mark.parametrize("layer", ["colours", "relu", "last", "tokens", "sequence"])
@pytest.mark.parametrize(("photo", "size"), [((640, 320), SQUARE), ((320, 640), SQUARE), ((320, 320), Size(128, 64))])
def test_a_map_lies_on_the_original_photo_in_every_layout(layer, photo, size):
    box = (200, 40, 280, 120)
    values = one_map(scene(*photo, (box, RED)), layer, size=size).on_photo()
    assert values.shape == photo[::-1]
    rows, columns = np.indices(values.shape) + 0.5
    assert np.average(columns, weights=values) == pytest.approx(240, abs=1)
    assert np.average(rows, weights=values) == pytest.approx(80, abs=1)


def test_projection_equals_resizing_and_cropping():
    level = np.random.default_rng(0).random((7, 10), np.float32)
    # 416 rows make 6.5 cells of 64 px, so the last one overhangs the input.
    heatmap = Heatmap(Size(640, 400), Size(640, 416), (0, 8, 640, 400), [level])
    np.testing.assert_allclose(heatmap.on_photo(), cv2.resize(level, (640, 448))[8:408], atol=1e-5)


def test_targets_choose_their_detections():
    image = scene(64, 64, ((8, 40, 20, 52), RED), ((44, 8, 56, 20), BLUE), ((44, 44, 56, 56), (220, 0, 0)))
    centres = ([46, 14, 50], [14, 50, 50])

    def lit(target, method="layercam"):
        return (one_map(image, "relu", method, Target.parse(target)).on_photo()[centres] > 0).tolist()

    assert lit("all") == [True, True, True]
    assert lit("class:red") == [True, False, True]
    assert lit("at:50,50") == lit("at:50,50", "hirescam") == [False, False, True]
    assert lit("at:50,50", "gradcam") == [True, False, True]  # which is why it is not the default
    assert peak_is_inside(one_map(image, "relu", "layercam", Target.parse("detection:19")), (44, 44, 56, 56))


@pytest.mark.parametrize("method", ["GradCAM", "GradCAMPlusPlus", "LayerCAM", "HiResCAM"])
def test_methods_equal_the_package_run_on_its_own(method):
    detector = ColourDetector()
    torch.manual_seed(0)
    with torch.no_grad():
        for weight in detector.module.parameters():
            weight += 0.02 * torch.randn_like(weight)
    ours = one_map(TWO, "relu", method.lower().replace("plusplus", "++"), detector=detector).on_photo()

    class Logits(nn.Module):
        def __init__(self):
            super().__init__()
            self.parts = detector.module

        def forward(self, pixels):
            return detector.logits(pixels)

    pixels = torch.from_numpy(TWO).permute(2, 0, 1)[None] / 255
    with getattr(pytorch_grad_cam, method)(Logits(), [detector.module.relu]) as package:
        theirs = package(pixels, [lambda logits: logits[logits >= 0].sum()])[0]
    np.testing.assert_allclose((ours - ours.min()) / np.ptp(ours), theirs, atol=2e-3)


def test_eigencam_is_the_packages_with_the_object_positive():
    activations = np.random.default_rng(0).normal(size=(6, 9, 12)).astype(np.float32)
    activations[:, 2:4, 5:7] += 5
    theirs = pytorch_grad_cam.utils.svd_on_activations.get_2d_projection(activations[None])[0]
    for sign in (1, -1):
        np.testing.assert_allclose(plain_map("eigencam", sign * activations), theirs * np.sign(theirs[2, 5]), atol=1e-4)


@pytest.mark.parametrize("softmax", [False, True])
def test_a_score_that_rounds_to_one_still_has_a_map(softmax):
    heatmap = one_map(TWO, "relu", "hirescam", detector=ColourDetector(gain=5, softmax=softmax))
    assert (heatmap.detections.scores == 1).all()
    assert heatmap.on_photo()[[46, 14], [14, 50]] == pytest.approx([50, 50], rel=1e-4)


@pytest.mark.parametrize("spread", [1, 12])
def test_softmax_gradients_are_those_of_the_log_odds(spread):
    torch.manual_seed(0)
    logits, seeds = (spread * torch.randn(40, 5)).requires_grad_(), torch.rand(40, 5).round()
    scores = logits.softmax(-1)
    differentiate_as_log_odds([scores])
    exact = logits.double()
    odds = exact - (exact[:, None] + torch.diag(torch.full((5,), -torch.inf))).logsumexp(-1)
    torch.testing.assert_close(*(torch.autograd.grad(each, logits, seeds.to(each))[0] for each in (scores, odds)))


def test_layers_and_methods_share_their_passes():
    detector, passes = ColourDetector(), []
    explaining = explainer(detector)

    def count(_module, _inputs, output):
        passes.append("forward")
        output.register_hook(lambda gradient: passes.append("backward"))

    detector.module.head.register_forward_hook(count)
    targets = [Target(), Target.parse("class:blue")]
    views = [View(layer, m, target) for layer in ("relu", "last", "tokens") for m in METHODS for target in targets]
    together = explaining.explain([decoded(TWO[::-1].copy()), decoded(TWO)], views)[1]
    assert passes == ["forward", "backward", "backward"]
    for view, heatmap in zip(views, together, strict=True):
        alone = one_map(TWO, view.layer, view.method, view.target)
        np.testing.assert_allclose(heatmap.on_photo(), alone.on_photo(), atol=1e-4)
        assert heatmap.on_photo().any()


def test_the_model_is_left_as_it_was():
    detector = ColourDetector()
    detector.module.colours.bias.requires_grad_(False)
    one_map(TWO, "relu", detector=detector)
    assert [weight.requires_grad for weight in detector.module.parameters()] == [True, False, True, True]
    assert all(weight.grad is None for weight in detector.module.parameters())
    assert not any(module._forward_hooks for module in detector.module.modules())


def test_nothing_to_show_is_said():
    lowering = ColourDetector(gain=-1)
    faint = ColourDetector(gain=1e-7)
    for detector in (lowering, faint):
        nn.init.constant_(detector.module.head.bias, 12)
    cases = [
        (one_map(scene(64, 64), "relu"), "No detections with confidence 0.5 or more"),
        (one_map(TWO, "relu", "layercam", Target.parse("detection:99")), "No detection 99 with confidence 0.5 or more"),
        (one_map(TWO, "aside"), NO_DEPENDENCE),
        (one_map(TWO, "relu", detector=faint), NO_DEPENDENCE),
        (one_map(TWO, "relu", "hirescam", detector=lowering), NOTHING_RAISES),
        (one_map(scene(64, 64), "relu", "eigencam"), NO_VARIATION),
    ]
    assert [heatmap.statement for heatmap, _ in cases] == [statement for _, statement in cases]
    assert not any(heatmap.levels for heatmap, _ in cases)


def test_a_layer_that_adds_nothing_to_a_sum_is_named(tmp_path):
    both, alone = one_map(TWO, "relu+aside"), one_map(TWO, "relu")
    np.testing.assert_array_equal(both.on_photo(), alone.on_photo())
    maps = {"both": both, "alone": alone, "empty": one_map(scene(64, 64), "relu+aside")}
    for name, heatmap in maps.items():
        heatmap.save(tmp_path / f"{name}.npz")
    column = SimpleNamespace(model="ours", map_file=lambda digest: tmp_path / f"{digest}.npz")

    def said(*names):
        return idle_layers(SimpleNamespace(columns=[column], shots=[SimpleNamespace(digest=name) for name in names]))

    assert said("both", "empty")[0].startswith("In ours, no detection shown depends on aside (")
    assert said("both", "alone") == said("empty") == []


@pytest.mark.parametrize(
    ("name", "message"),
    [("colors", "Did you mean 'colours'"), ("pooled", "no output with positions"), ("idle", "gives no output when")],
)
def test_a_layer_with_no_map_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        one_map(TWO, name)


def test_an_adapter_with_no_differentiable_scores_is_refused():
    class Older(ColourDetector):
        detect_with_scores = Detector.detect_with_scores

    class Detached(ColourDetector):
        def logits(self, pixels):
            return super().logits(pixels).detach()

    with pytest.raises(InputError, match="Older cannot make heatmaps"):
        explainer(Older())
    with pytest.raises(InputError, match="cut off from its layers"):
        explainer(Detached())
