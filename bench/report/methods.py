"""A methods paragraph, written from the study's own record."""

from bench.metrics.bootstrap import DRAWS
from bench.report.measures import STYLES, counted, listing
from bench.report.notes import commonest, data_notes, definitions, hardware_notes, settings, training_notes
from bench.report.results import Results, hardware_of
from bench.report.tables.context import machines_text, versions_text
from bench.runs.records import BLOWN_UP

_OPTIMISERS = {"sgd": "SGD", "adam": "Adam", "adamw": "AdamW"}
_AUGMENTATIONS = {
    "mosaic": "mosaic (probability {})",
    "mixup": "mixup (probability {})",
    "fliplr": "horizontal flips (probability {})",
    "flipud": "vertical flips (probability {})",
    "degrees": "rotation (±{}°)",
    "shear": "shear (±{}°)",
    "translate": "translation (±{})",
    "scale": "scaling (±{})",
    "hsv_h": "hue (±{})",
    "hsv_s": "saturation (±{})",
    "hsv_v": "brightness (±{})",
}


def methods(results: Results) -> list[str]:
    """Paragraphs on the data, the training, the scoring and the statistics."""
    paragraphs = [_data(results), _training(results), _scoring(results), _statistics(results)]
    return [" ".join(filter(None, sentences)) for sentences in paragraphs if sentences]


def _data(results: Results) -> list[str]:
    classes = counted(len(results.truth.classes), "class", "classes")
    if not (data := results.data):
        return [
            f"Predictions made elsewhere were scored on {counted(len(results.truth.image_ids), 'image')} of {classes}."
        ]
    train, val, test = (f"{data.images[split]:,}" for split in ("train", "val", "test"))
    folds = f" in the first of {data.folds} folds, whose predictions were pooled" if data.folds > 1 else ""
    return [
        f"All models used one split of {data.name} ({classes}), with {train} training, {val} validation and {test} "
        f"test images{folds}.",
        *(note.rstrip(".") + "." for note in data_notes(results)),
    ]


def _training(results: Results) -> list[str]:
    models = [model for model in results.done if model.records]
    if not models:
        return []
    recipes = [settings(model) for model in models]
    usual = commonest(recipes)
    used_keys = [key for key in _AUGMENTATIONS if usual[f"augment.{key}"] != "0"]
    augmentation = [_AUGMENTATIONS[key].format(usual[f"augment.{key}"]) for key in used_keys]
    if {"mosaic", "mixup"} & set(used_keys) and (last := usual["augment.close_mosaic"]) != "0":
        augmentation[-1] += f", with no mosaic or mixup in the last {last} epochs"
    extras = {
        "accumulate": ("1", "gradients accumulated over {} batches"),
        "clip_grad": ("off", "gradients clipped to norm {}"),
        "ema": ("off", "an exponential moving average of the weights"),
        "patience": ("off", "early stopping after {} epochs without a gain"),
    }
    used = [text.format(usual[key]) for key, (unused, text) in extras.items() if usual[key] != unused]
    decay = f" to {usual['lr_final']} of that rate" * (usual["schedule"] != "constant")
    seeds = sorted({run.seed for model in models for run in model.runs})
    blew_up = any(epoch.blew_up for model in models for record in model.records for epoch in record.history)
    passed_over = f"; epochs whose validation loss was above {BLOWN_UP} times the first training loss ranked last"
    return [
        f"{'Unless stated below, models' if any(recipe != usual for recipe in recipes) else 'Models'} were trained for "
        f"{counted(int(usual['epochs']), 'epoch')} at input size {usual['imgsz']} in batches of {usual['batch']}, "
        f"using {_OPTIMISERS[usual['optimizer']]} (learning rate {usual['lr']}, momentum {usual['momentum']}, weight "
        f"decay {usual['weight_decay']}) with a {usual['warmup_epochs']}-epoch warm-up and a {usual['schedule']} "
        f"schedule{decay}, in {usual['precision']}{f', with {listing(used)}' if used else ''}.",
        f"Augmentation was {listing(augmentation, 20)}."
        if augmentation
        else "There was no augmentation while training.",
        f"The seed{'s were' if seeds[1:] else ' was'} {listing(seeds)}.",
        f"The epoch with the best validation {STYLES[results.metric].name} was kept{passed_over * blew_up}.",
        *training_notes(results.done),
        f"Training ran on {machines_text(models)}, with {versions_text(models)}.",
    ]


def _scoring(results: Results) -> list[str]:
    costs = ["gflops"] * any(model.records for model in results.done) + ["latency_ms"] * bool(hardware_of(results.done))
    return [
        "One scorer measured every model, using 101-point interpolation.",
        definitions(results, ["map50", "precision", "r2", *costs]),
        "Precision and recall are means over classes, and F1 is their harmonic mean.",
        *hardware_notes(results.done),
    ]


def _statistics(results: Results) -> list[str]:
    twins = " (copies of one photo drawn together)" * bool(results.truth.groups.max() + 1 < len(results.truth.groups))
    seeded = any(len(model.runs) > 1 for model in results.done)
    return [
        f"The variance due to the choice of test images was estimated from {DRAWS:,} paired bootstrap draws{twins}, "
        "with that of rare classes moderated towards the other classes.",
        "It was combined with the variance between seeds in 95% Student intervals and two-sided tests of "
        f"{STYLES[results.metric].name}, and p-values were Holm-corrected within each table."
        if seeded
        else "Each model was run once, so the 95% intervals leave out the variance between training runs, and no "
        "difference was tested for significance.",
    ]
