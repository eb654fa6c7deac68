"""Tables with a row per model and a test per row: comparison, ablation, losses and ensembles."""

from itertools import pairwise

from bench.metrics.uncertainty import ALPHA, POWER
from bench.report.comparisons import Comparison, compare, interval
from bench.report.measures import STYLES, TIMED, counted, number, p_text, points
from bench.report.notes import METHODS, definitions, hardware_notes, protocol, start_text, table_notes
from bench.report.options import TableOptions
from bench.report.results import Model, Results
from bench.report.table import MISSING, TICK, Cell, Column, Table
from bench.report.tables.cells import Series, counts, labels, measured, transposed

_ACCURACY = ["map50", "map50_95", "precision", "recall", "f1"]
_MEASURES = {
    "comparison": [*_ACCURACY, "params", "gflops", "latency_ms"],
    "ablation": [*_ACCURACY, "params", "gflops"],
    "losses": _ACCURACY,
    "ensembles": ["map50", "map50_95", "ar", "params", "gflops", "latency_ms"],
}


def tests_of(results: Results, options: TableOptions, models: list[Model], test: str = "test") -> list[Comparison]:
    done = {model.name: model for model in models if model.scores(test)}
    if options.kind == "ablation" and not options.baseline:
        # By the rows as listed: a step whose predecessor is missing must not take credit for two.
        steps = [(before.name, row.name) for before, row in pairwise(options.rows) if row.marks]
        return compare(results, [(done[b], done[a]) for a, b in steps if a in done and b in done], test)
    singles = [model for model in done.values() if not model.ensemble]
    if options.baseline in done:
        baseline = done[options.baseline]
    elif options.kind == "ensembles" and singles:
        baseline = max(singles, key=lambda model: model.on_validation(results.metric))
    elif options.kind != "losses" and results.baseline and results.baseline.name in done:
        baseline = results.baseline
    elif done:
        baseline = next(iter(done.values()))
    return compare(results, [(model, baseline) for model in done.values()], test)


def compared_table(
    results: Results, options: TableOptions, models: list[Model], comparisons: list[Comparison], test: str = "test"
) -> Table:
    measures = options.columns or _MEASURES[options.kind]
    winners = {comparison.model for comparison in comparisons if comparison.significant}
    series = _labels(options, models)
    for measure in measures:
        series += measured(models, measure, test, spread=measure.startswith("map") or len(measures) < 5)
        if measure == results.metric:
            for model, cell in zip(models, series[-1].cells, strict=True):
                cell.significant = model in winners
    columns, rows = transposed(series + _tests(results, models, comparisons))
    for model, row in zip(models, rows, strict=True):
        if not model.scores(test) and len(row) > len(_labels(options, models)):
            state = "not scored" if model.runs else "failed" if model.failures else "pending"
            row[len(_labels(options, models))] = Cell(state)

    notes = _test_notes(options, comparisons)
    asked = options.baseline or (
        results.options.baseline if options.kind == "comparison" and not options.rows else None
    )
    if asked and comparisons and comparisons[0].baseline.name != asked:
        notes.append(f"The baseline, {asked}, has no results, so {comparisons[0].baseline.name} stands in for it.")
    notes += hardware_notes(models) if set(measures) & set(TIMED) else []
    caption = f"{protocol(results, models, test)} {definitions(results, measures, test)} The best is in bold."
    return Table("", caption, columns, rows, notes + table_notes(results, models, test))


def intervals_table(results: Results, options: TableOptions, comparisons: list[Comparison]) -> Table:
    models = results.done
    series = [labels("Model", (model.name for model in models)), counts("Seeds", (len(m.runs) for m in models))]
    for metric in ("map50", "map50_95"):
        style = STYLES[metric]
        mean = measured(models, metric, spread=False)[0].cells
        bounds = [interval(results, model, metric) for model in models]
        cells = [Cell("", low, interval=(style.text(low), style.text(high))) for low, high in bounds]
        series += [Series(Column("Mean", group=style.title), mean), Series(Column("95% CI", group=style.title), cells)]
    series += _tests(results, models, comparisons)
    caption = protocol(results, models, spread=False)
    if gains := {each.model: Cell(number(100 * each.detectable), each.detectable) for each in comparisons}:
        series.append(Series(Column("Detectable gain"), [gains.get(model, Cell(MISSING)) for model in models]))
        caption += f" The detectable gain is the smallest, in points, that would be found {POWER:.0%} of the time."
    caption += " Intervals include the noise of test images and, where there are several, of seeds."
    notes = _test_notes(options, comparisons) + table_notes(results, models)
    return Table("", caption, *transposed(series), notes)


def _labels(options: TableOptions, models: list[Model]) -> list[Series]:
    given = {row.name: row.marks for row in options.rows}
    marks = [given.get(model.name, []) for model in models]
    series = [labels("Model", (model.name for model in models))]
    if options.kind == "ablation":
        for part in dict.fromkeys(part for row in options.rows for part in row.marks):
            series.append(labels(part, (TICK * (part in parts) for parts in marks), "center"))
    elif options.kind == "losses":
        series += [labels(title, (pair[i] for pair in marks)) for i, title in enumerate(("Box loss", "Class loss"))]
    elif options.kind == "ensembles":
        series.append(labels("Fusion", (METHODS[m.ensemble.method] if m.ensemble else MISSING for m in models)))
    else:
        if any(marks):
            series.append(labels("Family", map(", ".join, marks)))
        if len({start_text(model) for model in models if model.records}) > 1:
            series.append(labels("Initial weights", map(start_text, models)))
    return series


def _tests(results: Results, models: list[Model], comparisons: list[Comparison]) -> list[Series]:
    if not comparisons:
        return []
    differences, ps = {}, {}
    for comparison in comparisons:
        difference = comparison.difference
        low, high = map(points, difference.interval)
        differences[comparison.model] = Cell(points(difference.value), difference.value, interval=(low, high))
        if difference.seeded:
            ps[comparison.model] = Cell(p_text(comparison.p), comparison.p, significant=comparison.significant)
    titled = {f"Δ {STYLES[results.metric].name} [95% CI]": differences, "p": ps}
    return [
        Series(Column(title), [cells.get(model, Cell(MISSING)) for model in models])
        for title, cells in titled.items()
        if cells
    ]


def _test_notes(options: TableOptions, comparisons: list[Comparison]) -> list[str]:
    if not comparisons:
        return []
    against = "the row before" if options.kind == "ablation" and not options.baseline else comparisons[0].baseline.name
    notes = [f"Δ is in percentage points against {against}."]
    seeded = [comparison.difference.seeded for comparison in comparisons]
    if any(seeded):
        notes[0] += (
            " Its interval and p allow for both test images (paired bootstrap) and seeds; p, but not the interval, is "
            f"Holm-corrected for {counted(len(comparisons), 'comparison')}. * marks p < {ALPHA}."
        )
    if not all(seeded):
        notes.append(
            "With one seed, an interval covers the choice of test images alone and cannot tell architectures apart, "
            "so no p is given."
        )
    return notes
