"""`bench cam`: a figure of a stored study, asked for on the spot. It changes nothing in the results folder."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from bench.cam import wording
from bench.cam.compute import compute, missing_orders
from bench.cam.heatmap import Heatmap
from bench.cam.options import (
    DEFAULT_IMAGES,
    DEFAULT_LAYER,
    DEFAULT_METHOD,
    Target,
    View,
    class_number,
    parse_method,
    split_column,
)
from bench.cam.shots import HeldOutShots, own_shots
from bench.cam.store import About, Column, Measure, Sheet, read
from bench.errors import InputError, check_confidence
from bench.files import atomic, cache_dir, fingerprint, fresh_log, slug, write_text
from bench.report.table import Table
from bench.runs.executor import call
from bench.runs.records import StudyRecord, load_study
from bench.runs.stored import finished_models, stored_run, studied_data
from bench.suite.request import Request

_FOLDER = "heatmaps"


@dataclass(frozen=True)
class Choices:
    """The flags of `bench cam`. Each model gets a column for each layer, method and target."""

    models: Sequence[str] = ()  # `MODEL` or `MODEL:LAYER`; by default every finished row
    layers: Sequence[str] = ()
    methods: Sequence[str] = ()
    targets: Sequence[str] = ()
    images: Sequence[str | Path] = ()
    count: int = DEFAULT_IMAGES
    seed: int | None = None
    confidence: float | None = None
    measure: bool | None = None  # by default, unless `images` are given
    arrays: bool = False
    device: str | None = None


@dataclass(frozen=True)
class Heatmaps:
    figures: list[Path]  # each page as PNG, with a PDF beside it
    caption: str
    columns: list[dict[str, Any]]  # model, seed, layer, paths, method, target, confidence, measure, and maps
    table: Table | None  # of the measures
    idle: list[str]  # the caption's sentences on layers that add nothing to their column


def make_heatmaps(request: Request, choices: Choices, say: Callable[[str], None]) -> Heatmaps:
    if choices.count < 1:
        raise InputError(f"--count must be at least 1, not {choices.count}.")
    check_confidence(choices.confidence)
    study = load_study(request.results)
    sheet, paths = _sheet(request, study, _columns(request.results, study, choices), choices, say)
    compute(missing_orders([sheet]), paths, choices.device or "auto", say, _stop)

    from bench.cam.figure import write_sheet  # matplotlib takes a second

    pictures, _ = write_sheet(sheet, request.reports, _FOLDER, _FOLDER)
    write_text(request.reports / _FOLDER / f"{sheet.name}.txt", "".join(f"{p.file}: {p.caption}\n" for p in pictures))
    arrays = request.reports / _FOLDER / sheet.name if choices.arrays else None
    return Heatmaps(
        [request.reports / picture.file for picture in pictures],
        wording.caption(sheet),
        [_describe(sheet, number, arrays) for number in range(len(sheet.columns))],
        wording.measure_table(sheet) if sheet.measured else None,
        wording.idle_layers(sheet),
    )


def list_layers(request: Request, model: str | None, seed: int | None, inside: Sequence[str]) -> list[dict[str, Any]]:
    study = load_study(request.results)
    if model is None:
        model, *others = _trained(study)
        if others:
            raise InputError(f"Layers are listed for one model. Give --model one of {', '.join([model, *others])}.")
    run = stored_run(request.results, study, model, seed)
    answer = call("bench.cam.worker:list_layers", (run, inside), fresh_log("heatmaps", run.results), lambda value: None)
    return answer.value if answer.kind == "result" else _stop(f"{model}: {answer.value}")


def _stop(cause: str) -> NoReturn:
    raise InputError(cause)


def _trained(study: StudyRecord) -> list[str]:
    if not (models := finished_models(study)):
        raise InputError(f"No model of {study.name} has finished training. `bench status` shows where they stand.")
    return models


def _columns(results: Path, study: StudyRecord, choices: Choices) -> list[Column]:
    methods = [parse_method(text) for text in choices.methods or [DEFAULT_METHOD]]
    targets = [Target.parse(text) for text in choices.targets or ["all"]]
    for target in targets:
        if target.kind == "class":
            class_number(target.name, study.data.classes)
    if choices.targets and not any(View(method=method).uses_gradients for method in methods):
        raise InputError("That method uses no gradient, so it has no --target. Drop it, or use --method layercam.")
    columns = {}
    for text in choices.models or _trained(study):
        model, own_layer = split_column(text, [row.name for row in study.rows])
        run = stored_run(results, study, model, choices.seed)
        for layer in [own_layer] if own_layer else choices.layers or [DEFAULT_LAYER]:
            for view in (View(layer, method, target) for method in methods for target in targets):
                columns[model, view] = Column(run, view, cache_dir() / _FOLDER, choices.confidence)
    return list(columns.values())


def _sheet(
    request: Request, study: StudyRecord, columns: list[Column], choices: Choices, say: Callable[[str], None]
) -> tuple[Sheet, dict[str, Path]]:
    """The figure, and by digest the files that the models are given."""
    test, targets = HeldOutShots(request.results, study), [column.view.target for column in columns]
    if any(target.kind == "at" for target in targets) and (choices.measure or not choices.images):
        raise InputError("--target at:X,Y is a place in your own photo. Give that photo, and no --measure.")
    own = own_shots(choices.images)
    shots, notes = (own, []) if own else (test.drawn(choices.count, targets[0]), [test.HOW_DRAWN])
    sheet = Sheet("", "Heatmaps", columns, shots, not own if choices.measure is None else choices.measure, notes)
    paths = {shot.digest: shot.picture for shot in own}
    if any(order.measured or not own for order in missing_orders([sheet])):
        try:
            paths |= test.files(studied_data(request, say))
        except InputError as error:
            if choices.measure:
                raise InputError(f"--measure needs the test photos. {error}") from error
            say(f"The test photos are not at hand, so their thumbnails are used and nothing is measured. {error}")
            small = [replace(shot, digest=own_shots([shot.picture])[0].digest) for shot in shots]
            notes.append("The models were given the study's thumbnails of them.")
            sheet, paths = replace(sheet, shots=small, measured=False), {shot.digest: shot.picture for shot in small}
    key = fingerprint([[column.folder.name, *(path.name for path in sheet.files(column))] for column in columns])
    parts = [*(column.model for column in columns), *(part for c in columns for part in (c.view.layer, c.view.method))]
    return replace(sheet, name=f"{slug('_'.join(dict.fromkeys(parts)))}_{key[:6]}"), paths


def _describe(sheet: Sheet, number: int, arrays: Path | None) -> dict[str, Any]:
    """Saves the column's raw arrays on the way, if they have a folder."""
    column, maps = sheet.columns[number], []
    for row, shot in enumerate(sheet.shots, 1):
        heatmap, file = Heatmap.load(column.map_file(shot.digest)), None
        if arrays and not heatmap.statement:
            label = slug(f"{column.model}-{column.view.layer}-{column.view.method}")
            file = arrays / f"{row}-{slug(Path(shot.name).stem)}_{number + 1}-{label}.npz"
            found = heatmap.detections
            classes = np.array(column.run.classes)[found.labels]
            with atomic(file) as partial:
                np.savez(partial, map=heatmap.on_photo(), boxes=found.boxes, scores=found.scores, classes=classes)
        maps.append({"image": shot.name, "statement": heatmap.statement, "array": file})
    about, view = read(column.about_file, About), column.view
    return {
        "model": column.model,
        "seed": column.run.row.seed,
        "layer": view.layer,
        "paths": about.paths,
        "method": view.method,
        "target": str(view.target) if view.uses_gradients else None,
        "confidence": about.confidence if view.uses_gradients else None,
        "measure": asdict(read(column.measure_file, Measure)) if sheet.measured else None,
        "maps": maps,
    }
