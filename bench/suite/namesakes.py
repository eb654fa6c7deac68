"""The user's code that a row seems to name but would not get, since a built-in block would quietly stand in for it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from bench.errors import InputError
from bench.files import user_path
from bench.plugins import Plugin, read_plugin
from bench.suite.schema import ModelChoice


class Namesakes:
    def __init__(self, folder: Path, plugins: Sequence[Plugin], rows: Sequence[ModelChoice]) -> None:
        self._folder, self._plugins, self._rows = folder, plugins, rows
        self._listed = {name for plugin in plugins for name in plugin.names}

    def refuse(self, row: ModelChoice, taken: Callable[[Iterable[str]], set[str]]) -> None:
        """`taken` is what the row would take from plugins, if they also defined those names."""
        written = self._written(row) - self._listed
        remedies = {word: remedy for word in sorted(written) if (remedy := self._remedy(word, row))}
        if not remedies:
            return
        try:
            hoped_for = taken(remedies)
        except InputError:
            return  # the row's own definition reports it
        try:
            missed = hoped_for - taken(())
        except InputError as error:
            missed = {word for word in remedies if repr(word) in str(error)}
        if faults := [remedy for word, remedy in remedies.items() if word in missed]:
            raise InputError(" ".join(faults))

    def _remedy(self, word: str, row: ModelChoice) -> str:
        if unused := self._unused.get(word.casefold()):
            name, plugin = unused
            return (
                f"{word} is not your {name} in {plugin.path.name}, which no model uses. Write {name} for yours, or "
                "rename it if a built-in one is meant."
            )
        # A YAML names everyday blocks such as Conv, of which pasted code often has a copy for its own use.
        in_suite = word in _words(str(row.options))
        if files := [each.path.name for each in self._unlisted[word] if in_suite or word not in each.helpers]:
            return (
                f"{word} is defined in {' and '.join(files)}, which `plugins` does not list. List your file there, or "
                f"move it away from the suite if a built-in {word} is meant."
            )
        return ""

    def _written(self, row: ModelChoice) -> set[str]:
        text = str(row.options)
        with suppress(OSError, ValueError):  # a catalogue model has no file
            text += re.sub("#.*", "", (self._folder / user_path(row.model)).read_text("utf-8", errors="replace"))
        return _words(text)

    @cached_property
    def _unused(self) -> dict[str, tuple[str, Plugin]]:
        written = {word for row in self._rows for word in self._written(row)}
        # A helper counts as used along with the rest of its file.
        unused = [
            (each.names - written - (each.helpers if each.names & written else set()), each) for each in self._plugins
        ]
        return {name.casefold(): (name, each) for names, each in unused for name in names}

    @cached_property
    def _unlisted(self) -> dict[str, list[Plugin]]:
        """The Python files beside the suite, by what they define. They are parsed, never run."""
        found = defaultdict(list)
        for path in sorted(self._folder.glob("*.py")):
            with suppress(InputError):
                for name in (file := read_plugin(path, with_imports=False)).names:
                    found[name].append(file)
        return found


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
