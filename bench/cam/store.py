"""The columns of a figure, and the files in which their maps and numbers are kept by content."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

import msgspec

from bench.cam.options import View
from bench.cam.shots import Shot
from bench.errors import InputError
from bench.files import file_digest, fingerprint, write_text
from bench.runs.stored import StoredRun

REVISION = 2  # rises when a map or a measure would change


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None  # 95%; one image has none


@dataclass(frozen=True)
class Measure:
    """Of one column over the test split, as fractions of 1."""

    images: int
    mapped: int  # the others had no map, and score as a uniform one
    energy: Estimate
    pointing: Estimate
    uniform: Estimate
    energy_above_uniform: Estimate


@dataclass(frozen=True)
class About:
    """What only the model could tell."""

    paths: list[str]
    types: str
    confidence: float


@dataclass(frozen=True, eq=False)
class Column:
    run: StoredRun
    view: View
    store: Path
    confidence: float | None = None  # by default, the threshold that validation chose

    @property
    def model(self) -> str:
        return self.run.row.name

    @cached_property
    def folder(self) -> Path:
        # `run.json` is written anew with the weights, and is there even if they were left behind.
        trained = [file_digest(self.run.folder.record), self.run.row.predictions["val"], self.run.study.digests["val"]]
        return self.store / fingerprint([REVISION, trained, asdict(self.view), self.confidence])

    @property
    def about_file(self) -> Path:
        return self.folder / "about.json"

    @property
    def measure_file(self) -> Path:
        return self.folder / f"measure-{self.run.study.digests['test']}.json"

    def map_file(self, digest: str) -> Path:
        return self.folder / f"{digest}.npz"


@dataclass
class Sheet:
    """One figure: photos in rows, and columns."""

    name: str  # of its files
    title: str
    columns: list[Column]
    shots: list[Shot]
    measured: bool
    notes: list[str] = field(default_factory=list)

    def files(self, column: Column) -> list[Path]:
        maps = [column.map_file(shot.digest) for shot in self.shots]
        return [column.about_file, *maps, *[column.measure_file] * self.measured]

    def has(self, column: Column) -> bool:
        return all(path.is_file() for path in self.files(column))


def write(path: Path, value: object) -> None:
    write_text(path, msgspec.json.encode(value).decode())


def read[T](path: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} cannot be read: {error}. Delete it, and it will be made again.") from error
