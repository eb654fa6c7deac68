"""A model's rows as one torch module, with Ultralytics' parameter names."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from bench.adapters.ultralytics.blocks import default_activation, make_block, parse_stock
from bench.adapters.ultralytics.framework import DEFAULT_CFG, initialize_weights, modules
from bench.adapters.ultralytics.rows import IMAGE, PLUGIN, Row, rows_of
from bench.errors import InputError
from bench.nn.backbones import TimmBackbone
from bench.nn.convolutions import allow_lone_values
from bench.plugins import place_of

PROBE_SIDE = 128
_SEPARABLE_HEAD_AFTER = {"C3k2", "A2C2f", "C2fCIB"}  # how Ultralytics tells its newer class branch from YOLOv8's


class _Undecoded:
    """Makes a head return its branches' raw outputs in every mode, and cache nothing."""

    def forward(self: Any, levels: list[Tensor], branches: tuple[str, ...]) -> dict[str, dict[str, Any]]:
        outputs = {}
        for branch in branches:
            # As in the stock head, the one-to-one branch does not train the layers below it.
            inputs = [level.detach() for level in levels] if branch == "one2one" and self.training else levels
            outputs[branch] = self.forward_head(inputs, **getattr(self, branch))
        return outputs


class Detect(_Undecoded, modules.Detect):
    pass


class v10Detect(_Undecoded, modules.v10Detect):
    legacy = False


class Network(nn.Module):
    """Built row by row while a blank image passes through, so that any block learns its inputs' true widths."""

    args = DEFAULT_CFG  # the stock criteria read their gains here

    def __init__(self, config: Mapping[str, Any], classes: int) -> None:
        super().__init__()
        self.rows = rows_of(config)
        self.model = nn.ModuleList()
        self.criteria = nn.ModuleDict()  # chosen losses, here so that their state is saved with the weights
        self._last_reader = {source: number for number, row in enumerate(self.rows) for source in row.sources}
        outputs = {IMAGE: torch.zeros(1, 3, PROBE_SIDE, PROBE_SIDE)}
        for number, row in enumerate(self.rows[:-1]):
            inputs = [outputs[source] for source in row.sources]
            with _blaming(number, row, inputs), default_activation(config):
                self._append(make_block(row, inputs, config, classes))
                with torch.no_grad():
                    outputs[number] = self.model[-1].eval()(_read(row, outputs))
        levels = [outputs[source] for source in self.rows[-1].sources]
        with _blaming(len(self.model), self.rows[-1], levels), default_activation(config):
            self._append(self._make_head(levels, config, classes))
        self.stride = max(32, *(PROBE_SIDE // level.shape[2] for level in levels))
        self.train()

    @property
    def head(self) -> Any:
        return self.model[-1]

    def forward(self, images: Tensor, branches: tuple[str, ...] = ()) -> Any:
        """The raw outputs of the head's `branches` for uint8 images; with no branch, the maps that the head reads."""
        outputs = {IMAGE: images / 255}
        for number, row in enumerate(self.rows[:-1]):
            outputs[number] = self.model[number](_read(row, outputs))
            for source in row.sources:
                if self._last_reader[source] == number:
                    outputs.pop(source, None)
        levels = [outputs[source] for source in self.rows[-1].sources]
        return self.head(levels, branches) if branches else levels

    def _append(self, block: nn.Module) -> None:
        if not isinstance(block, TimmBackbone):  # whose weights were trained with its own BatchNorm epsilon
            initialize_weights(block)
        allow_lone_values(block)
        self.model.append(block)

    def _make_head(self, levels: list[Tensor], config: Mapping[str, Any], classes: int) -> nn.Module:
        row, widths = self.rows[-1], [level.shape[1] for level in levels]
        if row.block == "RTDETRDecoder":
            return parse_stock(row._replace(args=["nc", *row.args[1:]]), widths, config, classes)
        Detect.legacy = not any(earlier.block.removeprefix(PLUGIN) in _SEPARABLE_HEAD_AFTER for earlier in self.rows)
        if row.block == "v10Detect":
            head: Any = v10Detect(classes, widths)
        else:
            head = Detect(classes, config.get("reg_max", 16), config.get("end2end", False), widths)
        head.stride = torch.tensor([PROBE_SIDE / level.shape[2] for level in levels], device="cpu")
        head.bias_init()
        return head


def _read(row: Row, outputs: dict[int, Any]) -> Any:
    return [outputs[source] for source in row.source] if isinstance(row.source, list) else outputs[row.source]


@contextmanager
def _blaming(number: int, row: Row, inputs: list[Any]) -> Iterator[None]:
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception as error:  # a row can name any code, so it can raise anything
        shapes = ", ".join("×".join(map(str, value.shape[1:])) for value in inputs if isinstance(value, Tensor))
        raise InputError(
            f"Row {number} ({row.block.removeprefix(PLUGIN)} with arguments {row.args}) fails on the input "
            f"{shapes or 'it is given'} from a {PROBE_SIDE} px image: {type(error).__name__}{place_of(error)}: "
            f"{str(error).rstrip('.')}. {_advice(row, error)}".strip()
        ) from error


def _advice(row: Row, error: Exception) -> str:
    if row.block.startswith(PLUGIN):
        lacks_width = "required positional argument" in str(error) or "channels" in str(error)
        return "A block of your own gets its input's width in a first parameter named `channels`." * lacks_width
    if row.block == "TimmBackbone":
        return "Choose a backbone that takes any input size, such as a ResNet, ConvNeXt or Swin."
    return "Check its arguments and the rows that it reads."
