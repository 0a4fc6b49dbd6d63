"""The `input` section: how files are read. It stays editable after freezing."""

import json
import re
from collections.abc import Iterable
from typing import Any, Literal, Self, get_args

from pydantic import Field, field_validator

from secondpass.errors import InputError, did_you_mean, shell_word
from secondpass.protocol.settings import Name, Names, Settings

ColumnRole = Literal[
    "item", "rater", "category", "score", "pass", "version",
    "scored_at", "note", "role", "noprefill"
]  # fmt: skip
TableLayout = Literal["rows", "categories", "raters", "items"]


class LinkFields(Settings):
    """Paths into the payload, such as `state.clip.id` or `scores.0`. Those left out are looked for.

    `scores` is the object that holds a score under each category's name. `categories` gives the
    path of each score instead, and a path that leads nowhere switches a field off.
    """

    item: Name | None = None
    scores: Name | None = None
    categories: dict[Name, Name] = {}
    rater: Name | None = None
    pass_: Name | None = Field(None, alias="pass")
    scored_at: Name | None = None
    note: Name | None = None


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
    def _check_roles(cls, columns: dict[str, str]) -> dict[str, str]:
        roles = get_args(ColumnRole)
        for role in columns:
            if role not in roles:
                hint = did_you_mean(role.lower(), roles) or f" Use one of: {', '.join(roles)}."
                raise ValueError(f'"{role}" is not something that a column can hold.{hint}')
        return columns

    @classmethod
    def from_flags(cls, inputs: Iterable[str] = (), columns: Iterable[str] = ()) -> Self:
        """From each `--input KEY=VALUE` and `--column ROLE=HEADER`. A key may be `aliases.OLD`."""
        values: dict[str, Any] = {}
        for flag in [*inputs, *(f"columns.{column}" for column in columns)]:
            key, equals, value = flag.partition("=")
            section, dot, inner_key = key.strip().partition(".")
            mixes_forms = section in values and isinstance(values[section], dict) != bool(dot)
            if not equals or mixes_forms:
                raise InputError(f'"{flag.removeprefix("columns.")}" is not of the form KEY=VALUE.')
            if dot:
                values.setdefault(section, {})[inner_key] = value
            elif section in values:
                values[section] += f",{value}"  # A repeated key makes a list.
            else:
                values[section] = value
        return cls.from_options(values, prefix="--input ")


def setting_advice(key: str, value: str, *, study: str | None) -> str:
    """A setting as a message proposes it: for study.yaml and, outside a study, as a flag too."""
    section, _, inner_key = key.partition(".")
    entry = _quote_for_yaml(value)
    if inner_key:
        entry = f"{{{_quote_for_yaml(inner_key)}: {entry}}}"
    in_yaml = f"`input: {{{section}: {entry}}}` in study.yaml"
    if study is not None:
        return in_yaml
    flag, flag_key = ("--column", inner_key) if section == "columns" else ("--input", key)
    return f"`{flag} {shell_word(f'{flag_key}={value}')}` (or {in_yaml})"


def _quote_for_yaml(text: str) -> str:
    return text if re.fullmatch(r"[^\W\d][\w -]*", text) else json.dumps(text, ensure_ascii=False)
