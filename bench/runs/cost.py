"""The one counter of parameters and FLOPs."""

import logging
import math
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from bench.adapters.base import Detector
from bench.runs.records import Cost
from bench.size import Size

_ATEN = torch.ops.aten


def _normalisation_flops(input_shape: torch.Size, *_args: Any, **_kwargs: Any) -> int:
    return 2 * math.prod(input_shape)


_NORMALISATIONS = dict.fromkeys(
    (
        _ATEN.native_batch_norm,
        # What the counter of torch 2.14 turns that into, before it looks for a formula.
        _ATEN._native_batch_norm_legit,
        _ATEN._native_batch_norm_legit_no_training,
        _ATEN.cudnn_batch_norm,
        _ATEN.native_group_norm,
        _ATEN.native_layer_norm,
    ),
    _normalisation_flops,
)


def count_cost(detector: Detector, size: Size) -> Cost:
    """FLOPs are twice the multiply-adds of convolutions, matrix products and normalisation for one image."""
    parameters = list(detector.module.parameters())
    return Cost(
        params=sum(parameter.numel() for parameter in parameters),
        trainable_params=sum(parameter.numel() for parameter in parameters if parameter.requires_grad),
        gflops=_count_gflops(detector, size),
    )


def _count_gflops(detector: Detector, size: Size) -> float | None:
    module = detector.module
    image = torch.zeros(1, 3, size.height, size.width, dtype=torch.uint8, device=next(module.parameters()).device)
    counter = FlopCounterMode(display=False, custom_mapping=_NORMALISATIONS)
    was_training, fastpath = module.training, torch.backends.mha.get_fastpath_enabled()
    module.eval()
    # Fused attention kernels hide their matrix products from the counter.
    torch.backends.mha.set_fastpath_enabled(False)
    try:
        with torch.no_grad(), sdpa_kernel(SDPBackend.MATH), counter:
            detector.forward(image)
    except Exception:
        logging.getLogger(__name__).exception("FLOPs cannot be counted, and will be shown as missing")
        return None
    finally:
        torch.backends.mha.set_fastpath_enabled(fastpath)
        module.train(was_training)
    return counter.get_total_flops() / 1e9 or None
