"""The heatmaps under a suite's `cam`. Their maps are kept with the results, and the report draws from those."""

import json
import shutil
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from pathlib import Path

from bench.cam.compute import compute, missing_orders
from bench.cam.options import DEFAULT_LAYER, CamFigure, Target, View, parse_method, split_column
from bench.cam.shots import HeldOutShots
from bench.cam.store import Column, Sheet
from bench.data.photos import SplitData
from bench.errors import InputError
from bench.files import fingerprint, remove_inside, slug, write_text
from bench.report.revision import revision
from bench.report.sections import Section, add_section
from bench.runs.records import STUDY_FILE, StudyRecord, load_study
from bench.runs.stored import finished_models, stored_run
from bench.schema import validate

_SECTION, _STAMP = "heatmaps", ".heatmaps.json"
Say = Callable[[str], None]


def make_declared(results: Path, reports: Path, data: SplitData, device: str, say: Say) -> None:
    """Make the maps that are missing, and draw them. A failure is only said, since it must not cost the table."""
    try:
        study = load_study(results)
        sheets, paths = _sheets(results, study, say), HeldOutShots(results, study).files(data)
        compute(missing_orders(sheets), paths, device, say, lambda cause: say(f"No heatmap: {cause}"))
        _draw(sheets, reports)
        _forget_unused(sheets, results)
    except Exception as error:
        say(f"The heatmaps could not be made: {error}")


def redraw_declared(results: Path, reports: Path, say: Say) -> None:
    """From stored maps alone."""
    try:
        sheets = _sheets(results, load_study(results), say)
        if missing := missing_orders(sheets):
            say(f"Some heatmaps of {', '.join(order.run.row.name for order in missing)} need `bench run` first.")
        _draw(sheets, reports)
    except Exception as error:
        say(f"The heatmaps could not be drawn: {error}")


def _sheets(results: Path, study: StudyRecord, say: Say) -> list[Sheet]:
    test, sheets = HeldOutShots(results, study), []
    for number, keys in enumerate(study.suite.get("cam", []), 1):
        figure = validate(CamFigure, keys, results / STUDY_FILE)
        try:
            sheets.append(_sheet(figure, number, results, study, test))
        except InputError as error:
            say(f"No heatmaps for cam[{number - 1}]: {error}")
    return [sheet for sheet in sheets if sheet.columns]


def _sheet(figure: CamFigure, number: int, results: Path, study: StudyRecord, test: HeldOutShots) -> Sheet:
    target = Target.parse(figure.target)
    columns, absent, notes = [], [], []
    for method, text in product(map(parse_method, figure.method), figure.columns):
        model, layer = split_column(text, [row.name for row in study.rows])
        if model in finished_models(study):
            view = View(layer or DEFAULT_LAYER, method, target)
            columns.append(Column(stored_run(results, study, model), view, results / "heatmaps"))
        else:
            absent.append(model)
    if absent:
        notes.append(f"Left out, for want of a finished run: {', '.join(dict.fromkeys(absent))}.")
    named = figure.images if isinstance(figure.images, list) else []
    # Other data, or a smoke test, may not have the photos that a suite names.
    shots = [test.shot(image) for name in named if (image := test.find(name)) is not None]
    if unknown := [name for name in named if test.find(name) is None]:
        notes.append(f"Not in the test split: {', '.join(unknown)}.")
    if not shots:
        shots = test.drawn(figure.images if isinstance(figure.images, int) else len(named), target)
        notes.append(test.HOW_DRAWN)
    name = f"heatmaps-{number}" + f"-{slug(figure.title).lower()}" * bool(figure.title)
    return Sheet(name, figure.title or "Heatmaps", columns, shots, figure.measure and target.kind != "at", notes)


def _draw(wanted: list[Sheet], reports: Path) -> None:
    sheets = [sheet for sheet in map(_without_gaps, wanted) if sheet.columns]
    made_from = [
        [sheet.name, sheet.title, sheet.notes, [shot.name for shot in sheet.shots]]
        + [[column.model, column.folder.name, *(path.name for path in sheet.files(column))] for column in sheet.columns]
        for sheet in sheets
    ]
    stamp = reports / "sections" / _STAMP
    if not sheets and not stamp.is_file():
        return
    key = fingerprint([revision("cam", "report"), made_from])
    earlier_key, earlier = json.loads(stamp.read_bytes()) if stamp.is_file() else ("", [])
    if key == earlier_key and all((reports / name).is_file() for name in earlier):
        return
    from bench.cam.figure import write_sheet  # matplotlib takes a second
    from bench.cam.wording import measure_table

    write_text(stamp, json.dumps(["", earlier]))
    add_section(reports, _SECTION, Section("Heatmaps", []))  # so that a failure leaves no stale figure on the page
    written = [write_sheet(sheet, reports, "figures", "tables") for sheet in sheets]
    pictures = [picture for drawn, _ in written for picture in drawn]
    tables = [measure_table(sheet) for sheet in sheets if sheet.measured]
    add_section(reports, _SECTION, Section("Heatmaps", pictures, tables))
    files = [f"sections/{_SECTION}.json", *(name for _, names in written for name in names)]
    remove_inside(reports, set(earlier) - set(files))
    write_text(stamp, json.dumps([key, files]))


def _without_gaps(sheet: Sheet) -> Sheet:
    gaps = [f"{column.model}:{column.view.layer}" for column in sheet.columns if not sheet.has(column)]
    notes = sheet.notes + [f"Left out, since their maps were not made: {', '.join(gaps)}."] * bool(gaps)
    return replace(sheet, columns=list(filter(sheet.has, sheet.columns)), notes=notes)


def _forget_unused(sheets: list[Sheet], results: Path) -> None:
    used = {column.folder for sheet in sheets for column in sheet.columns}
    for about in list((results / "heatmaps").glob("*/about.json")):
        if about.parent not in used:
            shutil.rmtree(about.parent)
