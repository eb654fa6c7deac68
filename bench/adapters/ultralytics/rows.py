"""The rows of a YOLO YAML, and edits to them that keep every reference right."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from bench.errors import InputError

PLUGIN = "plugin:"  # marks a name that the user's own code defines
IMAGE = -1  # the source of the first row
HEADS = ("Detect", "v10Detect", "RTDETRDecoder")
_POOLING_BLOCKS = ("SPP", "SPPF", "SPPELAN", "MCPF")


class Row(NamedTuple):
    source: int | list[int]  # row numbers from 0, never relative; a list gives the block a list
    repeats: int
    block: str
    args: list[Any]

    @property
    def sources(self) -> list[int]:
        return self.source if isinstance(self.source, list) else [self.source]

    def renumbered(self, new_number: Callable[[int], int]) -> Row:
        numbers = [new_number(number) for number in self.sources]
        return self._replace(source=numbers if isinstance(self.source, list) else numbers[0])


class Layout(NamedTuple):
    rows: list[Row]
    neck_start: int


def rows_of(config: Mapping[str, Any]) -> list[Row]:
    return [Row(*row) for row in (*config["backbone"], *config["head"])]


def insert_after(layout: Layout, number: int, new: Row) -> Layout:
    """Put a block behind a row; whatever read that row now reads the block."""
    later = [row.renumbered(lambda source: source + (source >= number)) for row in layout.rows[number + 1 :]]
    rows = [*layout.rows[: number + 1], new._replace(source=number), *later]
    return Layout(rows, layout.neck_start + (number < layout.neck_start))


def with_timm_backbone(layout: Layout, model: object, name: str, omit: str | None = None) -> Layout:
    """Replace the backbone up to its pooling block, such as SPPF, level for level."""
    backbone = layout.rows[: layout.neck_start]
    end = next((number for number, row in enumerate(backbone) if row.block in _POOLING_BLOCKS), len(backbone))
    kept = layout.rows[end:]
    taps = sorted({source for row in kept for source in row.sources if source < end})
    if not 1 <= len(taps) <= 5 or IMAGE in taps or _stride(layout.rows, taps[-1]) > 32:
        raise InputError(f"{model}: a timm backbone needs a neck whose levels end at stride 32. Remove `backbone`.")
    trunk = [Row(IMAGE, 1, "TimmBackbone", [name, len(taps), omit])]
    trunk += [Row(0, 1, "Index", [0, level]) for level in range(len(taps))]
    shift = len(trunk) - end
    kept = [row.renumbered(lambda source: taps.index(source) + 1 if source < end else source + shift) for row in kept]
    return Layout(trunk + kept, layout.neck_start + shift)


def _stride(rows: list[Row], number: int) -> int:
    """A lower bound, from the strided convolutions between the image and a row."""
    stride = 1
    while number != IMAGE:
        row = rows[number]
        if row.block in ("Conv", "DWConv", "GhostConv", "SCDown") and row.args[2:3] == [2]:
            stride *= 2
        number = row.sources[0]
    return stride
