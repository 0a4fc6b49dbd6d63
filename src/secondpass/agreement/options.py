"""The protocol that options stand for, where there is no study.yaml."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import ValidationError

from secondpass.errors import InputError
from secondpass.protocol.model import Protocol
from secondpass.protocol.rubric import Rubric, Span, Targets
from secondpass.protocol.scale import MAX_LEVELS
from secondpass.protocol.settings import Settings

Levels = str | Sequence[float | str] | Mapping[str, float]
S = TypeVar("S", bound=Settings)
_NUMBER = r"\s*(-?[0-9]*\.?[0-9]+)\s*"


def checked(kind: type[S], given: Any, option: str = "") -> S:
    """Settings from options, with a line for each fault."""
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        faults = (
            (
                ".".join(map(str, filter(None, (option, *fault["loc"])))),
                fault.get("ctx", {}).get("error")
                or f"{fault['msg'].replace('Input', 'it')}, not {fault['input']!r:.60}.",
            )
            for fault in error.errors()
        )
        lines = (f"{place}: {cause}" if place else str(cause) for place, cause in faults)
        raise InputError("\n".join(lines)) from None


def levels_of(scale: Levels) -> str | Sequence[float | str] | Span:
    """Beside a list of levels, `1-5` stands for whole points and `0..1` for a continuous range."""
    if isinstance(scale, Mapping):
        if set(scale) != {"low", "high"}:
            raise InputError(
                'A continuous scale is {"low": 0, "high": 1}. Give categories their own scales '
                'with `scales={"category": [1, 2, 3]}`.'
            )
        return checked(Span, scale, "scale")
    if isinstance(scale, str) and (ends := re.fullmatch(rf"{_NUMBER}\.\.{_NUMBER}", scale)):
        return Span(low=float(ends[1]), high=float(ends[2]))
    if isinstance(scale, str) and (ends := re.fullmatch(r"(-?[0-9]+) ?[-–] ?([0-9]+)", scale)):
        return range(int(ends[1]), int(ends[2]) + 1)[: MAX_LEVELS + 1]
    return scale


def adhoc_protocol(
    rubric: Rubric,
    *,
    target: float | Mapping[str, float | str] | None,
    pass_mark: float | str | None,
    exclude: Sequence[str],
    **keys: Any,
) -> Protocol:
    """A lone `target` is for the headline, whichever coefficient that turns out to be."""
    given = target if isinstance(target, Mapping) else {"weighted_kappa": target, "alpha": target}
    targets = checked(Targets, given, "target")
    if pass_mark is None and (targets.decision or targets.near_line):
        raise InputError("A target for `decision` or `near_line` needs `--pass-mark`. Add it.")
    for category in rubric.categories if pass_mark is not None else ():
        if (scale := rubric.scale_of(category)).value(str(pass_mark)) is None:
            raise InputError(
                f'The pass mark "{pass_mark}" is not on the scale of {category} ({scale}). Give '
                "the lowest score that passes."
            )
    marked = rubric.model_copy(update={"pass_mark": None if pass_mark is None else str(pass_mark)})
    return checked(
        Protocol, keys | {"rubric": marked, "targets": targets, "exclude_from_headline": exclude}
    )
