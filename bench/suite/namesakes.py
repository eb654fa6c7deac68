"""The user's code that a row seems to name but would not get, since a built-in block would quietly stand in for it."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from bench.errors import InputError
from bench.plugins import Plugin

_DEFINITION = re.compile(r"^(?:class|def) +(\w+)", re.MULTILINE)


def unlisted_names(folder: Path, plugins: Sequence[Plugin]) -> dict[str, str]:
    """What the other Python files beside a suite define, each with its remedy. They are searched, never run."""
    listed = {name for plugin in plugins for name in plugin.names}
    files: dict[str, list[str]] = {}
    for path in sorted(folder.glob("*.py")):
        with suppress(OSError):
            for name in set(_DEFINITION.findall(path.read_text("utf-8-sig", errors="replace"))) - listed:
                files.setdefault(name, []).append(path.name)
    return {
        name: f"{name} is defined in {' and '.join(found)}, which `plugins` does not list. List your file there, or "
        f"move it away from the suite if a built-in {name} is meant."
        for name, found in files.items()
    }


def lower_case_names(unused: Iterable[Plugin]) -> dict[str, str]:
    """Built-in attention blocks and losses are written in lower case, which does not reach a class of that name."""
    return {
        name.lower(): f"{name.lower()} is the built-in one, and no model uses {plugin.path.name}. "
        f"Write {name} for yours, or take that file out of `plugins`."
        for plugin in unused
        for name in plugin.names
        if name.lower() not in plugin.names
    }


def refuse_near_misses(remedies: dict[str, str], words_given: Callable[[Iterable[str]], set[str]]) -> None:
    """`words_given` is what a row would take from plugins, if they also defined those names."""

    def words(names: Iterable[str]) -> set[str]:
        with suppress(InputError):  # which the row's own definition reports
            return words_given(names)
        return set()

    if remedies and (missed := (words(remedies) - words(())) & remedies.keys()):
        raise InputError(" ".join(remedies[name] for name in sorted(missed)))
