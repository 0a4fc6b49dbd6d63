"""How YAML becomes checked settings, with errors that name the line."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, MappingNode, SequenceNode
from ruamel.yaml.error import YAMLError

from secondpass.errors import InputError, did_you_mean
from secondpass.files import decode

MAX_YAML_BYTES = 2**20
MAX_YAML_VALUES = 200_000
_NOTHING = (None, "", "null", "~")
T = TypeVar("T")


def normalize_text(text: str) -> str:
    """Text as it is compared everywhere: accents composed, outer spaces gone."""
    return unicodedata.normalize("NFC", text).strip()


def _fraction(value: Any) -> Any:
    if isinstance(value, str):
        typed = value.replace(",", ".").strip()
        return float(typed[:-1]) / 100 if typed.endswith("%") else typed
    return value


def _listed(value: Any) -> Any:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def as_mapping(value: Any) -> Any:
    """Names with their settings, whether written `a, b`, `[a, {b: ...}]` or `{a: , b: ...}`."""
    value = _listed(value)
    if isinstance(value, list | tuple):
        entries = [each if isinstance(each, dict) else {str(each): {}} for each in value]
        _distinct(tuple(name for entry in entries for name in entry))
        value = {name: own for entry in entries for name, own in entry.items()}
    return {name: own or {} for name, own in value.items()} if isinstance(value, dict) else value


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    if repeated := [name for place, name in enumerate(names) if name in names[:place]]:
        raise ValueError(f'"{repeated[0]}" is listed twice. Remove one.')
    return names


Text = Annotated[str, AfterValidator(normalize_text)]
Name = Annotated[Text, Field(min_length=1)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_listed), AfterValidator(_distinct)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_fraction)]


class Settings(BaseModel):
    """A section of a settings file. Unknown keys are refused; an empty one takes its default."""

    model_config = ConfigDict(
        frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if data in _NOTHING:
            return {}
        if not isinstance(data, Mapping):
            return data
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in data:
            if key not in known:
                hint = cls._home_of(key) or did_you_mean(str(key).lower(), known)
                hint = hint or f" Use one of: {', '.join(known)}."
                raise _UnknownKeyError(key, f'"{key}" is not a known key.{hint}')
        return {key: value for key, value in data.items() if value not in _NOTHING}

    @classmethod
    def _home_of(cls, key: str) -> str:
        """For a key that was not indented far enough."""
        for name, field in cls.model_fields.items():
            if key in getattr(field.annotation, "model_fields", ()):
                return f" Here it belongs under `{name}`."
        return ""


class _UnknownKeyError(ValueError):
    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def read_yaml(data: bytes, name: str, kind: type[T]) -> T:
    """Parse a settings file, reporting every fault.

    Scalars are loaded as text and typed by `kind`, so `007` stays an id and `no` stays a label.
    """
    if len(data) > MAX_YAML_BYTES:
        raise InputError(f"{name} is larger than the limit of 1 MB for a settings file.")
    text = decode(data, name).replace("\xa0", " ")
    try:
        document = YAML(typ="base").load(text)
        _count_values(document, name)
        return TypeAdapter(kind).validate_python(document or {})
    except (YAMLError, RecursionError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(
            f"{name}{f' line {mark.line + 1}' if mark else ''} is not valid YAML: "
            f"{getattr(error, 'problem', None) or error}. Indent with spaces, give each key "
            "once, and put quotes around text that holds a colon or a comma."
        ) from None
    except ValidationError as error:
        root = YAML(typ="base").compose(text)
        raise InputError("\n".join(_explain(each, root, name) for each in error.errors())) from None


def _count_values(document: Any, name: str) -> None:
    """Aliases let a small file stand for an enormous one."""
    waiting = [document]
    for _ in range(MAX_YAML_VALUES):
        if not waiting:
            return
        value = waiting.pop()
        if isinstance(value, dict | list):
            waiting.extend(value.values() if isinstance(value, dict) else value)
    raise InputError(f"{name} expands past the limit of {MAX_YAML_VALUES:,} values.")


def _explain(error: ErrorDetails, root: Any, name: str) -> str:
    cause = error.get("ctx", {}).get("error")
    path = [*error["loc"], *([cause.key] if isinstance(cause, _UnknownKeyError) else [])]
    if error["type"] == "missing":
        problem = "this key is required. Add it."
    elif cause:
        problem = str(cause)
    elif error["type"] in ("model_type", "dict_type"):
        problem = "expected `key: value` entries here, with a space after each colon."
    else:
        problem = (
            f"{error['msg'].replace('Input should', 'it should')}, not {error['input']!r:.60}."
        )
    line = _line(root, path)
    keys = ".".join(str(key) for key in path)
    return f"{name}{f' line {line}' if line else ''}{', ' + keys if keys else ''}: {problem}"


def _line(node: Any, path: Sequence[int | str]) -> int | None:
    line = None
    for step in path:
        if isinstance(node, SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line = node.start_mark.line + 1
        elif isinstance(node, MappingNode):
            for key, value in node.value:
                if key.value == step:
                    node, line = value, key.start_mark.line + 1
    return line
