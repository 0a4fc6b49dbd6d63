"""The rubric: categories, their scales and anchors, and the agreement they must reach."""

import re
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from secondpass.errors import did_you_mean
from secondpass.protocol.scale import Level, Scale
from secondpass.protocol.settings import Name, Names, Settings, Share, Text, as_mapping


class Span(Settings):
    """A continuous scale."""

    low: float
    high: float


def _levels(value: Any) -> Any:
    """Check a scale here, where the error can name its line, and give it one spelling."""
    if isinstance(value, dict | Span):
        span = Span.model_validate(value)
        if span.low >= span.high:
            raise ValueError("`low` must be under `high`.")
        return span
    levels = value.split(",") if isinstance(value, str) else value
    if isinstance(value, str) and (ends := re.fullmatch(r"(\d{1,3}) ?[-–] ?(\d{1,3})", value)):
        levels = list(range(int(ends[1]), int(ends[2]) + 1))
    if not isinstance(levels, list | tuple) or any(isinstance(e, dict | list) for e in levels):
        raise ValueError("a scale is a list of levels, such as [1, 2, 3, 4, 5].")
    scale = Scale.of(levels, "nominal")
    if scale.numeric:
        return tuple(int(value) if value.is_integer() else value for value in scale.values)
    return scale.labels


Levels = Annotated[tuple[int | float | Text, ...] | Span, BeforeValidator(_levels)]


class Targets(Settings):
    """What agreement must reach. `near_line` is exact agreement on scores beside the pass mark."""

    weighted_kappa: Share = 0.6
    alpha: Share = 0.667
    exact: Share | None = None
    adjacent: Share | None = None
    decision: Share | None = None
    near_line: Share | None = None

    @field_validator("*", mode="before")
    @classmethod
    def _one_number(cls, value: Any) -> Any:
        if isinstance(value, dict):
            raise ValueError(
                "give one number here. A category's own target goes with the category, as in "
                "`motion: {targets: {weighted_kappa: 0.7}}`."
            )
        return value


class OwnTargets(Settings):
    """The targets in which one category differs from the study."""

    weighted_kappa: Share | None = None
    alpha: Share | None = None
    exact: Share | None = None
    adjacent: Share | None = None
    decision: Share | None = None
    near_line: Share | None = None


class Category(Settings):
    label: Text | None = None
    description: Text | None = None
    aliases: Names = ()
    anchors: dict[Name, Text] = {}
    scale: Levels | None = None
    level: Level | None = None
    pass_mark: Text | None = None
    optional: bool = False
    prefilled: bool = False
    targets: OwnTargets = Field(default_factory=OwnTargets)


class Rubric(Settings):
    scale: Levels
    level: Level = "ordinal"
    pass_mark: Text | None = None
    codes: Names = ()
    categories: Annotated[dict[Name, Category], Field(min_length=1, max_length=200)]

    @field_validator("categories", mode="before")
    @classmethod
    def _bare_names(cls, value: Any) -> Any:
        return as_mapping(value)

    @model_validator(mode="after")
    def _levels_are_on_their_scales(self) -> Self:
        for name, category in self.categories.items():
            scale = self.scale_of(name)
            mark = category.pass_mark or self.pass_mark
            for level in [*category.anchors, *([mark] if mark else [])]:
                if scale.value(level) is None:
                    raise ValueError(
                        f'{name} has an anchor or pass mark at "{level}", which is not on its '
                        f"scale {scale}. Correct it, and put quotes around text that holds a comma."
                    )
            for code in self.codes:
                if scale.value(code) is not None:
                    raise ValueError(f'"{code}" is both a code and a score of {name}. Rename it.')
        return self

    def scale_of(self, category: str) -> Scale:
        own = self.categories[category]
        levels, level = own.scale or self.scale, own.level or self.level
        if isinstance(levels, Span):
            return Scale.between(levels.low, levels.high, level if level == "ratio" else "interval")
        return Scale.of(levels, level)

    def label_of(self, category: str) -> str:
        return self.categories[category].label or category

    def pass_mark_of(self, category: str) -> float | None:
        """The lowest score that passes."""
        mark = self.categories[category].pass_mark or self.pass_mark
        return None if mark is None else self.scale_of(category).value(mark)

    def anchors_of(self, category: str) -> dict[str, str]:
        """Anchor text by the scale's own labels, from low to high."""
        scale = self.scale_of(category)
        texts = self.categories[category].anchors.items()
        ranked = sorted((scale.value(level) or 0.0, text) for level, text in texts)
        return {scale.label(value): text for value, text in ranked}

    def unknown(self, category: str) -> str:
        """The message for a name that is not one of the categories."""
        hint = did_you_mean(category, self.categories) or f" It has {', '.join(self.categories)}."
        return f'"{category}" is not a category of the rubric.{hint}'
