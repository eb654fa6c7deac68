"""From a YAML and a suite's options to a model's whole definition, without importing torch or Ultralytics."""

import copy
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from bench.adapters.base import package_folder
from bench.adapters.ultralytics.options import (
    ATTENTION_BLOCKS,
    LOSS_PARAMETERS,
    STOCK_LOSSES,
    Attention,
    Edits,
    ModelFile,
    Options,
    RawRow,
)
from bench.adapters.ultralytics.rows import HEADS, IMAGE, PLUGIN, Layout, Row, insert_after, with_timm_backbone
from bench.errors import InputError, suggest
from bench.files import CONFIGS
from bench.nn import BLOCKS
from bench.schema import read_yaml, validate

_NOT_ARCHITECTURE = ("loss", "notes", "fresh_like")
_OWN_CODE = "One of your own needs its Python file under `plugins` in the suite."


@dataclass
class _Draft:
    file: ModelFile  # the one that lists the rows
    layout: Layout
    scale: str | None = None
    losses: dict[str, dict[str, Any]] = field(default_factory=dict)


def define(config: str | Path, raw_options: Mapping[str, Any]) -> dict[str, Any]:
    options = validate(Options, dict(raw_options), config)
    if isinstance(config, Path):
        draft = _draft(validate(ModelFile, read_yaml(config), config), config, options.plugin_names)
        if letter := re.search(r"yolov?\d+([nslmx])", config.stem.lower()):
            draft.scale = draft.scale or (letter[1] if letter[1] in draft.file.scales else None)
    else:
        draft = _draft(_shipped(config), config, ())
    if options.backbone:
        draft.layout = with_timm_backbone(draft.layout, config, options.backbone)
    _edit(draft, options, config, options.plugin_names)
    rows = [list(row) for row in draft.layout.rows]
    definition = {
        **_scaling(draft, config),
        "backbone": rows[: draft.layout.neck_start],
        "head": rows[draft.layout.neck_start :],
        **draft.file.model_dump(include={"activation", "reg_max"}, exclude_defaults=True),
        **_head_settings(draft, options, config),
    }
    if options.fresh_like is not None:
        if not {"backbone", "head", "scales"} <= options.fresh_like.keys():
            raise InputError(f"{config}: its initialisation can only be matched to another YOLO or RT-DETR model.")
        definition["fresh_like"] = {k: v for k, v in options.fresh_like.items() if k not in _NOT_ARCHITECTURE}
    return copy.deepcopy(definition)  # the shipped files are cached


@cache
def _shipped_paths() -> dict[str, Path]:
    paths = [*package_folder("ultralytics").glob("cfg/models/*/*.yaml"), *(CONFIGS / "yolo").glob("*.yaml")]
    return {path.stem: path for path in paths}


@cache
def _shipped(name: str) -> ModelFile:
    if name not in _shipped_paths():
        raise InputError(f"There is no YOLO YAML named {name!r}. {suggest(name, _shipped_paths())}")
    return validate(ModelFile, read_yaml(_shipped_paths()[name]), name)


@cache
def _known_blocks() -> frozenset[str]:
    exports = (
        (package_folder("ultralytics") / "nn" / "modules" / "__init__.py")
        .read_text(encoding="utf-8")
        .partition("__all__")[2]
    )
    return frozenset(re.findall(r'"([A-Z]\w*)"', exports)).union(BLOCKS, HEADS)


def _draft(file: ModelFile, source: object, plugins: Sequence[str]) -> _Draft:
    if file.base:
        if extra := sorted(file.model_fields_set - {"base", "timm", "nc", *Edits.model_fields}):
            raise InputError(f"{source}: `{extra[0]}` cannot stand beside `base`. Change rows with `replace`.")
        draft = _draft(_shipped(file.base.removesuffix(".yaml")), file.base, ())
    elif file.backbone and file.head:
        rows = [_row(raw, number, source, plugins) for number, raw in enumerate(file.backbone + file.head)]
        draft = _Draft(file, Layout(rows, len(file.backbone)))
    else:
        raise InputError(f"{source}: a YOLO YAML needs the lists `backbone` and `head`, or `base`.")
    if file.timm:
        draft.layout = with_timm_backbone(draft.layout, source, file.timm.name, file.timm.omit)
    _edit(draft, file, source, plugins)
    return draft


def _row(raw: RawRow | Row, number: int, source: object, plugins: Sequence[str]) -> Row:
    row, place = Row(*raw), f"{source}: row {number}"
    for given in row.sources:
        if not (-number <= given < number or given == IMAGE):
            raise InputError(f"{place} reads row {given}, but a row can only read earlier ones, counted from 0.")
    if row.block in plugins and row.block not in HEADS:
        row = row._replace(block=PLUGIN + row.block)
    elif row.block not in _known_blocks() and not re.fullmatch(r"(nn|torchvision\.ops)\.[A-Z]\w*", row.block):
        raise InputError(
            f"{place}: there is no block {row.block!r}. {suggest(row.block, [*_known_blocks(), *plugins])} {_OWN_CODE}"
        )
    if row.block == "TorchVision" and row.args[2:3] not in ([None], ["None"]):
        raise InputError(
            f"{place}: TorchVision would download weights whatever `init` says. Write None as its third argument, "
            "or use the suite's `backbone` with `init: imagenet`."
        )
    return row.renumbered(lambda given: given + number if given < 0 else given)


def _edit(draft: _Draft, edits: Edits, source: object, plugins: Sequence[str]) -> None:
    draft.scale = edits.scale or draft.scale
    rows = draft.layout.rows
    for number, new in edits.replace.items():
        if not 0 <= number < len(rows):
            raise InputError(f"{source}: replace: there is no row {number}; the rows are 0 to {len(rows) - 1}.")
        rows[number] = _row(rows[number]._replace(block=new) if isinstance(new, str) else new, number, source, plugins)
    if rows[-1].block not in HEADS:
        raise InputError(f"{source}: the last row must be one of {', '.join(HEADS)}.")
    additions = [(number, _row((-1, *new), number + 1, source, plugins)) for number, new in edits.insert.items()]
    for entry in edits.attention:
        row = Row(-1, 1, _attention_block(entry.block, source, plugins), [entry.args] if entry.args else [])
        additions += [(number, row) for number in _places(entry, draft.layout)]
    # From the last row back, so that every place refers to the rows as they were.
    for number, row in sorted(additions, key=lambda addition: addition[0])[::-1]:
        if not 0 <= number < len(rows) - 1:
            raise InputError(f"{source}: a new block can follow rows 0 to {len(rows) - 2}, not row {number}.")
        draft.layout = insert_after(draft.layout, number, row)
    for kind, choice in edits.loss.model_dump(exclude_none=True).items():
        draft.losses[kind] = _loss(kind, choice, f"{source}: loss.{kind}", plugins)


def _places(attention: Attention, layout: Layout) -> list[int]:
    if attention.at == "backbone":
        return [layout.neck_start - 1]
    if attention.at == "neck":
        return layout.rows[-1].sources[-2:]
    return attention.at if isinstance(attention.at, list) else [attention.at]


def _attention_block(name: str, source: object, plugins: Sequence[str]) -> str:
    if name in plugins:
        return PLUGIN + name
    if name.lower() not in ATTENTION_BLOCKS:
        known = [*ATTENTION_BLOCKS, *plugins]
        raise InputError(f"{source}: attention.block: there is no block {name!r}. {suggest(name, known)} {_OWN_CODE}")
    return ATTENTION_BLOCKS[name.lower()]


def _loss(kind: str, choice: dict[str, Any], place: str, plugins: Sequence[str]) -> dict[str, Any]:
    known = LOSS_PARAMETERS[kind]
    if "name" not in choice:
        raise InputError(f"{place}: `name` is missing. Known: {', '.join(known)}.")
    name = str(choice.pop("name"))
    if name in plugins:
        return {"name": PLUGIN + name, **choice}
    if name.lower() not in known:
        raise InputError(f"{place}: there is no such loss as {name!r}. {suggest(name, [*known, *plugins])} {_OWN_CODE}")
    return {"name": name.lower(), **validate(known[name.lower()], choice, place).model_dump()}


def _scaling(draft: _Draft, source: object) -> dict[str, Any]:
    file, scale = draft.file, draft.scale
    if not file.scales:
        if scale:
            raise InputError(f"{source} comes in one size, so `scale: {scale}` cannot take effect.")
        return {"scale": "only", "scales": {"only": [file.depth_multiple, file.width_multiple, 2**16]}}
    scale = scale or next(iter(file.scales))
    if scale not in file.scales:
        raise InputError(f"{source} has no scale {scale!r}. It has {', '.join(file.scales)}.")
    return {"scale": scale, "scales": {scale: list(file.scales[scale])}}


def _head_settings(draft: _Draft, options: Options, source: object) -> dict[str, Any]:
    head = draft.layout.rows[-1].block
    if head == "RTDETRDecoder":
        if draft.losses:
            raise InputError(
                f"{source}: `loss` cannot take effect on RT-DETR, whose matching is tied to its own losses. Remove it."
            )
        if options.nms:
            raise InputError(f"{source}: RT-DETR has no head that needs NMS. Remove `nms`.")
        return {"notes": ["Predicts without NMS."]}
    two_heads = draft.file.end2end or head == "v10Detect"
    if options.nms is False and not two_heads:
        raise InputError(f"{source} has no NMS-free head, so `nms: false` cannot take effect.")
    settings: dict[str, Any] = {}
    if two_heads:
        settings = {"end2end": True, "nms": bool(options.nms)}
        used = "one-to-many head and NMS" if options.nms else "one-to-one head, without NMS"
        settings["notes"] = [f"Predicts with its {used}."]
    if losses := {kind: loss for kind, loss in draft.losses.items() if loss["name"] != STOCK_LOSSES[kind]}:
        settings["loss"] = losses
    return settings
