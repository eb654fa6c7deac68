"""What a heatmap shows, and the `cam` key of a suite."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from bench.errors import InputError, suggest, unknown_models
from bench.schema import ONE_OR_SEVERAL, Settings

METHODS = {
    "layercam": "LayerCAM",
    "hirescam": "HiResCAM",
    "gradcam": "Grad-CAM",
    "gradcam++": "Grad-CAM++",
    "eigencam": "EigenCAM",
    "features": "Feature map",
}
WITHOUT_GRADIENTS = ("eigencam", "features")
# These give each channel one weight for the whole image, so they light up everything that looks like the target.
POOLING_GRADIENTS = ("gradcam", "gradcam++")
DEFAULT_METHOD, DEFAULT_LAYER, DEFAULT_IMAGES = "layercam", "backbone", 4


def parse_method(text: str) -> str:
    name = re.sub(r"[-_ ]", "", text.lower()).replace("plusplus", "++").replace("featuremap", "features")
    if name not in METHODS:
        raise InputError(f"There is no heatmap method {text!r}. {suggest(name, METHODS)}")
    return name


@dataclass(frozen=True)
class Target:
    """The detections whose scores a map explains."""

    kind: Literal["all", "class", "detection", "at"] = "all"
    name: str = ""  # of the class
    rank: int = 1  # of the detection, by confidence
    point: tuple[float, float] = (0, 0)  # in pixels of the photo

    @classmethod
    def parse(cls, text: str) -> Target:
        kind, _, value = (part.strip() for part in text.partition(":"))
        if kind == "all" and not value:
            return cls()
        if kind == "class" and value:
            return cls("class", name=value)
        if kind == "detection" and re.fullmatch(r"([1-9][0-9]{0,5})?", value):
            return cls("detection", rank=int(value or 1))
        if kind == "at" and (found := re.fullmatch(r"([0-9]+(?:\.[0-9]*)?) *, *([0-9]+(?:\.[0-9]*)?)", value)):
            return cls("at", point=(float(found[1]), float(found[2])))
        raise InputError(
            f"The target {text!r} is none of all, class:NAME, detection:N (1 is the most confident) and at:X,Y."
        )

    @property
    def is_one_detection(self) -> bool:
        return self.kind in ("detection", "at")

    def __str__(self) -> str:
        return {
            "all": "all detections",
            "class": f"detections of {self.name}",
            "detection": "the best detection" if self.rank == 1 else f"detection {self.rank}",
            "at": "the detection at {:g}, {:g}".format(*self.point),
        }[self.kind]


@dataclass(frozen=True)
class View:
    """One way to look at a model: a column of a figure."""

    layer: str = DEFAULT_LAYER
    method: str = DEFAULT_METHOD
    target: Target = Target()

    def __post_init__(self) -> None:
        if not self.uses_gradients:
            object.__setattr__(self, "target", Target())  # it has none, and is measured on every object

    @property
    def uses_gradients(self) -> bool:
        return self.method not in WITHOUT_GRADIENTS


def class_number(name: str, classes: Sequence[str]) -> int:
    if name not in classes:
        raise InputError(f"The study has no class {name!r}. {suggest(name, classes)}")
    return classes.index(name)


def split_column(text: str, models: list[str]) -> tuple[str, str | None]:
    """`model:layer` or `model`, whose own name may hold a colon."""
    model, colon, layer = text.rpartition(":")
    return (model.strip(), layer.strip()) if colon and text not in models else (text.strip(), None)


def _passes(parse: Any) -> AfterValidator:
    def check(text: str) -> str:
        try:
            parse(text)
        except InputError as error:
            raise ValueError(str(error)) from None
        return text

    return AfterValidator(check)


def _join_pair(given: Any) -> Any:
    """With a space after the colon, YAML reads `model: layer` as a mapping."""
    return "{}:{}".format(*next(iter(given.items()))) if isinstance(given, dict) and len(given) == 1 else given


class CamFigure(Settings):
    """One entry under a suite's `cam`."""

    title: str = ""
    columns: Annotated[
        list[Annotated[str, BeforeValidator(_join_pair)]],
        ONE_OR_SEVERAL,
        BeforeValidator(_join_pair),
        Field(min_length=1),
    ]
    method: Annotated[list[Annotated[str, _passes(parse_method)]], ONE_OR_SEVERAL, Field(min_length=1)] = [
        DEFAULT_METHOD
    ]
    target: Annotated[str, _passes(Target.parse)] = "all"
    images: Annotated[int, Field(ge=1)] | Annotated[list[str], Field(min_length=1)] = DEFAULT_IMAGES
    measure: bool = True


def named_layers(figures: list[CamFigure], names: list[str], model: str) -> list[str]:
    columns = (split_column(text, names) for figure in figures for text in figure.columns)
    return list(dict.fromkeys(layer for name, layer in columns if name == model and layer))


def check_models(figures: list[CamFigure], names: list[str]) -> None:
    faults = []
    for index, figure in enumerate(figures):
        used = [split_column(text, names)[0] for text in figure.columns]
        faults += unknown_models(f"cam[{index}].columns", used, names)
    if faults:
        raise InputError("\n".join(faults))
