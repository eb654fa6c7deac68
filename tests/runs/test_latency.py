import time
from types import SimpleNamespace

import numpy as np
import pytest
from torch import nn

from bench.detections import Detections
from bench.runs.cost import count_cost
from bench.runs.latency import measure_latency
from bench.size import Size
from tests.adapters.support import LIMITS

SIZE = Size(64, 64)


def test_latency_leaves_out_the_first_call_and_includes_post_processing(monkeypatch):
    clock, calls = SimpleNamespace(now=0.0), []

    def detect(images, _limits):
        clock.now += 0.010 if calls[1:] else 60  # the network, slow at first
        clock.now += 0.030  # NMS
        calls.append(len(images))
        return [Detections(np.zeros((0, 4)), np.zeros(0), np.zeros(0, int))]

    detector = SimpleNamespace(module=nn.Conv2d(3, 3, 1), detect=detect, fuse=lambda: calls.append("fused"))
    monkeypatch.setattr(time, "perf_counter", lambda: clock.now)
    latency = measure_latency(detector, [(np.zeros((48, 64, 3), np.uint8), Size(640, 480))] * 8, SIZE, LIMITS)
    assert round(latency.median_ms) == round(latency.p95_ms) == 40
    assert calls[0] == "fused"
    assert set(calls[1:]) == {1}


def test_flops_that_cannot_be_counted_are_missing_not_zero():
    for forward in (lambda images: 1 / 0, lambda images: images):
        cost = count_cost(SimpleNamespace(module=nn.Linear(2, 3), forward=forward), SIZE)
        assert (cost.params, cost.gflops) == (9, None)


@pytest.mark.parametrize("layer", [nn.BatchNorm2d(3), nn.InstanceNorm2d(3), nn.GroupNorm(1, 3), nn.LayerNorm(64)])
def test_each_normalised_value_is_one_multiply_add(layer):
    module = nn.ModuleList([layer, nn.Linear(1, 1)])
    cost = count_cost(SimpleNamespace(module=module, forward=lambda images: layer(images.float())), SIZE)
    assert round(cost.gflops * 1e9) == 2 * 3 * 64 * 64


def test_attention_products_are_counted():
    attention = nn.MultiheadAttention(8, 2, batch_first=True)

    def forward(images):
        tokens = images.new_zeros(1, 10, 8).float()
        return attention(tokens, tokens, tokens, need_weights=False)

    projections, products = 4 * 10 * 8 * 8, 2 * 10 * 10 * 8
    cost = count_cost(SimpleNamespace(module=attention, forward=forward), SIZE)
    assert round(cost.gflops * 1e9) == 2 * (projections + products)
