"""`bench cam`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from bench import api
from bench.cli.output import Json, console, print_json, print_table
from bench.cli.study import Data, Name, Out, Quick, Suite, _items
from bench.errors import InputError

if TYPE_CHECKING:
    from bench.cam.command import Heatmaps

Several = list[str] | None
_MOST_STATEMENTS = 12


def cam(
    suite: Suite,
    images: Annotated[list[Path] | None, Argument(help="Photos or folders. By default, some test photos.")] = None,
    model: Annotated[Several, Option(metavar="M[:LAYER],…", help="Rows of the study. By default all.")] = None,
    layer: Annotated[
        Several, Option(metavar="L,…", help="backbone (the default), neck, a type such as SPPF, or a path.")
    ] = None,
    method: Annotated[
        Several,
        Option(metavar="NAME,…", help="layercam (the default), hirescam, gradcam, gradcam++, eigencam, features."),
    ] = None,
    target: Annotated[
        Several, Option(metavar="T", help="all (the default), class:NAME, detection:N or at:X,Y. May be repeated.")
    ] = None,
    show_list: Annotated[bool, Option("--list", help="Show a model's layers; with --layer, what is inside.")] = False,
    count: Annotated[int, Option(help="How many test photos to show.")] = 4,
    seed: Annotated[int | None, Option(help="By default each model's first.")] = None,
    confidence: Annotated[float | None, Option(help="By default the threshold chosen on validation.")] = None,
    measure: Annotated[
        bool | None, Option(help="Score the maps over the test split. By default, unless photos are given.")
    ] = None,
    arrays: Annotated[bool, Option("--arrays", help="Also save each raw map at its photo's size.")] = False,
    device: Annotated[str | None, Option(metavar="cpu|0", help="By default the first GPU, if any.")] = None,
    data: Data = None,
    quick: Quick = False,
    name: Name = None,
    out: Out = Path(),
    as_json: Json = False,
) -> None:
    """Draw and measure heatmaps of any layer of a study's models."""
    flags = api.StudyFlags(data=data, quick=quick, name=name, out=out)
    models, layers, methods = (_items(",".join(given or [])) for given in (model, layer, method))
    if show_list:
        if len(models) > 1:
            raise InputError("--list shows one model's layers. Name only one with --model.")
        return _show_layers(api.cam_layers(suite, *models, inside=layers, seed=seed, **flags), bool(layers), as_json)
    made = api.cam(
        suite,
        images or [],
        models=models,
        layers=layers,
        methods=methods,
        targets=target or [],
        count=count,
        seed=seed,
        confidence=confidence,
        measure=measure,
        arrays=arrays,
        device=device,
        **flags,
    )
    if as_json:
        return print_json({"figures": made.figures, "caption": made.caption, "columns": made.columns})
    _show_heatmaps(made)


def _show_layers(layers: list[dict[str, Any]], is_narrowed: bool, as_json: bool) -> None:
    if as_json:
        return print_json({"layers": layers})
    shown = [each for each in layers if each["main"] or is_narrowed] or layers
    print_table(
        ("Path", "Type", "Role", "Channels", "Strides", "Layout"),
        (
            (
                row["path"],
                row["type"],
                *(", ".join(map(str, row[key])) for key in ("roles", "channels", "strides")),
                row["layout"],
            )
            for row in shown
        ),
    )
    if not is_narrowed:
        console().print(f"Types at any depth: {', '.join(sorted({each['type'] for each in layers}))}.")
        console().print(f"--list --layer PATH shows the layers inside one; --json shows all {len(layers)}.")


def _show_heatmaps(made: Heatmaps) -> None:
    from bench.report.formats import terminal
    from bench.report.table import plain

    if made.table:
        terminal.print_table(console(), made.table)
    maps = [(column, each) for column in made.columns for each in column["maps"]]
    lines = [
        f"{c['model']}:{c['layer']} on {each['image']}: {each['statement']}." for c, each in maps if each["statement"]
    ]
    for line in list(dict.fromkeys(lines))[:_MOST_STATEMENTS]:
        typer.echo(plain(line))
    if len(lines) > _MOST_STATEMENTS:
        typer.echo("The figure and --json have the other statements.")
    if made.idle:
        typer.echo(plain(f"{' '.join(made.idle)} --method eigencam shows them all the same."))
    for folder in {each["array"].parent for _, each in maps if each["array"]}:
        typer.echo(f"Arrays: {folder}")
    for figure in made.figures:
        typer.echo(f"Figure: {figure}")
