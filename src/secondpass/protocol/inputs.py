"""The `input` section: how files are read. It stays editable after freezing."""

import json
import re
from collections.abc import Iterable
from typing import Any, Literal, Self, get_args

from pydantic import Field, ValidationError, field_validator

from secondpass.errors import InputError, did_you_mean
from secondpass.protocol.link_fields import LinkFields
from secondpass.protocol.settings import Name, Names, Settings

Role = Literal[
    "item", "rater", "category", "score", "pass", "version",
    "scored_at", "note", "role", "noprefill"
]  # fmt: skip
TableLayout = Literal["rows", "categories", "raters", "items"]


class InputSettings(Settings):
    """`columns` maps a role to its header, and `aliases` an id as written to the id that is meant.

    `scores` and `ignore` list headers, in which `*` stands for any text.
    """

    links: LinkFields = Field(default_factory=LinkFields)
    columns: dict[Name, Name] = {}
    aliases: dict[Name, Name] = {}
    layout: TableLayout | None = None
    headers: Literal["rater-first", "item-first", "category-first"] | None = None
    scores: Names = ()
    ignore: Names = ()
    category: Name | None = None
    sheets: Names = ()
    sheets_are: Literal["raters", "categories"] | None = None
    skip_raters: Names = ()
    repeats: Literal["conflict", "passes"] = "conflict"
    unfinished: Literal["keep", "skip"] = "keep"
    dates: Literal["day-first", "month-first", "year-first"] | None = None
    decimal: Literal["comma", "point"] | None = None

    @field_validator("columns")
    @classmethod
    def _known_roles(cls, columns: dict[str, str]) -> dict[str, str]:
        roles = get_args(Role)
        for role in columns:
            if role not in roles:
                hint = did_you_mean(role.lower(), roles) or f" Use one of: {', '.join(roles)}."
                raise ValueError(f'"{role}" is not something that a column can hold.{hint}')
        return columns

    @classmethod
    def from_flags(cls, inputs: Iterable[str] = (), columns: Iterable[str] = ()) -> Self:
        """From each `--input KEY=VALUE` and `--column ROLE=HEADER`. A key may be `aliases.OLD`."""
        given: dict[str, Any] = {}
        for flag in [*inputs, *(f"columns.{column}" for column in columns)]:
            key, equals, value = flag.partition("=")
            section, dot, inner = key.strip().partition(".")
            if not equals or (section in given and isinstance(given[section], dict) != bool(dot)):
                raise InputError(f'"{flag.removeprefix("columns.")}" is not of the form KEY=VALUE.')
            if dot:
                given.setdefault(section, {})[inner] = value
            else:
                given[section] = f"{given[section]},{value}" if section in given else value
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            faults = (
                f"--input {'.'.join(map(str, fault['loc']))}".rstrip()
                + f": {fault.get('ctx', {}).get('error') or fault['msg']}"
                for fault in error.errors()
            )
            raise InputError("\n".join(faults)) from None


def setting_advice(key: str, value: str, *, study: str | None) -> str:
    """A setting as a message proposes it: for study.yaml and, outside a study, as a flag too."""
    section, _, inner = key.partition(".")
    entry = f"{{{_quoted(inner)}: {_quoted(value)}}}" if inner else _quoted(value)
    in_yaml = f"`input: {{{section}: {entry}}}` in study.yaml"
    if study is not None:
        return in_yaml
    flag, pair = ("--column", inner) if section == "columns" else ("--input", key)
    argument = f"{pair}={value}"
    if not re.fullmatch(r"[\w.,=@/-]+", argument):
        argument = "'" + argument.replace("'", "'\\''") + "'"
    return f"`{flag} {argument}` (or {in_yaml})"


def _quoted(text: str) -> str:
    return text if re.fullmatch(r"[^\W\d][\w -]*", text) else json.dumps(text, ensure_ascii=False)
