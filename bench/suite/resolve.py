"""A suite's models, each resolved to a whole definition, a recipe and initial weights. No data is needed."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from bench.adapters import get_adapter
from bench.errors import InputError, suggest
from bench.files import user_path
from bench.plugins import Plugin, read_plugin
from bench.schema import validate
from bench.suite.candidates import Candidate, Definition
from bench.suite.catalogue import catalogue, find_entry
from bench.suite.load import SuiteFile
from bench.suite.namesakes import Namesakes
from bench.suite.origins import find_origin
from bench.suite.recipe import Recipe
from bench.suite.schema import ModelChoice

_ADAPTER_BY_ENDING = {".yaml": "ultralytics", ".yml": "ultralytics", ".py": "mmdet"}


def define(
    choice: ModelChoice, base: Path = Path(), plugins: tuple[Plugin, ...] = (), **more_options: Any
) -> Definition:
    adapter, defined, words = _configure(choice, base, plugins, (), **more_options)
    used = tuple(plugin for plugin in plugins if plugin.names & words)
    _refuse_files_of_one_name(used)
    return Definition(adapter, defined, used)


def _configure(
    choice: ModelChoice, base: Path, plugins: Sequence[Plugin], more_names: Iterable[str], **more_options: Any
) -> tuple[str, dict[str, Any], set[str]]:
    """The adapter, its config, and the words in that which may name a plugin's code."""
    config: str | Path
    names = {*more_names, *(name for plugin in plugins for name in plugin.names)}
    options = choice.options | more_options | {"plugin_names": sorted(names)}
    if _is_file(choice):
        config = base / user_path(choice.model)
        if not config.is_file():
            raise InputError(f"There is no file {config}.")
        adapter = choice.adapter or _ADAPTER_BY_ENDING[config.suffix.lower()]
    else:
        entry = find_entry(choice.model)
        adapter, config, options = entry.adapter, entry.config, entry.options | options
    defined = get_adapter(adapter).define(config, options)
    return adapter, defined, set(get_adapter(adapter).plugin_words(defined))


def resolve_candidates(file: SuiteFile, names: Sequence[str] | None, overrides: dict[str, Any]) -> list[Candidate]:
    """The named rows, or all, with `overrides` laid over their recipes; or one error with every fault in them."""
    plugins = tuple(read_plugin(file.base / user_path(name)) for name in file.suite.plugins)
    listed = {choice.name: choice for choice in file.suite.models}
    namesakes = Namesakes(file.base, plugins, file.suite.models)

    def resolve(choice: ModelChoice) -> Candidate:
        namesakes.refuse(choice, lambda more: _configure(choice, file.base, plugins, more)[2])
        recipe = validate(Recipe, _layer(file.suite.recipe, choice.recipe, overrides), "recipe")
        entry = None if _is_file(choice) else choice.model
        origin = find_origin(recipe.init, entry=entry, row=choice.name, backbone=choice.backbone, base=file.base)
        matched = {}
        if choice.fresh_like and choice.fresh_like not in listed:
            raise InputError(f"fresh_like: there is no row {choice.fresh_like!r}. {suggest(choice.fresh_like, listed)}")
        if choice.fresh_like and origin.kind != "scratch":
            matched["fresh_like"] = define(listed[choice.fresh_like], file.base, plugins).config
        definition = define(choice, file.base, plugins, **matched)
        if "nms_iou" not in recipe.model_fields_set:
            recipe = recipe.model_copy(update={"nms_iou": definition.nms_iou})
        return Candidate(choice, definition, recipe, origin)

    candidates, faults = [], []
    for choice in _chosen(listed, names):
        try:
            candidates.append(resolve(choice))
        except InputError as error:
            faults.append(f"{file.path}: model {choice.name}: {error}")
    if faults:
        raise InputError("\n".join(faults))
    return candidates


def _refuse_files_of_one_name(plugins: Sequence[Plugin]) -> None:
    """A run keeps its plugins in one folder, and Python would import only the first of two helpers of one name."""
    known: dict[str, Path] = {}
    for name, path in (item for plugin in plugins for item in plugin.files.items()):
        if not (other := known.setdefault(name.casefold(), path)).samefile(path):
            raise InputError(f"It uses both {other} and {path}, which have one name. Rename one of them.")


def _is_file(choice: ModelChoice) -> bool:
    return bool(choice.adapter) or Path(choice.model).suffix.lower() in _ADAPTER_BY_ENDING


def _chosen(listed: dict[str, ModelChoice], names: Sequence[str] | None) -> list[ModelChoice]:
    if names is None:
        return list(listed.values())
    if not names:
        raise InputError("--models: name at least one model.")
    for name in names:
        if name not in listed and name not in catalogue():
            known = suggest(name, {*listed, *catalogue()})
            raise InputError(f"--models: there is no model {name!r}. {known} `bench models` lists them all.")
    return [listed.get(name) or ModelChoice(model=name) for name in dict.fromkeys(names)]


def _layer(*layers: dict[str, Any]) -> dict[str, Any]:
    """Later recipes over earlier ones, key by key, within `augment` too."""
    merged: dict[str, Any] = {}
    for layer in layers:
        below = Recipe.model_validate(merged).augment.model_dump()
        merged |= layer
        if isinstance(layer.get("augment"), dict):
            merged["augment"] = below | layer["augment"]
    return merged
