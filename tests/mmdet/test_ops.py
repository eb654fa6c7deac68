import pytest
import torch
import torchvision
from mmcv import ops
from mmdet.models.losses.focal_loss import py_sigmoid_focal_loss

from bench.errors import InputError


def random_boxes(count, reach, seed):
    generator = torch.Generator().manual_seed(seed)
    starts = torch.rand(count, 2, generator=generator) * reach
    return torch.cat([starts, starts + torch.rand(count, 2, generator=generator) ** 3 * reach], 1)


def with_gradient(function, tensor):
    tensor = tensor.clone().requires_grad_()
    output = function(tensor)
    output.backward(torch.linspace(-1, 1, output.numel(), dtype=output.dtype).view(output.shape))
    return output, tensor.grad


@pytest.mark.parametrize("aligned", [True, False])
@pytest.mark.parametrize("samples", [0, 2])
@pytest.mark.parametrize(
    ("shape", "size"), [((3, 16, 17, 40), (7, 7)), ((2, 17, 1, 2), (2, 5)), ((1, 1, 9, 6), (14, 14))]
)
def test_roi_align_equals_torchvisions_kernel(shape, size, samples, aligned):
    features = torch.randn(shape, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    # From points to several times the map, and over each of its edges.
    boxes = torch.cat([random_boxes(300, 6 * max(shape[2:]), seed=1) - 10, torch.tensor([[4.0, 4, 4, 4]])])
    rois = torch.cat([torch.arange(len(boxes))[:, None] % shape[0], boxes], 1).double()
    ours = with_gradient(lambda x: ops.roi_align(x, rois, size, 0.25, samples, "avg", aligned), features)
    theirs = with_gradient(lambda x: torchvision.ops.roi_align(x, rois, size, 0.25, samples, aligned), features)
    torch.testing.assert_close(ours, theirs)


def test_roi_align_reads_a_ramp_at_the_centres_of_its_bins():
    ramp = (torch.arange(20.0) + 0.5).expand(1, 16, 10, 20)
    pooled = ops.roi_align(ramp, torch.tensor([[0.0, 4, 2, 16, 8]]), (1, 3))
    torch.testing.assert_close(pooled, torch.tensor([6.0, 10, 14]).expand(1, 16, 1, 3))


def test_roi_align_takes_no_rois():
    output, gradient = with_gradient(lambda x: ops.roi_align(x, torch.zeros(0, 5), 7), torch.ones(1, 16, 4, 4))
    assert output.shape == (0, 16, 7, 7)
    assert not gradient.any()


@pytest.mark.parametrize("offset", [0, 1])
def test_nms_equals_the_greedy_rule(offset):
    boxes, scores = random_boxes(120, 12, seed=2), torch.randperm(120) / 120 + 0.1

    def iou(a, b):
        def area(x1, y1, x2, y2):
            return max(0, x2 - x1 + offset) * max(0, y2 - y1 + offset)

        shared = area(*map(max, a[:2], b[:2], strict=True), *map(min, a[2:], b[2:], strict=True))
        return shared / (area(*a) + area(*b) - shared)

    kept, listed = [], boxes.tolist()
    for index in scores.argsort(descending=True).tolist():
        if all(iou(listed[index], listed[other]) <= 0.2 for other in kept):
            kept.append(index)
    assert len(kept) < len(boxes)
    assert ops.nms(boxes, scores, 0.2, offset)[1].tolist() == kept


def test_focal_loss_equals_mmdetections_own_python_version():
    logits, labels = torch.linspace(-6, 6, 24).view(8, 3), torch.arange(8) % 4
    targets = torch.nn.functional.one_hot(labels)[:, :3]
    ours = with_gradient(lambda x: ops.sigmoid_focal_loss(x, labels, 1.5, 0.25, None, "none"), logits)
    theirs = with_gradient(lambda x: py_sigmoid_focal_loss(x, targets, None, 1.5, 0.25, "none"), logits)
    torch.testing.assert_close(ours, theirs)


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("softnms", lambda: ops.soft_nms(torch.ones(2, 4), torch.ones(2))),
        ("roi_pool_forward", lambda: ops.roi_pool(torch.ones(1, 1, 4, 4), torch.zeros(1, 5), 2)),
        ("pool_mode='max'", lambda: ops.roi_align(torch.ones(1, 1, 4, 4), torch.zeros(1, 5), 2, 1.0, 0, "max")),
    ],
)
def test_an_op_that_is_not_served_is_named(name, call):
    with pytest.raises(InputError, match=name):
        call()
