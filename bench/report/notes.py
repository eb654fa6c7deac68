"""What a reader must know to trust a table: captions, and the notes under it."""

from collections.abc import Collection, Iterable
from statistics import mode
from typing import Any

from bench.metrics.operating import DEFAULT_THRESHOLD
from bench.report.measures import counted, listing
from bench.report.results import Model, Results, hardware_of

METHODS = {"nms": "NMS", "soft-nms": "soft-NMS", "nmw": "NMW", "wbf": "WBF"}
_STARTS = {"imagenet": "ImageNet", "coco": "COCO", "file": "file", "run": "earlier run"}
_STAMPS = {
    "Synthetic data": "Synthetic data: these figures say nothing about real photos.",
    "Smoke test": "Smoke test: the models were barely trained, and these figures mean nothing.",
}


def protocol(results: Results, models: list[Model], test: str = "test", spread: bool = True) -> str:
    """What was scored, for a caption."""
    truth, data = results.truths[test], results.data
    where = (
        f"the extra test set {test}" if test != "test" else f"the test split of {data.name}" if data else "the test set"
    )
    pooled = f", pooled over {data.folds} folds" if data and data.folds > 1 else ""
    size = f"{counted(len(truth.image_ids), 'image')}, {counted(truth.objects.sum(), 'object')}{pooled}"
    seeds = sorted({len(model.runs) for model in models if model.runs})
    many = f"{seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else str(max(seeds, default=0))
    runs = f"Means are over {many} seeds{'; ± is the standard deviation' * spread}."
    return f"On {where} ({size}). {runs if max(seeds, default=1) > 1 else 'One run per model.'}"


def definitions(results: Results, measures: Iterable[str], test: str = "test") -> str:
    """How the measures that a table shows were taken."""
    shown, given = set(measures), results.given_threshold
    threshold = "the confidence with the best F1 on validation" if given is None else f"confidence {given:g}"
    cap = results.truths[test].max_detections
    sizes = {model.row.recipe.imgsz for model in results.models.values() if model.row}
    size = "{0.width} × {0.height} px".format(*sizes) if len(sizes) == 1 else "its own input size"
    sentences = {
        ("map50", "map50_95", "map75"): f"AP is COCO's, with up to {cap} boxes per image and class.",
        ("ar",): "AR is recall averaged over IoU 0.5 to 0.95.",
        ("precision", "recall", "f1"): f"Precision (P), recall (R) and F1 are at IoU 0.5 and {threshold}.",
        ("r2", "rmse", "mae", "bias"): f"Boxes are counted per image at {threshold}; R² is about the 1:1 line.",
        ("gflops",): f"FLOPs are 2 × multiply-adds of the unfused model at {size}.",
        ("latency_ms", "fps"): "Latency is the median at batch 1, from decoded image to final boxes.",
    }
    return " ".join(sentence for keys, sentence in sentences.items() if shown.intersection(keys))


def data_notes(results: Results) -> list[str]:
    data = results.data
    notes = [*(_STAMPS[stamp] for stamp in results.stamps), *(data.notes if data else [])]
    return notes + ([f"Data: {data.credit}"] if data and data.credit else [])


def table_notes(results: Results, models: list[Model], test: str = "test") -> list[str]:
    truth = results.truths[test]
    notes = [*data_notes(results), *results.notes]
    if absent := [name for name, objects in zip(truth.classes, truth.objects, strict=True) if not objects]:
        notes.append(f"Left out of the means, having no object in this set: {listing(absent, len(absent))}.")
    lost = [model.name for model in models if any(run.validation.get("map50") == 0 for run in model.runs)]
    if lost and results.given_threshold is None:
        notes.append(f"Runs of {listing(lost)} found nothing on validation, so their threshold is {DEFAULT_THRESHOLD}.")
    return notes + _unfinished(models) + training_notes(models)


def training_notes(models: list[Model]) -> list[str]:
    """Whatever sets these rows apart, other than their design."""
    notes = []
    if seeds := _differences({model.name: listing([run.seed for run in model.runs]) for model in models if model.runs}):
        notes.append(f"Seeds differ: {seeds}.")
    if starts := {model.name: start_text(model, source=True) for model in models if model.records}:
        notes.append(f"Initial weights: {_differences(starts) or next(iter(starts.values()))}.")
    notes += _recipes([model for model in models if model.records])
    notes += [_ensemble(model) for model in models if model.ensemble]
    said = ((note, model.name) for model in models for record in model.records for note in record.notes)
    return notes + [f"{listing(names, len(names))}: {note}" for note, names in _grouped(said).items()]


def hardware_notes(models: list[Model]) -> list[str]:
    machines = hardware_of(models)
    if len(machines) == 1:
        return [f"Timed on {machines[0]}."]
    return [f"Hardware {index}: {machine}." for index, machine in enumerate(machines, 1)]


def start_text(model: Model, source: bool = False) -> str:
    if not model.records:
        return "–"
    start = model.records[0].start
    if start.kind == "scratch":
        return "scratch"
    if not source:
        return f"{_STARTS[start.kind]} {start.params_transferred:.0%}"
    return ", ".join(filter(None, [_STARTS[start.kind], start.source, f"{start.params_transferred:.0%} of parameters"]))


def settings(model: Model) -> dict[str, str]:
    """A trained model's recipe as it ran, by the keys of a suite."""
    assert model.row
    recipe = model.row.recipe.model_dump(mode="json", exclude={"init"})
    recipe |= {f"augment.{key}": value for key, value in recipe.pop("augment").items()}
    recipe["precision"] = "/".join(dict.fromkeys(record.precision for record in model.records))
    return {key: _setting(value) for key, value in recipe.items()}


def commonest(recipes: Collection[dict[str, str]]) -> dict[str, str]:
    return {key: mode(recipe[key] for recipe in recipes) for key in next(iter(recipes), {})}


def _setting(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _unfinished(models: list[Model]) -> list[str]:
    notes = []
    for model in models:
        for cause, seeds in _grouped((cause, seed) for seed, cause in model.failures.items()).items():
            rest = " Its figures are of the other seeds." if model.runs else ""
            notes.append(f"{model.name} failed with {_seeds(seeds)}: {cause.rstrip('.')}.{rest}")
    if pending := [f"{model.name} ({_seeds(model.pending)})" for model in models if model.pending]:
        notes.append(f"Not finished yet: {listing(pending)}.")
    return notes


def _seeds(seeds: list[int]) -> str:
    return f"seed{'s' * (len(seeds) > 1)} {listing(seeds)}"


def _recipes(models: list[Model]) -> list[str]:
    """The commonest value of each key that differs, then how each group of rows departs from those."""
    recipes = {model.name: settings(model) for model in models}
    usual = {
        key: value
        for key, value in commonest(recipes.values()).items()
        if any(r[key] != value for r in recipes.values())
    }
    if not usual:
        return []
    departures = (
        (", ".join(f"{key} {recipe[key]}" for key in usual if recipe[key] != usual[key]), name)
        for name, recipe in recipes.items()
    )
    groups = [f"{listing(names, len(names))}: {text}" for text, names in _grouped(departures).items() if text]
    others = ", ".join(f"{key} {value}" for key, value in usual.items())
    return [f"Recipes differ. {'; '.join(groups)}. Otherwise: {others}."]


def _ensemble(model: Model) -> str:
    assert model.ensemble
    ensemble = model.ensemble
    best = f", the best {ensemble.best} on validation" if ensemble.best else ""
    weights = f", weighted {':'.join(f'{weight:g}' for weight in ensemble.weights)}" if ensemble.weights else ""
    ious = listing(sorted({f"{run.fusion_iou:g}" for run in model.runs}))
    iou = f", at IoU {ious}{'' if ensemble.iou else ' (chosen on validation)'}" if ious else ""
    return (
        f"{model.name} is {METHODS[ensemble.method]} of {listing(ensemble.members, len(ensemble.members))}"
        f"{best}{weights}{iou}. Its cost is the sum of theirs, without the fusion step."
    )


def _differences(values: dict[str, str]) -> str:
    """Each value with the names that have it; nothing if all agree."""
    groups = _grouped((value, name) for name, value in values.items())
    return "; ".join(f"{value} ({', '.join(names)})" for value, names in groups.items()) if len(groups) > 1 else ""


def _grouped(pairs: Iterable[tuple[str, Any]]) -> dict[str, list[Any]]:
    groups: dict[str, list[Any]] = {}
    for key, item in dict.fromkeys(pairs):
        groups.setdefault(key, []).append(item)
    return groups
