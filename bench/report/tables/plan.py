"""Which tables a report has, in what order and under what names."""

from dataclasses import dataclass, field, replace

from bench.files import slug
from bench.report.comparisons import Comparison
from bench.report.measures import listing
from bench.report.options import TableOptions
from bench.report.results import Model, Results
from bench.report.table import Table, plain
from bench.report.tables.compared import compared_table, intervals_table, tests_of
from bench.report.tables.context import cost_table, dataset_table, protocol_table, reported_table
from bench.report.tables.detailed import counting_table, errors_table, per_class_table, repeats_table

_TITLES = {
    "comparison": "Comparison of models",
    "intervals": "Intervals and tests",
    "ablation": "Ablation",
    "losses": "Loss functions",
    "ensembles": "Ensembles and their members",
    "per-class": "Results per class",
    "repeats": "Repeated runs",
    "counting": "Counting",
    "errors": "Object sizes and kinds of error",
    "cost": "Cost",
    "reported": "Measured and reported figures",
    "protocol": "Training protocol",
    "dataset": "Dataset",
}
_UNTESTED = {
    "per-class": per_class_table,
    "repeats": repeats_table,
    "counting": counting_table,
    "errors": errors_table,
    "cost": cost_table,
    "protocol": protocol_table,
}


@dataclass
class Planned:
    kind: str
    table: Table
    title: str = ""  # the user's
    comparisons: list[Comparison] = field(default_factory=list)


def plan_tables(results: Results) -> list[Planned]:
    """The first is the comparison of all rows."""
    everything = TableOptions(kind="comparison")
    listed = results.options.tables
    automatic = [options for options in _automatic(results) if all(options.kind != other.kind for other in listed)]
    planned = [each for options in (everything, *listed, *automatic) if (each := _plan(results, options))]
    for test in results.tests:
        if test != "test" and (extra := _plan(results, TableOptions(kind="comparison", title=f"On {test}"), test)):
            planned.append(extra)
    if results.done:
        planned.append(Planned("intervals", intervals_table(results, everything, planned[0].comparisons)))
    if (reported := results.options.reported) and any(model.name in reported.models for model in results.done):
        planned.append(Planned("reported", reported_table(results, reported)))
    planned.append(Planned("dataset", dataset_table(results)))
    planned.sort(key=lambda each: list(_TITLES).index(each.kind))

    taken: set[str] = set()
    for each in planned:
        words = slug(each.title).replace(".", "-").lower() if each.title else each.kind
        stem = words if f"{words}-".startswith(f"{each.kind}-") else f"{each.kind}-{words}"
        name = next(name for n in range(1, len(planned) + 1) if (name := f"{stem}-{n}" if n > 1 else stem) not in taken)
        taken.add(name)
        each.table = replace(each.table, name=name, title=plain(each.title).rstrip(".") or _TITLES[each.kind])
    return planned


def _automatic(results: Results) -> list[TableOptions]:
    done = results.done
    trained = any(model.records for model in done)
    applies = {
        "ensembles": any(model.ensemble for model in done),
        "repeats": any(len(model.runs) > 1 for model in done),
        "cost": trained,
        "protocol": trained,
    } | dict.fromkeys(["per-class", "counting", "errors"], bool(done))
    return [TableOptions.model_validate({"kind": kind}) for kind in applies if applies[kind]]


def _plan(results: Results, options: TableOptions, test: str = "test") -> Planned | None:
    """None for a table of which the study has no row yet."""
    models = _rows(results, options)
    if options.kind in _UNTESTED:
        if not any(model.runs for model in models):
            return None
        planned = Planned(options.kind, _UNTESTED[options.kind](results, options, models), options.title)
    elif models or not options.rows:
        comparisons = tests_of(results, options, models, test)
        table = compared_table(results, options, models, comparisons, test)
        planned = Planned(options.kind, table, options.title, comparisons)
    else:
        return None
    if absent := [row.name for row in options.rows if row.name not in results.models]:
        planned.table.notes.append(f"Not in this study: {listing(absent)}.")
    return planned


def _rows(results: Results, options: TableOptions) -> list[Model]:
    if options.rows:
        return [results.models[row.name] for row in options.rows if row.name in results.models]
    models = list(results.models.values())
    if options.kind != "ensembles":
        return models
    members = {name for model in models if model.ensemble for name in model.ensemble.members}
    return [model for model in models if model.ensemble or model.name in members]
