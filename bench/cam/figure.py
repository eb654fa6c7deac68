"""The figure: photos in rows, the photo and then each column's map, the numbers and one colour bar."""

import math
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import PolyCollection
from PIL import Image

from bench.cam import wording
from bench.cam.heatmap import Heatmap
from bench.cam.shots import Shot
from bench.cam.store import Column, Measure, Sheet, read
from bench.data.images import load_image
from bench.geometry import outlines_of
from bench.report.figures import style
from bench.report.figures.canvas import DPI, LINE, Canvas
from bench.report.figures.saving import figure_files, save_canvases
from bench.report.figures.style import DOUBLE, SINGLE, SMALL
from bench.report.formats.files import write_table
from bench.report.sections import Picture
from bench.size import Size

_MOST_COLUMNS = 5  # of maps; more continue on another page
_LEFT, _GAP, _TALLEST_ROWS = 0.16, 0.03, 7.6
_WIDEST_CELL, _WIDEST_OF_MANY, _MANY = 1.7, 1.2, 8
_PHOTO_SHARE = 0.42  # of each pixel of a map; the photo is grey there, so that every hue is the map's
_TINY = 5.5  # points


def write_sheet(sheet: Sheet, reports: Path, figures: str, tables: str) -> tuple[list[Picture], list[str]]:
    """Each page as PNG and PDF, and the numbers as a table, in two folders of `reports`. Also returns every file."""
    pictures = save_canvases(_pages(sheet), reports, figures, wording.stamps(sheet))
    numbers = write_table(wording.measure_table(sheet), reports, f"{tables}/{sheet.name}") if sheet.measured else []
    return pictures, figure_files(pictures) + numbers


def _pages(sheet: Sheet) -> Iterator[Canvas]:
    parts = np.array_split(np.arange(len(sheet.columns)), math.ceil(len(sheet.columns) / _MOST_COLUMNS))
    widest = _WIDEST_CELL if len(sheet.shots) <= _MANY else _WIDEST_OF_MANY
    cell = min((DOUBLE - _LEFT) / (len(parts[0]) + 1) - _GAP, widest)
    headings, number = wording.headings(sheet), 0
    for part in parts:
        columns = [sheet.columns[index] for index in part]
        shown = replace(sheet, columns=columns)
        caption = wording.caption(shown)
        for rows in _rows_by_page(sheet.shots, round(cell * DPI)):
            number += 1
            name, title = (
                (f"{sheet.name}-{number}", f"{sheet.title}, continued") if number > 1 else (sheet.name, sheet.title)
            )
            page = _Page(Canvas(name, title, caption, max(_LEFT + (cell + _GAP) * (len(part) + 1), SINGLE)), cell)
            page.add_headings([["Photo"], *(headings[index] for index in part)])
            page.add_rows(rows, columns)
            if sheet.measured:
                page.add_measures([read(column.measure_file, Measure) for column in columns])
            page.add_colour_bar(wording.subject(shown))
            yield page.canvas


def _rows_by_page(shots: list[Shot], cell: int) -> Iterator[list[tuple[Shot, Image.Image]]]:
    rows: list[tuple[Shot, Image.Image]] = []
    for shot in shots:
        photo = Image.fromarray(load_image(shot.picture, Size(cell, cell))[0])
        size = [max(round(side * cell / max(photo.size)), 1) for side in photo.size]
        if sum(earlier.height + _GAP * DPI for _, earlier in rows) + size[1] > _TALLEST_ROWS * DPI:
            yield rows
            rows = []
        rows.append((shot, photo.resize((size[0], size[1]), Image.Resampling.BICUBIC)))
    yield rows


def _blend(values: np.ndarray, grey: np.ndarray) -> np.ndarray:
    """`values` are from 0 to 1."""
    colours = (colormaps["turbo"](np.arange(256))[:, :3] * 255 * (1 - _PHOTO_SHARE)).astype(np.uint8)
    return colours[(values * 255).astype(np.uint8)] + (grey * _PHOTO_SHARE).astype(np.uint8)[..., None]


class _Page:
    def __init__(self, canvas: Canvas, cell: float) -> None:
        self.canvas, self.cell = canvas, cell

    def add_headings(self, headings: list[list[str]]) -> None:
        def fit(line: str, size: float) -> str:
            return self.canvas.names.fit(line, self.cell - 0.02, 2, size)

        below = ["\n".join(fit(line, SMALL) for line in lines[1:]) for lines in headings]
        self._add_line([fit(lines[0], style.TEXT) for lines in headings], weight="bold")
        self._add_line(below, size=SMALL)

    def add_rows(self, rows: list[tuple[Shot, Image.Image]], columns: list[Column]) -> None:
        """As one picture at the figure's resolution, which draws much faster than a picture for each cell."""
        canvas, gap, pitch = self.canvas, round(_GAP * DPI), (self.cell + _GAP) * DPI
        height, width = sum(photo.height + gap for _, photo in rows), round(pitch * (len(columns) + 1))
        pixels = np.full((height, width, 3), 255, np.uint8)
        axes = canvas.axes(_LEFT, canvas.top, width / DPI, height / DPI)
        labels, detections, top = [], [], 0
        for shot, photo in rows:
            middle = canvas.top + (top + photo.height / 2) / DPI
            name = canvas.names.fit(Path(shot.name).name, max(photo.height / DPI, 0.4), 1, _TINY)
            canvas.text(_LEFT - 0.03, middle, name, rotation=90, ha="right", va="center", size=_TINY, color="#555555")
            for place, column in enumerate([None, *columns]):
                left = round(place * pitch + max(self.cell * DPI - photo.width, 0) / 2)
                cell = pixels[top : top + photo.height, left : left + photo.width]
                if column is None:
                    cell[:] = np.asarray(photo)
                    labels += _outlines(shot.boxes, left, top, photo.size)
                    continue
                heatmap = Heatmap.load(column.map_file(shot.digest))
                cell[:] = self._paint(heatmap, photo, self._centre(place), middle)
                detections += _outlines(heatmap.detections.boxes / np.tile(heatmap.original, 2), left, top, photo.size)
            top += photo.height + gap
        axes.imshow(pixels, extent=(0, width, height, 0), aspect="auto", interpolation="none")
        for outlines, line in ((labels, 0.7), (detections, 0.3)):
            axes.add_collection(PolyCollection(outlines, fc="none", ec="white", lw=line), autolim=False)
        axes.set_axis_off()
        canvas.top += height / DPI + 0.02

    def add_measures(self, measures: list[Measure]) -> None:
        """A class has its own photos and boxes, so a column says what a uniform map scores if that differs."""
        is_shared = len({(measure.images, measure.uniform) for measure in measures}) == 1

        def uniform(measure: Measure) -> str:
            return f"Uniform {wording.percent(measure.uniform)}"

        def lines(measure: Measure) -> str:
            found = [f"Energy {wording.percent(measure.energy)}", f"Pointing {wording.percent(measure.pointing)}"]
            count = f"Maps for {measure.mapped:,} of {measure.images:,}"
            return "\n".join([*found * bool(measure.mapped), *[uniform(measure)] * (not is_shared), count])

        first = "Whole test split, in %" + f"\n{uniform(measures[0])}" * is_shared
        self._add_line([first, *map(lines, measures)], size=SMALL if self.cell > 1.2 else _TINY)

    def add_colour_bar(self, subject: str) -> None:
        canvas = self.canvas
        left, width = canvas.width / 2 - 0.9, 1.8
        axes = canvas.axes(left, canvas.top + 0.05, width, 0.08)
        axes.imshow(_blend(np.linspace(0, 1, 256)[None], np.full((1, 256), 128)), aspect="auto")
        axes.set_axis_off()
        canvas.text(left - 0.05, canvas.top + 0.09, "0", ha="right", va="center", size=SMALL)
        canvas.text(left + width + 0.05, canvas.top + 0.09, "map's peak", va="center", size=SMALL)
        text = canvas.names.fit(subject, canvas.width - 0.2, 3)
        canvas.text(canvas.width / 2, canvas.top + 0.17, text, ha="center", va="top", ma="center")
        canvas.top += 0.2 + LINE * len(text.split("\n"))

    def _paint(self, heatmap: Heatmap, photo: Image.Image, centre: float, middle: float) -> np.ndarray:
        grey = np.asarray(photo.convert("L"))
        if heatmap.statement:
            text = textwrap.fill(self.canvas.names.fit(heatmap.statement, 4 * self.cell), round(self.cell * 19))
            self.canvas.text(centre, middle, text, ha="center", va="center", ma="center", size=SMALL)
            return (grey // 4 + 180)[..., None]
        values = heatmap.on_photo(Size(*photo.size))
        return _blend(values / max(values.max(), np.finfo(np.float32).tiny), grey)

    def _add_line(self, texts: list[str], **look: object) -> None:
        for place, text in enumerate(texts):
            self.canvas.text(self._centre(place), self.canvas.top, text, ha="center", va="top", ma="center", **look)
        self.canvas.top += LINE * max(len(text.split("\n")) for text in texts) + 0.01

    def _centre(self, place: int) -> float:
        return _LEFT + place * (self.cell + _GAP) + self.cell / 2


def _outlines(shares: np.ndarray | None, left: int, top: int, size: tuple[int, int]) -> list[np.ndarray]:
    return [] if shares is None else list(outlines_of(shares.clip(0, 1)) * size + (left, top))
