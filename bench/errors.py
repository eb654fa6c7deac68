"""Errors that are shown to the user as a message, never as a traceback."""

import sys
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class InputError(Exception):
    """A mistake that the user can mend. The message names the file, the place and the remedy."""


class MissingData(InputError):
    """A dataset that bench knows by name, but which is not on this machine."""


def explain_import_error(error: ImportError) -> str:
    """What is wrong with the installation, and the command that mends it."""
    if any(library in str(error) for library in ("libGL", "libglib", "libgthread", "libxcb", "cv2")):
        return (
            f"OpenCV cannot load ({error}). Its desktop build has replaced the headless one. Mend it with:\n"
            f"  {_install_command()} --force-reinstall --no-deps opencv-python-headless"
        )
    return f"A package cannot be imported ({error}). Install it, or install bench again as its README says."


def require_extra(extra: str, *modules: str) -> None:
    if missing := [name for name in modules if not find_spec(name)]:
        from importlib.metadata import requires  # slow to import

        # The packages are named one by one, since bench may have come from a wheel or a URL that is not at hand.
        lines = (line.partition(";") for line in requires("rice-bench") or ())
        packages = " ".join(f'"{package}"' for package, _, marker in lines if f"extra == '{extra}'" in marker)
        is_unbuilt = extra in ("onnx", "ray") and sys.version_info >= (3, 15)
        caveat = " That part may have no build for a Python newer than 3.14." * is_unbuilt
        raise InputError(
            f"This needs {missing[0]}, which is in an optional part of bench.{caveat} Add it with:\n"
            f"  {_install_command()} {packages}"
        )


def _install_command() -> str:
    """An environment that uv made has no pip."""
    return f'"{sys.executable}" -m pip install' if find_spec("pip") else f'uv pip install --python "{sys.executable}"'


def unknown_models(place: str, used: Iterable[str | None], known: list[str]) -> list[str]:
    """A line for each name, used at that place in a suite, that is none of its rows."""
    return [
        f"{place}: the suite has no model {name!r}. {suggest(name, known)}"
        for name in dict.fromkeys(used)
        if name is not None and name not in known
    ]


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that names the known words nearest to a mistyped one."""
    choices = sorted(known)
    if near := get_close_matches(name, choices, n=3):
        return f"Did you mean {' or '.join(map(repr, near))}?"
    shown = ", ".join(choices[:12]) + (", …" if len(choices) > 12 else "")
    return f"Known: {shown or 'none'}."


def check_confidence(confidence: float | None) -> None:
    if confidence is not None and not 0 < confidence <= 1:
        raise InputError(f"--confidence must be above 0 and at most 1, not {confidence}.")
