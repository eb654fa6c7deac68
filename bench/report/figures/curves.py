"""Curves by recall, by confidence and by epoch, with a band over the seeds."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bench.files import slug
from bench.metrics.ap import RECALLS
from bench.metrics.operating import CONFIDENCES
from bench.report.figures.canvas import Canvas
from bench.report.figures.style import Look
from bench.report.measures import STYLES
from bench.report.results import Model, Results

_BAND = " Lines are means, and bands span the runs."
_PANELS_IN_A_ROW = 4


def precision_recall(results: Results, looks: dict[str, Look]) -> Iterator[Canvas]:
    models = results.featured
    caption = "On the test set at IoU 0.5, averaged over classes. The area under a curve in (a) is its mAP50."
    canvas = Canvas("pr-f1", "Precision, recall and F1", caption + _BAND * any(m.runs[1:] for m in models))
    left, right = canvas.row([("Recall (%)", "Precision (%)"), ("Confidence threshold", "F1 (%)")], 2.1)
    for model in models:
        details = [scores.details for scores in model.scores() if scores.details]
        _draw(left, 100 * RECALLS, [100 * each.pr_curve for each in details], looks[model.name])
        _draw(right, CONFIDENCES, [100 * each.f1_curve for each in details], looks[model.name])
    left.set(xlim=(0, 100), ylim=(0, 102))
    right.set(xlim=(0, 1), ylim=(0, 102))
    canvas.model_legend(models, looks)
    yield canvas


def training(results: Results, looks: dict[str, Look]) -> Iterator[Canvas]:
    models = [model for model in results.featured if any(record.history for record in model.records)]
    if not models:
        return
    band = _BAND * any(model.records[1:] for model in models)
    canvas = Canvas("training", "Accuracy during training", "On the validation set, after each epoch." + band)
    metrics = ("map50", "map50_95")
    panels = canvas.row([("Epoch", f"Validation {STYLES[metric].title}") for metric in metrics], 2.1)
    for axes, metric in zip(panels, metrics, strict=True):
        for model in models:
            runs = [{e.epoch: 100 * getattr(e, metric) for e in record.history} for record in model.records]
            _draw_epochs(axes, runs, looks[model.name])
        axes.set_ylim(0, max(1, axes.get_ylim()[1]))
    canvas.model_legend(models, looks)
    yield canvas
    for adapter in dict.fromkeys(model.adapter for model in models):
        yield from _losses(adapter, [model for model in models if model.adapter == adapter], looks, band)


def _losses(adapter: str, models: list[Model], looks: dict[str, Look], band: str) -> Iterator[Canvas]:
    epochs = [epoch for model in models for record in model.records for epoch in record.history]
    terms = list(dict.fromkeys(term for epoch in epochs for term in (*epoch.train_loss, *epoch.val_loss)))
    caption = "Each loss under the framework's own name. Values of different loss functions cannot be compared."
    caption += " An axis ends below any spike that would flatten the curves."
    for start in range(0, len(terms), _PANELS_IN_A_ROW):
        name = f"losses-{slug(adapter)}" + f"-{start // _PANELS_IN_A_ROW + 1}" * bool(start)
        canvas, shown = Canvas(name, f"Losses in {adapter}", caption + band), terms[start : start + _PANELS_IN_A_ROW]
        trained: dict[str, Axes] = {}
        for title, part in (("Training", "train_loss"), ("Validation", "val_loss")):
            panels = canvas.row(
                [("Epoch", f"{title} loss"), *[("Epoch", "")] * (len(shown) - 1)], 1.3, max(2, len(shown))
            )
            for axes, term in zip(panels, shown, strict=True):
                axes.set_title(canvas.names.fit(term, 1.1))
                for model in models:
                    runs = [{e.epoch: getattr(e, part).get(term, np.nan) for e in r.history} for r in model.records]
                    _draw_epochs(axes, runs, looks[model.name])
                _cut_spikes(axes, trained.setdefault(term, axes))
        canvas.model_legend(models, looks)
        yield canvas


def _cut_spikes(axes: Axes, trained: Axes) -> None:
    """A validation loss can be thousands of times too high for most of a short run, so training sets the scale."""
    usual = [np.percentile(np.array(line.get_ydata()), 75) for line in trained.lines]
    usual += [np.array(line.get_ydata()).min() for line in axes.lines]
    if usual and 0 < 10 * max(usual) < axes.get_ylim()[1]:
        axes.set_ylim(0, 4 * max(usual))


def _draw_epochs(axes: Axes, runs: list[dict[int, float]], look: Look) -> None:
    epochs = sorted({epoch for run in runs for epoch in run})
    _draw(axes, np.array(epochs), [[run.get(epoch, np.nan) for epoch in epochs] for run in runs], look)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def _draw(axes: Axes, x: np.ndarray, runs: Sequence[Sequence[float] | np.ndarray], look: Look) -> None:
    """Runs may end early; each point is of those that reach it."""
    y = np.array(runs, float)
    y[~np.isfinite(y)] = np.nan
    known = ~np.isnan(y).all(axis=0)
    x, y = x[known], y[:, known]
    if not len(x):
        return
    if len(y) > 1:
        axes.fill_between(x, np.nanmin(y, axis=0), np.nanmax(y, axis=0), color=look.colour, alpha=0.15, lw=0)
    step = max(1, len(x) // 6)
    staggered = (len(axes.lines) * step * 3 // 8 % step, step)
    axes.plot(x, np.nanmean(y, axis=0), color=look.colour, marker=look.marker, ls=look.line, markevery=staggered)
