import itertools

import matplotlib.style
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from bench.report.build import write_report
from bench.report.figures import canvas, style
from bench.report.figures.claims import pareto_front
from bench.report.figures.confusion import confusion
from bench.report.figures.curves import _cut_spikes
from bench.report.figures.plan import write_figures
from bench.report.tables.plan import plan_tables
from tests.report.studies import CHINESE, scored, write_study
from tests.report.test_formats import run

LONG = "swint-yolov8x-p2-with-scconv-and-{}-a-very-long-suffix-that-goes-on-and-on-and-on-and-on"


def test_every_figure_is_a_pdf_and_a_300_dpi_png_of_a_columns_width(full):
    pictures = sorted((full[1] / "figures").glob("*.png"))
    assert {path.stem for path in pictures} == {
        *("accuracy-cost", "boxes", "confusion", "counting", "differences", "differences-ablation", "examples"),
        *("losses-mmdet", "losses-ultralytics", "pr-f1", "training"),
    }
    for path in pictures:
        with Image.open(path) as image:
            assert (round(image.info["dpi"][0]), image.mode) == (300, "RGB")
            assert round(image.width / 300 * 25.4) in (85, 175)
        pdf = path.with_suffix(".pdf")
        assert b"/Type3" not in pdf.read_bytes()
        assert "SYNTHETIC DATA · SMOKE TEST" in run("pdftotext", pdf, "-", folder=path.parent)


def test_the_pareto_front_leaves_out_what_a_cheaper_model_matches():
    assert pareto_front(np.array([3, 1, 2, 1, 5, 4]), np.array([0.6, 0.4, 0.3, 0.5, 0.7, 0.6])) == [3, 0, 4]


def test_ticks_stand_at_their_values():
    drawn = canvas.Canvas("", "", "")
    axes = drawn.plot(0, 0, 1, 1)
    axes.set(xscale="log", xticks=[0.1, 1, 10], xlim=(1, 100), ylim=(4, 0), yticks=[1, 4])
    assert [share for share, _ in canvas._ticks(axes.xaxis)] == pytest.approx([0, 0.5])
    assert canvas._ticks(axes.yaxis) == [(0.75, "1"), (0, "4")]


@pytest.mark.parametrize(
    ("validated", "is_cut"),
    [([3900, 1500, 1900, 15, 550, 1700, 3.4, 3.2], True), ([3, 4, 6, 9, 12, 15, 18, 21], False)],
)
def test_a_loss_axis_ends_below_spikes_but_shows_overfitting(validated, is_cut):
    training, validation = canvas.Canvas("", "", "").row([("", "")] * 2, 1)
    training.plot(np.linspace(4.6, 3, 8))
    validation.plot(validated)
    _cut_spikes(validation, training)
    top = validation.get_ylim()[1]
    assert validated[-1] < top < 25
    assert (top < max(validated)) == is_cut


def test_shortened_names_stay_distinct_and_are_explained():
    names = style.Names()
    labels = [names.fit(LONG.format(middle), 1.2) for middle in "ab"]
    assert labels[0] != labels[1]
    assert max(map(style.text_width, labels)) < 1.25
    assert f"{labels[1]} is {LONG.format('b')}" in names.key


def test_a_name_that_no_font_has_gets_a_number():
    names = style.Names()
    assert names.fit("\U00013000", 1) == "[1]"
    assert "[1] is \U00013000" in names.key


def layout_faults(drawn):
    """Texts that leave the figure or, among those that are level, overlap."""
    figure = drawn.figure
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw_without_rendering()
    texts = [text for text in drawn.texts() if text.get_text()]
    boxes = {text: text.get_window_extent(renderer).padded(-3) for text in texts}
    outside = [text for text, box in boxes.items() if figure.bbox.count_contains(box.corners()) < 4]
    level = [text for text in texts if text.get_rotation() % 90 == 0]
    return outside + [pair for pair in itertools.combinations(level, 2) if boxes[pair[0]].overlaps(boxes[pair[1]])]


@pytest.mark.parametrize(
    ("models", "classes"),
    [(2, 15), pytest.param(1, 1, marks=pytest.mark.slow), pytest.param(40, 102, marks=pytest.mark.slow)],
)
def test_texts_fit_and_do_not_collide(tmp_path, monkeypatch, models, classes):
    skills = {
        name: i % 5 / 4 for i, name in enumerate([LONG.format("a"), CHINESE * 4, *map(LONG.format, range(38))][:models])
    }
    names = [CHINESE, LONG.format("c"), *(f"pest {i}" for i in range(100))][:classes]
    write_study(tmp_path, skills, seeds=[0], classes=names, images=3 * classes + 5)
    results = scored(tmp_path)
    faults = {}

    def checked(self, folder):
        faults[self.name] = layout_faults(self) + ["too tall"] * (self.top > 9.5)

    monkeypatch.setattr(canvas.Canvas, "_write", checked)
    write_figures(results, plan_tables(results), tmp_path)
    assert {name: found for name, found in faults.items() if found} == {}
    assert len(set(style.looks(results).values())) == models
    with matplotlib.style.context(style.settings()):
        assert sum(len(page.figure.axes) - 1 for page in confusion(results)) == models


@pytest.mark.slow
def test_a_model_that_finds_nothing_gets_every_figure(tmp_path):
    write_study(tmp_path, {"a": 1, "b": 1}, seeds=[0, 1], images=8)
    for path in tmp_path.glob("runs/*/[vt]*.json"):
        path.write_text("[]")
    assert "too few or too alike" in write_report(tmp_path, tmp_path / "reports").verdict
    assert len(list(tmp_path.glob("reports/figures/*.png"))) == 9
