"""The files of a report's folder."""

from pathlib import Path

from bench.files import slug, write_text
from bench.report.figures.plan import write_figures
from bench.report.figures.saving import figure_files
from bench.report.formats.files import FOR_EXCEL, write_table
from bench.report.formats.latex import latex_document
from bench.report.formats.text import markdown
from bench.report.page import page
from bench.report.results import Results
from bench.report.sections import added_sections
from bench.report.sheets import confusion_sheet
from bench.report.tables.plan import Planned


def write_outputs(results: Results, planned: list[Planned], verdict: str, reports: Path) -> list[str]:
    """Returns their paths in `reports`."""
    tables = [each.table for each in planned]
    every = tables + [table for section in added_sections(reports) for table in section.tables]
    texts = {"tables/all.tex": latex_document(every), "tables/all.md": "\n".join(map(markdown, every))}
    files = [file for table in tables for file in write_table(table, reports, f"tables/{table.name}")]
    for place, model in enumerate(results.done, 1):
        texts[f"tables/confusion/{place}-{slug(model.name)}.csv"] = FOR_EXCEL + confusion_sheet(results, model)
    for name, text in texts.items():
        write_text(reports / name, text)
    pictures = write_figures(results, planned, reports)
    files += figure_files(pictures)
    write_text(reports / "index.html", page(results, verdict, tables, pictures, reports))
    return [*files, *texts, "index.html"]
