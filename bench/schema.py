"""Reading the YAML that users type into validated settings."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.reader import ReaderError

from bench.errors import InputError, suggest


class Settings(BaseModel):
    """Immutable settings in which an unknown key is an error that names the nearest known one."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, value: Any) -> Any:
        if isinstance(value, dict) and (unknown := [str(key) for key in value if key not in cls.model_fields]):
            raise ValueError(" ".join(f"Unknown key {key!r}. {suggest(key, cls.model_fields)}" for key in unknown))
        return value


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str | int) else given


ONE_OR_SEVERAL = BeforeValidator(_as_list)


def read_yaml(path: Path) -> Any:
    """YAML 1.2, in which `no` is text, `1e-3` is a number and a repeated key is an error."""
    try:
        with path.open("rb") as file:
            return YAML(typ="safe").load(file)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except ReaderError as error:
        raise InputError(f"{path} is not valid UTF-8 text: {error}") from error
    except (YAMLError, RecursionError, ValueError) as error:
        remedy = "\nReplace that tab with spaces." * (repr("\t") in str(error))
        raise InputError(f"{path} is not valid YAML: {error}{remedy}") from error


def validate[M: BaseModel](kind: type[M], value: Any, source: object) -> M:
    """`value` as `kind`, or one error that lists every fault with its place in `source`."""
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        faults = [_describe(fault) for fault in error.errors() if fault["type"] != "default_factory_not_called"]
        raise InputError("\n".join(f"{source}: {fault}" for fault in dict.fromkeys(faults))) from None


def _describe(fault: Any) -> str:
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"]).lstrip(".")
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] not in ("value_error", "missing"):
        message += f", but found {fault['input']!r:.60}."
    return f"{place}: {message}" if place else message
