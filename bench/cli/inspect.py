"""`bench models` and `doctor`."""

from dataclasses import asdict
from typing import Annotated

import typer

from bench import api
from bench.cli.output import Json, print_json, print_table


def models(
    name: Annotated[str | None, typer.Argument(help="A catalogue name, a config file, or a row of --suite.")] = None,
    classes: Annotated[int, typer.Option(help="The number of classes to count with.")] = 80,
    imgsz: Annotated[str, typer.Option(metavar="N|WxH", help="The input size to count at.")] = "640",
    suite: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="The suite that defines NAME.")] = None,
    as_json: Json = False,
) -> None:
    """List the catalogue, or show one model's cost and layers."""
    if name is None:
        return _show_catalogue(as_json)
    found = api.model(name, classes=classes, imgsz=imgsz, suite=suite)
    if as_json:
        return print_json(found)
    print_table(("Layer", "Type", "Parameters"), ((x["name"], x["type"], f"{x['params']:,}") for x in found["layers"]))
    gflops = "missing" if found["gflops"] is None else f"{found['gflops']:.2f}"
    typer.echo(f"\n{name} ({found['adapter']}), {classes} classes, input {found['imgsz']}")
    typer.echo(f"Parameters: {found['params']:,} ({found['trainable_params']:,} trainable)\nGFLOPs: {gflops}")
    for key in ("source", "fidelity", "departures", "plugins"):
        if found.get(key):
            typer.echo(f"{key.capitalize()}: {found[key]}")


def doctor(as_json: Json = False) -> None:
    """Show versions and devices, and check that each adapter works."""
    found = api.doctor()
    if as_json:
        print_json(asdict(found))
    else:
        print_table(("Package", "Version"), found.versions.items())
        print_table(("Device", "Name", "Automatic precision"), (tuple(device.values()) for device in found.devices))
        lines = [f"Adapter {name}: {state}" for name, state in found.adapters.items()]
        typer.echo("\n".join(["", *lines, f"Cache: {found.cache}", *found.advice]))
    raise typer.Exit(0 if found.healthy else 1)


def _show_catalogue(as_json: bool) -> None:
    entries = api.models()
    if as_json:
        return print_json({"models": {name: entry.model_dump(exclude_none=True) for name, entry in entries.items()}})
    print_table(
        ("Model", "Adapter", "Starts from", "Fidelity"),
        ((name, x.adapter, ", ".join([*x.weights, "scratch"]), x.fidelity) for name, x in entries.items()),
    )
