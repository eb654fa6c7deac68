"""Reading and scoring a results folder."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from bench.errors import InputError
from bench.metrics.truth import Truth
from bench.report.ensembles import ensemble_model
from bench.report.options import ReportOptions
from bench.report.results import Model, Results
from bench.report.scorer import Scorer
from bench.runs.records import STUDY_FILE, StudyRecord, load_run, stored_file
from bench.schema import validate


def collect(folder: Path, study: StudyRecord, digest: Callable[[str], str]) -> Results:
    shown = {key: value for key, value in study.suite.items() if key in ReportOptions.model_fields}
    options = validate(ReportOptions, shown, folder / STUDY_FILE)
    truths = {name: Truth.load(stored_file(folder, path)) for name, path in study.truth.items()}
    if not truths["test"].objects.any():
        raise InputError(
            f"{folder / study.truth['test']} holds no object to find. Give the test split labelled images."
        )
    scorer = Scorer(folder, study.truth, truths, digest)

    models: dict[str, Model] = {}
    for row in study.rows:
        model = models.setdefault(row.name, Model(row.name, row.adapter, row=row))
        if row.status == "done":
            records = [load_run(folder / path) for path in row.runs]
            run = scorer.run(row.seed, row.predictions)
            jobs = frozenset(record.fingerprint for record in records)
            model.runs.append(replace(run, records=records, cost=records[0].cost, latency=row.latency, trained=jobs))
        elif row.status == "failed":
            model.failures[row.seed] = row.cause
        else:
            model.pending.append(row.seed)

    notes = [f"{name} has no labelled object and is not scored." for name in truths if not truths[name].objects.any()]
    trained = dict(models)
    for ensemble in options.ensembles:
        if ensemble.name not in models and (fused := ensemble_model(ensemble, trained, scorer, study.metric)):
            models[ensemble.name] = fused
        else:
            notes.append(f"The ensemble {ensemble.name} is left out until all its members have finished the same seed.")
    photos = {name: folder / path for name, path in study.thumbnails.items()}
    return Results(
        study.name,
        study.metric,
        options,
        truths,
        models,
        data=study.data,
        quick=study.quick,
        photos=photos,
        notes=notes,
        description=study.suite.get("description", ""),
    )
