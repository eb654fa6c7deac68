"""What a figure says of itself, and its numbers as a table."""

from bench.cam.heatmap import Heatmap
from bench.cam.options import METHODS, POOLING_GRADIENTS
from bench.cam.store import About, Estimate, Measure, Sheet, read
from bench.report import table as tables
from bench.report.measures import listing
from bench.report.results import stamps_of
from bench.report.table import MISSING, Cell, Table
from bench.runs.records import leak_warnings

_WITHOUT_GRADIENTS = {
    "eigencam": "EigenCAM is the first principal component of a layer's activations",
    "features": "A feature map is the mean magnitude of a layer's channels",
}
MEASURES = (
    "Energy is the share of a map's sum that lies inside the labelled boxes, and pointing is how often its peak does; "
    "a uniform map scores the boxes' share of the photo on both. They are means over the test photos that hold such "
    "an object, and a photo with no map scores as a uniform one. The 95% intervals cover the choice of test photos, "
    "not the luck of training."
)


def subject(sheet: Sheet) -> str:
    """Such as `LayerCAM of all detections`, as far as the columns agree."""
    views = [column.view for column in sheet.columns]
    methods = listing(list(dict.fromkeys(METHODS[view.method] for view in views)))
    targets = {view.target if view.uses_gradients else None for view in views}
    return f"{methods} of {views[0].target}" if len(targets) == 1 and None not in targets else methods


def headings(sheet: Sheet) -> list[list[str]]:
    """For each column its model, its layer, and whatever else differs between columns."""
    views = [column.view for column in sheet.columns]
    found = []
    for column, view in zip(sheet.columns, views, strict=True):
        types = read(column.about_file, About).types
        lines = [
            column.model,
            types if types.casefold().split()[0] == view.layer.casefold() else f"{view.layer}: {types}",
        ]
        if len({each.method for each in views}) > 1:
            lines.append(METHODS[view.method])
        if len({each.target if each.uses_gradients else None for each in views}) > 1:
            lines.append(str(view.target) if view.uses_gradients else "no target")
        found.append(lines)
    return found


def caption(sheet: Sheet) -> str:
    views = [column.view for column in sheet.columns]
    study = sheet.columns[0].run.study
    sentences = [f"{subject(sheet)}. Each map is scaled from zero to its own peak."]
    if any(len(read(column.about_file, About).paths) > 1 for column in sheet.columns):
        sentences.append("The maps of several layers in one column are added up.")
    if explained := [column for column in sheet.columns if column.view.uses_gradients]:
        limits = {column.model: read(column.about_file, About).confidence for column in explained}
        chosen = "the threshold chosen on validation" if explained[0].confidence is None else "the given confidence"
        each = ", ".join(f"{model} {limit:.2f}" for model, limit in limits.items())
        sentences.append(f"Thin boxes are the detections whose log-odds are explained, at {chosen} ({each}).")
    sentences += idle_layers(sheet)
    for method in dict.fromkeys(view.method for view in views):
        if method in _WITHOUT_GRADIENTS:
            sentences.append(f"{_WITHOUT_GRADIENTS[method]}; it uses no gradient and explains no detection.")
        if method in POOLING_GRADIENTS and any(v.method == method and v.target.is_one_detection for v in views):
            sentences.append(f"{METHODS[method]} cannot tell one detection from similar objects; LayerCAM can.")
    if any(shot.boxes is not None for shot in sheet.shots):
        sentences.append("Boxes on the photo are the labels.")
    seeds = "/".join(dict.fromkeys(str(column.run.row.seed) for column in sheet.columns))
    sentences.append(f"Seed {seeds}{', first fold' * (study.data.folds > 1)}.")
    return " ".join([*sentences, *[MEASURES] * sheet.measured, *sheet.notes])


def idle_layers(sheet: Sheet) -> list[str]:
    """Without this, a sum of layers would seem to show a block that the detections never passed through."""
    found = []
    for column in sheet.columns:
        maps = [Heatmap.load(column.map_file(shot.digest)) for shot in sheet.shots]
        explained = [heatmap.idle for heatmap in maps if len(heatmap.detections)]
        if explained and (idle := [layer for layer in explained[0] if all(layer in each for each in explained)]):
            found.append(f"In {column.model}, no detection shown depends on {', '.join(idle)}.")
    why = "Such layers add nothing to a map; one that feeds only other levels of the neck is a common case."
    return [*dict.fromkeys(found), why] if found else []


def percent(estimate: Estimate) -> str:
    interval = " [{:.1f}, {:.1f}]".format(*(100 * end for end in estimate.interval)) if estimate.interval else ""
    return f"{100 * estimate.value:.1f}{interval}"


def measure_table(sheet: Sheet) -> Table:
    titles = ("Photos", "With a map", "Energy %", "Pointing %", "Uniform %", "Energy − uniform")
    rows = []
    for column, heading in zip(sheet.columns, headings(sheet), strict=True):
        measure = read(column.measure_file, Measure)
        estimates = (measure.energy, measure.pointing, measure.uniform, measure.energy_above_uniform)
        rows.append(
            [
                Cell(column.model),
                Cell(", ".join(heading[1:])),
                *(Cell(str(count), count) for count in (measure.images, measure.mapped)),
                *(Cell(percent(each) if measure.mapped or each is measure.uniform else MISSING) for each in estimates),
            ]
        )
    columns = [tables.Column("Model", "left"), tables.Column("Layer", "left"), *map(tables.Column, titles)]
    notes = [MEASURES, *(f"{stamp}." for stamp in stamps(sheet))]
    notes += leak_warnings(column.run.row for column in sheet.columns)
    return Table(sheet.title, f"{subject(sheet)}, on the test split.", columns, rows, notes, name=sheet.name)


def stamps(sheet: Sheet) -> list[str]:
    study = sheet.columns[0].run.study
    return stamps_of(study.data, study.quick)
