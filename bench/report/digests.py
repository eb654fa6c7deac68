"""Telling whether a results folder's files have changed, without reading the large ones each time."""

from pathlib import Path

from bench.errors import InputError
from bench.files import file_digest, file_state
from bench.runs.records import stored_file

_LARGE = 1 << 20  # bytes; smaller files are always read


class Digests:
    """Content digests of a folder's files. A large file is read again only if the system says that it was touched."""

    def __init__(self, folder: Path, known: dict[str, tuple[str, str]]) -> None:
        self._folder, self.known = folder, known

    def __call__(self, name: str) -> str:
        path = stored_file(self._folder, name)
        try:
            stat = path.stat()
            state = file_state(stat)
            if stat.st_size < _LARGE:
                return file_digest(path)
            if name not in self.known or self.known[name][0] != state:
                self.known[name] = state, file_digest(path)
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from error
        return self.known[name][1]
