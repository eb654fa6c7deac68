"""Small JSON values that the cache keeps between runs."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from bench.errors import InputError
from bench.files import cache_dir, fingerprint, write_text


def recall(kind: str, identity: object) -> Any:
    """What `remember` stored, or None."""
    with suppress(OSError, ValueError):
        return json.loads(_memo_path(kind, identity).read_bytes())


def remember(kind: str, identity: object, value: Any) -> None:
    try:
        write_text(_memo_path(kind, identity), json.dumps(value))
    except OSError as error:
        raise unwritable_cache(error) from error


def unwritable_cache(error: OSError) -> InputError:
    return InputError(f"Cannot write to {cache_dir()}: {error.strerror}. Free some space, or set BENCH_CACHE.")


def _memo_path(kind: str, identity: object) -> Path:
    return cache_dir() / kind / f"{fingerprint(identity)}.json"
