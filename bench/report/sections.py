"""Sections of figures on the report's page. Other commands add theirs with `add_section`."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from bench.errors import InputError
from bench.files import slug, write_text
from bench.report.table import Table


@dataclass
class Picture:
    title: str
    caption: str
    file: str  # a PNG or JPEG, relative to the report's folder


@dataclass
class Section:
    title: str
    pictures: list[Picture]
    tables: list[Table] = field(default_factory=list)  # for all.tex and all.md


def add_section(reports: Path, name: str, section: Section) -> None:
    """Show `section` on the page from the next `write_report` on, in place of any earlier one of that name."""
    write_text(reports / "sections" / f"{slug(name)}.json", msgspec.json.encode(section).decode())


def added_sections(reports: Path) -> list[Section]:
    """Without the pictures that have since been deleted."""
    sections = []
    for path in sorted((reports / "sections").glob("[!.]*.json")):
        try:
            section = msgspec.json.decode(path.read_bytes(), type=Section)
        except msgspec.DecodeError as error:
            raise InputError(f"{path} cannot be read: {error}. Delete it.") from error
        section.pictures = [picture for picture in section.pictures if (reports / picture.file).is_file()]
        sections.append(section)
    return sections
