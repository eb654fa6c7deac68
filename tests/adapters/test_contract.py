"""What every adapter must do, on each device that is here."""

import copy
import itertools
import math
import time
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from bench.adapters import installed_adapters
from bench.adapters.base import Limits
from bench.runs.cost import count_cost
from bench.runs.devices import use_device
from bench.runs.history import best_score, read_history, write_history
from bench.size import Size
from bench.suite.catalogue import find_entry
from bench.training.augment import Scenes
from bench.training.batches import Batch
from bench.training.inference import place
from bench.training.session import Session
from bench.training.validation import Validation
from bench.training.weights import load_weights
from tests.adapters.support import CPU, DEVICES, NEEDS_GPU, build, map50, overfit, predict
from tests.toys import make_photos, make_task

MODELS = ["yolov8n", "faster-rcnn-r18"]
EPOCHS_TO_OVERFIT = {"yolov8n": 60, "faster-rcnn-r18": 30}


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return request.param


@pytest.fixture(scope="module", params=DEVICES)
def trained(model, request, tmp_path_factory):
    return overfit(model, tmp_path_factory.mktemp("overfit"), device=request.param, epochs=EPOCHS_TO_OVERFIT[model])


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return make_photos(tmp_path_factory.mktemp("photos"), 10, empty=4)


@pytest.fixture(scope="module")
def few(photos):
    return photos[-4:]


def weights_of(detector):
    return torch.cat([tensor.flatten().double() for tensor in detector.module.state_dict().values()])


def first_convolution(detector):
    return next(module for module in detector.module.modules() if isinstance(module, nn.Conv2d))


def on_each_step(session, action):
    step = session.step
    session.step = lambda losses: (action(), step(losses))


def test_every_adapter_is_under_contract():
    assert {find_entry(name).adapter for name in MODELS} == set(installed_adapters())


def test_overfits_eight_images_that_are_not_square(trained):
    assert map50(*trained) >= 0.9


@NEEDS_GPU
def test_overfits_in_float16(model, tmp_path):
    assert map50(*overfit(model, tmp_path, device="cuda:0", epochs=EPOCHS_TO_OVERFIT[model], precision="fp16")) >= 0.9


@NEEDS_GPU
def test_a_gpu_gives_the_boxes_and_the_cost_that_the_cpu_gives(trained):
    detector, task = copy.deepcopy(trained[0]), trained[1]
    found, costs = [], []
    for device in ("cpu", "cuda:0"):
        place(detector, use_device(device))
        found.append(predict(detector, task, Limits(0.25, 0.7, 300)))
        costs.append(count_cost(detector, task.recipe.imgsz))
    assert costs[0] == costs[1]
    for on_cpu, on_gpu in zip(*found, strict=True):
        np.testing.assert_allclose(on_gpu.boxes, on_cpu.boxes, atol=0.005)
        np.testing.assert_allclose(on_gpu.scores, on_cpu.scores, atol=0.00005)


def test_boxes_do_not_depend_on_the_batch(trained):
    confident = Limits(0.25, 0.7, 300)
    for alone, together in zip(predict(*trained, confident, batch=1), predict(*trained, confident), strict=True):
        assert len(alone) > 0
        np.testing.assert_allclose(alone.boxes, together.boxes, atol=0.1)


def test_fusing_keeps_the_boxes(trained):
    detector, task = trained
    fused = copy.deepcopy(detector)
    fused.module.eval()
    fused.fuse()
    assert not any(isinstance(module, nn.BatchNorm2d) for module in fused.module.modules())
    for before, after in zip(predict(detector, task), predict(fused, task), strict=True):
        np.testing.assert_allclose(before.boxes[0], after.boxes[0], atol=0.1)


def test_validation_runs_the_first_layer_once_for_the_same_scores_and_losses(trained):
    detector, task = trained
    device, calls = next(detector.module.parameters()).device, []
    scenes = Scenes(task.val, task.recipe.imgsz, with_masks=False)
    validation = Validation(replace(task, recipe=task.recipe.model_copy(update={"batch": len(task.val)})))
    torch.manual_seed(0)  # Faster R-CNN's loss samples its anchors
    with first_convolution(detector).register_forward_pre_hook(lambda *_: calls.append(1)):
        scores, losses = validation.measure(detector, device)
    torch.manual_seed(0)
    with torch.no_grad():
        apart = detector.losses(Batch.of([scenes.plain(index) for index in range(len(task.val))], device))
    assert len(calls) == 1
    assert losses == pytest.approx({name: float(term) for name, term in apart.items()})
    assert scores["map50"] == pytest.approx(map50(detector, task))


def test_a_jumping_clock_drops_no_image(trained, monkeypatch):
    for clock in ("time", "monotonic", "perf_counter"):
        monkeypatch.setattr(time, clock, itertools.count(0, 1000).__next__)
    found = predict(*trained)
    monkeypatch.undo()
    assert all(len(detections) for detections in found)


def test_limits_are_obeyed(trained):
    assert all(len(found) == 1 for found in predict(*trained, Limits(0.001, 0.7, 1)))
    assert all(found.scores.min() >= 0.3 for found in predict(*trained, Limits(0.3, 0.7, 300)))
    loose, strict = (sum(map(len, predict(*trained, Limits(0.001, iou, 300)))) for iou in (0.99, 0.1))
    assert loose > strict


def test_dense_images_are_not_capped_by_the_model(model):
    detector = build(model)
    detector.module.eval()
    image = torch.randint(256, (1, 3, 256, 256), dtype=torch.uint8)
    with torch.no_grad():
        [found] = detector.detect(image, Limits(0.0, 0.9, 800))
    assert len(found) == 800


def test_every_parameter_group_follows_the_schedule(model, few, tmp_path):
    task = make_task(few, few[:1], batch=2, epochs=6, lr=0.0123, lr_final=0.01, warmup_epochs=1, optimizer="sgd")
    detector = build(model)
    session = Session(detector, task, tmp_path, CPU)
    rates, momenta = [], set()

    def record(optimizer, *_):
        rates.append([group["lr"] for group in optimizer.param_groups])
        momenta.update(group["momentum"] for group in optimizer.param_groups)

    session.optimizer.register_step_pre_hook(record)
    session.run()
    cosine = [0.0123 * (0.01 + 0.99 * (1 + math.cos(math.pi * step / 10)) / 2) for step in range(1, 11)]
    np.testing.assert_allclose(rates, [[rate, rate] for rate in [0.0123 / 2, 0.0123, *cosine]])
    assert momenta == {0.9}


def test_every_image_trains_and_nothing_is_frozen(model, photos, tmp_path):
    detector = build(model)
    before = copy.deepcopy(detector.module.state_dict())
    session = Session(detector, make_task(photos, photos[-1:], accumulate=2), tmp_path, CPU)
    seen, steps = [], []
    first_layer = first_convolution(detector)
    first_layer.register_forward_pre_hook(lambda _, inputs: seen.append(len(inputs[0])))
    session.optimizer.register_step_pre_hook(lambda *_: steps.append(len(seen)))
    session.run()
    assert seen == [4, 4, 2]
    assert steps == [2, 3]
    frozen = [name for name, tensor in detector.module.named_parameters() if not tensor.requires_grad]
    assert all(".dfl." in name for name in frozen)  # a fixed projection, not a learnt layer
    means = [name for name in before if name.endswith("running_mean")]
    assert means
    assert all(not torch.equal(before[name], detector.module.state_dict()[name]) for name in means)


def test_a_last_batch_of_one_image_trains(model, few, tmp_path):
    session = Session(build(model), make_task(few[:3], few[:1], batch=2), tmp_path, CPU)
    session.run()
    assert session.history[0].train_loss.keys() == session.history[0].val_loss.keys() != set()


@pytest.mark.parametrize("device", DEVICES)
def test_the_seed_alone_decides_the_weights(model, few, tmp_path, device):
    def train(seed, workers):
        detector = build(model, seed=0)
        task = make_task(few, few[:1], seed=seed, batch=2, augment={"close_mosaic": 0})
        Session(detector, task, tmp_path / f"{seed}-{workers}", use_device(device), loader_workers=workers).run()
        return weights_of(detector)

    first = train(0, workers=0)
    assert torch.equal(first, train(0, workers=1))
    assert not torch.equal(first, train(1, workers=0))


@pytest.mark.parametrize("device", DEVICES)
def test_resuming_gives_the_uninterrupted_result(model, few, tmp_path, device):
    device = use_device(device)
    task = make_task(few, few[:1], batch=2, epochs=3, augment={"close_mosaic": 1})
    whole = Session(straight := build(model), task, tmp_path / "whole", device)
    whole.run()

    def die_in_second_epoch(epochs_done, _history):
        if epochs_done > 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Session(build(model), task, tmp_path / "cut", device, on_progress=die_in_second_epoch).run()
    rest = Session(resumed := build(model, seed=5), task, tmp_path / "cut", device)
    assert rest.start_epoch == 1
    best = rest.run()
    assert torch.equal(weights_of(resumed), weights_of(straight))
    assert [epoch.val_loss for epoch in rest.history] == [epoch.val_loss for epoch in whole.history]
    load_weights(build(model).module, best)


def test_running_out_of_memory_does_not_shrink_the_batch(model, few, tmp_path):
    detector, sizes = build(model), []
    session = Session(detector, make_task(few), tmp_path, CPU)

    def exhaust(_module, inputs):
        sizes.append(len(inputs[0]))
        raise torch.OutOfMemoryError("CUDA out of memory")

    first_convolution(detector).register_forward_pre_hook(exhaust)
    with pytest.raises(Exception) as raised:
        session.run()
    assert "out of memory" in f"{raised.value} {raised.value.__cause__}"
    assert sizes == [4]


def test_a_nan_loss_ends_the_run(model, few, tmp_path):
    detector = build(model)
    session = Session(detector, make_task(few, batch=2, epochs=3), tmp_path, CPU)
    on_each_step(session, lambda: next(detector.module.parameters()).data.fill_(math.nan))
    with pytest.raises(FloatingPointError, match="epoch 1"):
        session.run()


def script_validation(monkeypatch, scores, losses):
    measured = iter([({"map50": m, "map50_95": m}, {"cls": x}) for m, x in zip(scores, losses, strict=True)])
    monkeypatch.setattr("bench.training.validation.Validation.measure", lambda *_: next(measured))


@pytest.mark.parametrize(("patience", "blown_up", "epochs_run"), [(None, 0, 5), (2, 0, 3), (2, 1, 4), (1, 2, 4)])
def test_only_the_recipe_stops_training_early(model, few, tmp_path, monkeypatch, patience, blown_up, epochs_run):
    script_validation(monkeypatch, [0.5] * 5, [4e3] * blown_up + [1] * (5 - blown_up))
    session = Session(build(model), make_task(few[:2], few[:1], epochs=5, patience=patience), tmp_path, CPU)
    session.run()
    assert len(session.history) == epochs_run


@pytest.mark.parametrize(
    ("losses", "kept"), [((1, 1, 1), 1), ((4e3, 1, 1), 3), ((math.inf, 1, math.nan), 2), ((4e3,) * 3, 1)]
)
def test_an_epoch_that_blew_up_is_kept_only_if_all_did(few, tmp_path, monkeypatch, losses, kept):
    script_validation(monkeypatch, scores := (0.06, 0.01, 0.02), losses)
    session = Session(build("yolov8n"), make_task(few[:2], few[:1], epochs=3), tmp_path, CPU)
    best = session.run()
    write_history(tmp_path / "history.csv", session.history)
    assert best_score(read_history(tmp_path / "history.csv"), "map50_95") == scores[kept - 1]
    assert list(tmp_path.glob("best-*")) == [best] == [tmp_path / f"best-{kept}.safetensors"]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("precision", "dtype"), [("fp32", torch.float32), ("bf16", torch.bfloat16)])
def test_layers_run_in_the_precision_asked(model, few, tmp_path, device, precision, dtype):
    detector, seen = build(model), set()
    session = Session(detector, make_task(few[:2], precision=precision), tmp_path, use_device(device))
    first_layer = first_convolution(detector)
    first_layer.register_forward_hook(lambda _module, _inputs, output: seen.add(output.dtype))
    step = session.step
    session.step = lambda losses: (seen.update(("loss", term.dtype) for term in losses.values()), step(losses))
    session.run()
    assert seen == {dtype, ("loss", torch.float32)}


def test_one_more_convolution_costs_twice_its_multiply_adds(model):
    detector, size = build(model), Size(64, 64)
    before = count_cost(detector, size)
    detector.module.extra = extra = nn.Conv2d(3, 16, 3, padding=1, bias=False)
    first_layer = first_convolution(detector)

    def run_extra(*_):
        extra(torch.zeros(1, 3, 32, 32))

    first_layer.register_forward_pre_hook(run_extra)
    after = count_cost(detector, size)
    assert round((after.gflops - before.gflops) * 1e9) == 884_736
    assert after.params - before.params == 3 * 16 * 9


def test_layers_name_real_modules(model):
    detector = build(model)
    assert len(detector.layers()) > 2
    assert all(detector.module.get_submodule(path) is layer for path, layer in detector.layers())
