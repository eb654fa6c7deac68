"""Users' own Python files: which of them a model uses, and importing them in a job."""

import ast
import importlib.util
import sys
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import Any

from bench.errors import InputError
from bench.files import fingerprint


@dataclass(frozen=True)
class Plugin:
    path: Path
    names: frozenset[str]  # what a config can call it by
    helpers: frozenset[str]  # those of `names` that its other classes use
    files: dict[str, Path]  # itself and what it imports from its folder, by path relative to that
    digest: str  # of their code, without comments or layout


_loaded: dict[str, tuple[Plugin, ModuleType]] = {}  # by digest, the latest last
_file_names: dict[str, str] = {}  # of every plugin that began to run, by the path that a traceback has


def read_plugin(path: Path, with_imports: bool = True) -> Plugin:
    """Parse the file without running it."""
    trees: dict[Path, ast.Module] = {}
    waiting = [path]
    while waiting:
        if (file := waiting.pop()) not in trees:
            trees[file] = _parse(file)
            waiting += _local_imports(trees[file], file, path.parent) if with_imports else []
    relative = {file.relative_to(path.parent).as_posix(): file for file in trees}
    names = frozenset(name for tree in trees.values() for name in _defined_names(tree))
    helpers = names.intersection(name for tree in trees.values() for name in _used_names(tree))
    try:
        return Plugin(path, names, helpers, relative, fingerprint(sorted(map(ast.unparse, trees.values()))))
    except RecursionError:
        raise InputError(f"{path} has an expression that is nested too deeply to be read. Split it.") from None


def load(paths: Iterable[Path]) -> None:
    """Each run keeps its own copy of a plugin. The same code runs once, or it would register its names twice."""
    for plugin in map(read_plugin, paths):
        known = plugin.digest in _loaded
        _loaded[plugin.digest] = _loaded.pop(plugin.digest) if known else (plugin, _execute(plugin))


def find(name: str) -> Any | None:
    """The class or function of that name in the loaded plugins, unless they only import it from a library."""
    for plugin, module in reversed(_loaded.values()):
        if name in plugin.names and callable(found := getattr(module, name, None)):
            return found
    return None


def place_of(error: BaseException) -> str:
    """The last line of a plugin that an error passed through, as words to follow the error's name; or nothing."""
    frames = [(str(Path(frame.filename).absolute()), frame.lineno) for frame in extract_tb(error.__traceback__)]
    return next((f" in {_file_names[path]}, line {line}" for path, line in reversed(frames) if path in _file_names), "")


def _execute(plugin: Plugin) -> ModuleType:
    _file_names.update({str(path.absolute()): name for name, path in plugin.files.items()})
    # Last, so that a user's `utils.py` or `random.py` cannot replace an installed module.
    sys.path.append(str(plugin.path.parent))
    name = f"bench_plugin_{plugin.digest}"
    spec = importlib.util.spec_from_file_location(name, plugin.path)
    if spec is None or spec.loader is None:
        raise InputError(f"{plugin.path}: a plugin must be a Python file whose name ends in .py.")
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _parse(path: Path) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):  # running it gives them again
            return ast.parse(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"The plugin {path} cannot be read: {error.strerror}.") from error
    except (SyntaxError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid Python: {error}") from error


def _defined_names(tree: ast.Module) -> Iterable[str]:
    for node in tree.body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            yield node.name
            # A registry's decorator can give it another name.
            for part in (part for decorator in node.decorator_list for part in ast.walk(decorator)):
                if isinstance(part, ast.Constant) and isinstance(part.value, str):
                    yield part.value


def _used_names(tree: ast.Module) -> Iterable[str]:
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            yield from (part.id for part in ast.walk(node) if isinstance(part, ast.Name) and part.id != node.name)


def _local_imports(tree: ast.Module, file: Path, root: Path) -> list[Path]:
    modules: list[tuple[Path, str]] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [(root, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = file.parents[node.level - 1] if node.level else root
            modules += [(start, f"{node.module or ''}.{alias.name}".lstrip(".")) for alias in node.names]
    found = []
    for start, dotted in modules:
        for part in dotted.split("."):
            start = start / part
            found += [start.with_suffix(".py"), start / "__init__.py"]
    return [path for path in found if path.is_relative_to(root) and path.is_file()]
