"""Finding and reading a suite file."""

from dataclasses import dataclass
from pathlib import Path

from bench.errors import InputError, suggest
from bench.files import CONFIGS, user_path
from bench.schema import read_yaml, validate
from bench.suite.schema import Suite


@dataclass(frozen=True)
class SuiteFile:
    path: Path
    suite: Suite

    @property
    def base(self) -> Path:
        """Where the suite's relative paths start."""
        return self.path.parent


def shipped_suites() -> dict[str, Path]:
    return {path.stem: path for path in sorted((CONFIGS / "suites").glob("*.yaml"))}


def find_suite(name: str | Path, base: Path = Path()) -> Path | None:
    """A shipped suite by its bare name; otherwise a file, whose ending may be left out."""
    path = base / user_path(name)
    files = (file.absolute() for file in (path, Path(f"{path}.yaml"), Path(f"{path}.yml")) if file.is_file())
    return shipped_suites().get(str(name)) or next(files, None)


def load_suite(name: str | Path) -> SuiteFile:
    path = find_suite(name, Path())
    if path is None:
        raise InputError(
            f"There is no suite or file {str(name)!r}. {suggest(str(name), shipped_suites())} "
            "`bench init PATH` writes a suite for a dataset."
        )
    content = read_yaml(path)
    if not isinstance(content, dict):
        raise InputError(f"{path}: a suite is a YAML mapping with at least the keys `dataset` and `models`.")
    suite = validate(Suite, content, path)
    try:
        suite.check_names([choice.name for choice in suite.models])
    except InputError as error:
        raise InputError("\n".join(f"{path}: {line}" for line in str(error).splitlines())) from None
    return SuiteFile(path, suite)
