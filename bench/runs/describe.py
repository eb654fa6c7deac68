"""One model's source, cost and layers."""

from pathlib import Path
from typing import Any

from bench.errors import InputError
from bench.runs.executor import ask
from bench.schema import validate
from bench.suite.catalogue import catalogue
from bench.suite.load import load_suite
from bench.suite.recipe import Recipe
from bench.suite.resolve import define, resolve_candidates
from bench.suite.schema import ModelChoice


def describe(name: str, classes: int, imgsz: int | str, suite: str | Path | None) -> dict[str, Any]:
    if classes < 1:
        raise InputError(f"--classes must be at least 1, not {classes}.")
    size = validate(Recipe, {"imgsz": imgsz}, "the command line").imgsz
    if suite is None:
        choice = ModelChoice(model=name)
        definition = define(choice)
    else:
        [candidate] = resolve_candidates(load_suite(suite), [name], {"init": "scratch"})
        choice, definition = candidate.choice, candidate.definition
    answer = ask("describe_model", definition, classes, size)
    if answer.kind == "failure":
        raise InputError(f"{name} cannot be built: {answer.value}")
    entry = catalogue().get(choice.model)
    about = entry.model_dump(include={"source", "fidelity", "departures"}) if entry else {}
    if entry and choice.options:
        about |= {"fidelity": f"changed by the suite's {', '.join(choice.options)}"}
    if definition.plugins:
        about["plugins"] = ", ".join(plugin.path.name for plugin in definition.plugins)
    return {
        "name": name,
        "adapter": definition.adapter,
        **about,
        "classes": classes,
        "imgsz": str(size),
        **answer.value,
    }
