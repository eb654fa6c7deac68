"""Tables about the experiment rather than its scores: data, protocol, cost, and what a paper reported."""

from dataclasses import replace

import numpy as np

from bench.report.measures import STYLES, TIMED, Style, listing
from bench.report.notes import data_notes, definitions, hardware_notes, protocol, settings, start_text, table_notes
from bench.report.options import COSTS, Figures, Reported, TableOptions
from bench.report.results import Model, Results
from bench.report.table import MISSING, Cell, Column, Table
from bench.report.tables.cells import Series, counts, embolden, figure, labels, measured, transposed

_SPLITS = {"train": "Train", "val": "Validation", "test": "Test"}
_SETTINGS = {"imgsz": "Input", "epochs": "Epochs", "batch": "Batch", "optimizer": "Optimiser", "lr": "Learning rate"}


def dataset_table(results: Results) -> Table:
    classes, data = results.truth.classes, results.data
    splits = {}
    if data and data.train_counts:
        images, objects = np.array([data.train_counts[name] for name in data.classes]).T
        splits["train"] = [*images, data.images["train"]], [*objects, objects.sum()]
    for name, truth in sorted(results.truths.items(), key=lambda item: item[0] != "val"):
        if truth.classes == classes:
            splits[name] = (
                [*(truth.counts > 0).sum(axis=0), len(truth.image_ids)],
                [*truth.objects, truth.objects.sum()],
            )
    series = [labels("No.", [*range(1, len(classes) + 1), ""], "right"), labels("Class", [*classes, "All"])]
    for name, (images, objects) in splits.items():
        series += [
            counts("Images", images, _SPLITS.get(name, name)),
            counts("Objects", objects, _SPLITS.get(name, name)),
        ]
    caption = "Images that hold each class, and its objects. All counts each image once, empty ones included."
    if data and data.folds > 1:
        caption += f" Train is that of the first of {data.folds} folds; the other sets are pooled over the folds."
    return Table("", caption, *transposed(series), data_notes(results), [len(classes)])


def cost_table(results: Results, options: TableOptions, models: list[Model]) -> Table:
    measures = options.columns or COSTS
    series = [
        labels("Model", (model.name for model in models)),
        labels("Input", (model.row.recipe.imgsz if model.row else MISSING for model in models), "right"),
    ]
    for measure in measures:
        series += measured(models, measure)
        if measure in ("params", "trainable_params"):  # in full, since a block may add only a few thousand
            series[-1] = _exact(models, measure)
    if not options.columns:
        minutes = Style("Training", "min", 1 / 60)
        spent = ([sum(record.train_seconds for record in run.records) or np.nan for run in m.runs] for m in models)
        series.append(Series(Column(minutes.title), [figure(seconds, minutes, spread=False) for seconds in spent]))
    caption = f"{definitions(results, measures)} Training time is per seed, and jobs may have shared a device."
    notes = hardware_notes(models) if set(measures) & set(TIMED) else []
    return Table("", caption, *transposed(series), notes + table_notes(results, models))


def _exact(models: list[Model], measure: str) -> Series:
    style = replace(STYLES[measure], unit="", scale=1, digits=0)
    cells = [figure(model.values(measure), style, spread=False) for model in models]
    return Series(Column(style.title), embolden(cells, style.merit))


def protocol_table(results: Results, options: TableOptions, models: list[Model]) -> Table:
    models = [model for model in models if model.records]
    recipes = [settings(model) for model in models]
    series = [
        labels("Model", (model.name for model in models)),
        labels("Framework", (model.adapter for model in models)),
        labels("Initial weights", map(start_text, models)),
        *(labels(title, (recipe[key] for recipe in recipes), "right") for key, title in _SETTINGS.items()),
        labels("Best epoch", (_span([record.best_epoch for record in m.records], "d") for m in models), "right"),
        labels("Threshold", (_span([run.threshold for run in m.runs], "#.2g") for m in models), "right"),
    ]
    notes = []
    if recipes:
        shared = {key: value for key, value in recipes[0].items() if all(other[key] == value for other in recipes)}
        notes.append(f"All rows: {', '.join(f'{k} {v}' for k, v in shared.items() if k not in _SETTINGS)}.")
        notes.append(f"Trained on {machines_text(models)}, with {versions_text(models)}.")
    caption = "The best epoch and the confidence threshold were chosen on validation; ranges are over seeds."
    return Table("", caption, *transposed(series), notes + table_notes(results, models))


def machines_text(models: list[Model]) -> str:
    return listing(list(dict.fromkeys(record.hardware for model in models for record in model.records)))


def versions_text(models: list[Model]) -> str:
    versions = {
        f"{name} {version}" for m in models for record in m.records for name, version in record.versions.items()
    }
    return listing(sorted(versions), len(versions))


def _span(values: list[int] | list[float], style: str) -> str:
    return "–".join(dict.fromkeys([format(min(values), style), format(max(values), style)]))


def reported_table(results: Results, reported: Reported) -> Table:
    models = [model for model in results.done if model.name in reported.models]
    series = [labels("Model", (model.name for model in models))]
    measures = [
        key for key in Figures.model_fields if any(getattr(reported.models[m.name], key) is not None for m in models)
    ]
    for measure in measures:
        style = STYLES[measure]
        for ours in measured(models, measure, spread=False):
            title = "Measured" + ours.column.title.removeprefix(style.title)
            series.append(
                Series(Column(title, group=style.title), [Cell(cell.text, cell.value) for cell in ours.cells])
            )
        printed = [getattr(reported.models[model.name], measure) for model in models]
        cells = [figure([] if value is None else [value], style) for value in printed]
        series.append(Series(Column("Reported", group=style.title), cells))
    note = (
        f"Reported figures are copied from {reported.source.rstrip('.')}. They were not measured here, and come from "
        "another split, scorer and hardware, so they are neither ranked nor tested."
    )
    notes = [note, *(hardware_notes(models) if set(measures) & set(TIMED) else []), *table_notes(results, models)]
    return Table("", protocol(results, models, spread=False), *transposed(series), notes)
