"""Getting initial weights onto this machine."""

import json
from collections.abc import Callable
from pathlib import Path

from bench.adapters.base import InitialWeights
from bench.data.download import download
from bench.errors import InputError
from bench.files import cache_dir
from bench.runs.job import Job
from bench.suite.catalogue import WeightsSource
from bench.suite.origins import Origin

_HUB_FILE = "model.safetensors"


def find_published(source: WeightsSource) -> Path | None:
    """The copy on this machine, if there is one."""
    if (path := _own_path(source)).is_file():
        return path
    if source.timm:
        from huggingface_hub import try_to_load_from_cache

        found = try_to_load_from_cache(_hub_id(source.timm), _HUB_FILE)
        return Path(found) if isinstance(found, str) else None
    return None


def directions(source: WeightsSource) -> str:
    """For a machine with no network."""
    return f"{source.url or f'timm/{source.timm}, from Hugging Face'}; or save it as {_own_path(source)}"


def fetch(origin: Origin, say: Callable[[str], None]) -> InitialWeights | None:
    """The weights of any origin but another run, downloaded if need be."""
    if origin.kind == "file" and origin.path:
        return _own_file(origin.path)
    if not (source := origin.published):
        return None
    return InitialWeights("timm" if source.timm else "checkpoint", find_published(source) or _download(source, say))


def from_run(parent: Job) -> InitialWeights:
    return InitialWeights("run", parent.folder.weights, parent.candidate.definition.config)


def _own_file(path: Path) -> InitialWeights:
    if path.suffix.lower() != ".safetensors":
        return InitialWeights("checkpoint", path)
    if (config := path.with_name("model.json")).is_file():
        return InitialWeights("run", path, json.loads(config.read_bytes())["config"])
    return InitialWeights("timm", path)


def _own_path(source: WeightsSource) -> Path:
    return cache_dir() / "weights" / (f"{source.timm}.safetensors" if source.timm else str(source.url).split("/")[-1])


def _hub_id(name: str) -> str:
    if "." not in name:
        from timm.models import get_pretrained_cfg  # slow, and needed only to learn the default tag

        config = get_pretrained_cfg(name)
        if config is None or not config.tag:
            raise InputError(f"timm has no pretrained weights for a model called {name!r}.")
        name = f"{name}.{config.tag}"
    return f"timm/{name}"


def _download(source: WeightsSource, say: Callable[[str], None]) -> Path:
    if source.url:
        say(f"Downloading {source.url}")
        download(source.url, _own_path(source), say)
        return _own_path(source)
    from huggingface_hub import hf_hub_download

    repository = _hub_id(str(source.timm))
    address = f"https://huggingface.co/{repository}/resolve/main/{_HUB_FILE}"
    say(f"Downloading {address}")
    try:
        return Path(hf_hub_download(repository, _HUB_FILE))
    except Exception as error:  # the hub's client raises many kinds
        raise InputError(
            f"Could not download {address}: {str(error).partition(chr(10))[0][:200]} "
            f"Fetch it another way and save it as {_own_path(source)}."
        ) from error
