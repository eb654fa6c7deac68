"""`bench run`, `status` and `report`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from bench import api
from bench.cli.output import Json, console, print_json, print_table
from bench.errors import InputError

if TYPE_CHECKING:
    from bench.report.build import Report
    from bench.runs.preview import Preview

Suite = Annotated[str, Option(metavar="NAME|FILE", help="A shipped suite, such as demo, or a suite file.")]
Data = Annotated[str | None, Option(metavar="PATH|NAME", help="This dataset instead of the suite's.")]
Quick = Annotated[bool, Option("--quick", help="A smoke test: brief, small and from scratch.")]
Name = Annotated[str | None, Option(help="The study's name, instead of the one made from these flags.")]
Out = Annotated[Path, Option(metavar="DIR", help="The folder that holds results/ and reports/.")]


def run(
    suite: Suite,
    data: Data = None,
    models: Annotated[str | None, Option(metavar="A,B", help="Only these rows or catalogue models.")] = None,
    seeds: Annotated[str | None, Option(metavar="0,1", help="These seeds instead of the suite's.")] = None,
    epochs: Annotated[int | None, Option(help="For every model.")] = None,
    imgsz: Annotated[str | None, Option(metavar="N|WxH", help="Input size, for every model.")] = None,
    batch: Annotated[int | None, Option(help="For every model.")] = None,
    init: Annotated[str | None, Option(metavar="scratch|imagenet|coco|FILE", help="Initial weights.")] = None,
    device: Annotated[str | None, Option(metavar="cpu|0,1", help="By default the first GPU, if any.")] = None,
    jobs: Annotated[int | None, Option(help="Jobs at once; by default as many as fit.")] = None,
    executor: Annotated[str, Option(metavar="local|ray", help="This machine, or a Ray cluster.")] = "local",
    quick: Quick = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would train, be reused or be missing.")] = False,
    name: Name = None,
    out: Out = Path(),
    as_json: Json = False,
) -> None:
    """Train a suite's models, score them and write the report."""
    flags = api.RunFlags(data=data, quick=quick, name=name, out=out, epochs=epochs, imgsz=imgsz, batch=batch, init=init)
    flags["models"], flags["seeds"] = None if models is None else _items(models), _seeds(seeds)
    if dry_run:
        return _show_preview(api.plan(suite, **flags), as_json)
    try:
        outcome = api.run(suite, device=device, jobs=jobs, executor=executor, **flags)
    except KeyboardInterrupt:
        typer.echo("Interrupted. The same command resumes from the last finished epoch.", err=True)
        raise typer.Exit(130) from None
    _show_report(outcome, as_json)
    raise typer.Exit(int(any(row["status"] == "failed" for row in outcome.scores)))


def status(
    suite: Suite, data: Data = None, quick: Quick = False, name: Name = None, out: Out = Path(), as_json: Json = False
) -> None:
    """Show where each row of a study stands."""
    found = api.status(suite, data=data, quick=quick, name=name, out=out)
    if as_json:
        return print_json(asdict(found))
    console().print(f"{found.study}{' (synthetic data)' * found.synthetic}{': running now' * found.running}")
    print_table(
        ("Model", "Seed", "Status", "Epochs", f"Best val {found.metric}"),
        (
            (row.model, row.seed, row.status, f"{row.epochs_done}/{row.epochs}", _figure(row.best_val))
            for row in found.rows
        ),
    )
    for row in found.rows:
        if row.cause:
            typer.echo(f"{row.model} seed {row.seed}: {row.cause}\n  Its log is {row.log}")


def report(
    suite: Suite, data: Data = None, quick: Quick = False, name: Name = None, out: Out = Path(), as_json: Json = False
) -> None:
    """Write a study's tables, figures and page from its stored predictions."""
    _show_report(api.report(suite, data=data, quick=quick, name=name, out=out), as_json)


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.replace("，", ",").split(",") if item.strip()]


def _seeds(text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(item) for item in _items(text)]
    except ValueError:
        raise InputError(f"--seeds takes whole numbers such as 0,1,2, not {text!r}.") from None


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def _show_report(outcome: Report, as_json: bool) -> None:
    if as_json:
        return print_json({"scores": outcome.scores, "report": outcome.index})
    outcome.show(console())


def _show_preview(preview: Preview, as_json: bool) -> None:
    if as_json:
        return print_json(asdict(preview))
    typer.echo("\n".join([f"Study: {preview.study}. {preview.description}".strip(), *preview.data, *preview.own_code]))
    seeds_by_line: dict[tuple[str, ...], dict[int, None]] = {}
    for job in preview.jobs:
        model = job.model if job.study == preview.study else f"{job.study}/{job.model}"
        line = (model, job.action, job.init + ", to download" * job.download, job.change)
        seeds_by_line.setdefault(line, {})[job.seed] = None
    print_table(
        ("Model", "Seeds", "Action", "Initial weights", ""),
        ((model, ",".join(map(str, seeds)), *rest) for (model, *rest), seeds in seeds_by_line.items()),
    )
    to_train = sum(job.action in ("train", "resume") for job in preview.jobs)
    typer.echo(f"{to_train} to train, {len(preview.jobs) - to_train} reused.")
    if to_train and preview.own_code:
        typer.echo("Your code has not been run. --quick in place of --dry-run tries it briefly.")
    for directions in preview.downloads:
        typer.echo(f"To download: {directions}")
    for directions in preview.missing:
        typer.echo(f"Missing: {directions}")
