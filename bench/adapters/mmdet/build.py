"""A freshly initialised MMDetection model, with the stock faults mended."""

from typing import Any

import torch.nn.functional as F
from mmdet.models import AnchorHead, RPNHead, SSDHead
from mmdet.registry import MODELS
from mmengine.config import ConfigDict
from mmengine.logging import MMLogger
from mmengine.registry import init_default_scope
from torch import Tensor, nn
from torch.utils._pytree import tree_map_only

from bench import plugins
from bench.adapters.mmdet import models  # noqa: F401 (registers them)
from bench.adapters.mmdet.definition import parts
from bench.adapters.mmdet.inputs import Inputs
from bench.adapters.mmdet.sampled import SampledConv2d
from bench.errors import InputError
from bench.nn.convolutions import allow_lone_values


def build_model(config: dict[str, Any]) -> Any:
    init_default_scope("mmdet")
    MMLogger.get_current_instance().setLevel("ERROR")  # or it lists every tensor that it initialises
    for part in parts(config):
        if isinstance(part.get("type"), str):
            part["type"] = plugins.find(part["type"]) or part["type"]
    try:
        model = MODELS.build(ConfigDict(config, data_preprocessor=None))
        model.init_weights()
    except (AssertionError, KeyError, TypeError, ValueError) as error:
        kind_and_line = type(error).__name__ + plugins.place_of(error)
        raise InputError(f"MMDetection cannot build this config: {kind_and_line}: {error}") from error
    model.data_preprocessor = Inputs()
    for layer in model.modules():
        _mend(layer)
    allow_lone_values(model)
    if hasattr(model, "bbox_head") and not isinstance(model.bbox_head, AnchorHead):
        model.bbox_head.register_forward_hook(_make_contiguous)
    return model


def _make_contiguous(_head: nn.Module, _inputs: Any, outputs: Any) -> Any:
    """Some heads call `view` on their outputs, which fails on channels-last maps."""
    return tree_map_only(Tensor, Tensor.contiguous, outputs)


def _widen_lone_column(_conv: nn.Module, inputs: tuple[Tensor]) -> Tensor | None:
    """On a map one cell wide, the CPU's bf16 kernel gives a strided convolution a garbage weight gradient.

    A column of zeros where the padding would be changes nothing else.
    """
    return F.pad(inputs[0], (0, 1)) if inputs[0].shape[-1] == 1 else None


def _mend(layer: Any) -> None:
    if hasattr(layer, "norm_eval"):
        layer.norm_eval = False  # ResNet freezes its normalisation by default, pretrained or not
    if isinstance(layer, SSDHead) and not hasattr(layer, "loss_cls"):
        layer.loss_cls = None  # prediction reads it
    if type(layer) is RPNHead and type(layer.rpn_conv) is nn.Conv2d:
        layer.rpn_conv.__class__ = SampledConv2d
    if isinstance(layer, nn.Conv2d) and layer.stride[1] > 1 and layer.padding[1] == (layer.kernel_size[1] - 1) / 2:
        layer.register_forward_pre_hook(_widen_lone_column)
