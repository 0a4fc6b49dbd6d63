"""What a study of a given size can and cannot decide, found by simulating it."""

from collections.abc import Sequence

import numpy as np

from secondpass.errors import InputError
from secondpass.planning import simulation as trials
from secondpass.planning.results import (
    Curve,
    FirstReadRisk,
    Need,
    Plan,
    RewritePower,
    SimulatedOutcome,
    Sizes,
)
from secondpass.planning.simulation import SimulationModel, simulate
from secondpass.protocol.model import Protocol
from secondpass.stats.simulate import Shape

MARGIN = 0.1
MOST_SIZES = 8
_GOOD, _FAIR = 0.75, 0.5
_SIZES = (10, 20, 50, 100, 200)
_WIDTH = 0.2
_FEW = 20


def make_plan(
    protocol: Protocol,
    sizes: Sizes,
    *,
    frozen: bool,
    category: str | None = None,
    certainty: float = 0.9,
    margin: float = MARGIN,
    shape: Shape = "bell",
    other_sizes: Sequence[int] = (),
    assumptions: Sequence[str] = (),
) -> Plan:
    _check(protocol, category, certainty, margin, other_sizes)
    model, alike = usual_model(protocol, category=category, shape=shape)
    sound, weak = either_side(model, margin)
    here = reading(model, sizes.items, margin)
    compared = sorted({sizes.items, *(other_sizes or _SIZES)})
    drawn = sorted({sizes.items, *(other_sizes[:3] or (10, 100))})
    return Plan(
        study=protocol.name,
        frozen=frozen,
        **vars(sizes),
        categories=alike,
        others=tuple(name for name in protocol.rubric.categories if name not in alike),
        headline=model.headline,
        target=model.target,
        sound=sound,
        weak=weak,
        certainty=certainty,
        shape=shape,
        reading=here,
        any_flagged=1 - (1 - here.sound_flagged) ** len(alike),
        rewrite=rewrite_power(model, sizes.evidence),
        outcomes=tuple(_outcome(model, truth, sizes) for truth in _truths(model, margin)),
        sizes=tuple(reading(model, items, margin) for items in compared),
        needed=_needs(model, sound, weak, certainty),
        assumptions=(*assumptions, *_assumptions(protocol, model, alike)),
        curves=tuple(_curve(model, items) for items in drawn),
    )


def _check(
    protocol: Protocol, category: str | None, certainty: float, margin: float, sizes: Sequence[int]
) -> None:
    if category is not None and category not in protocol.rubric.categories:
        raise InputError(f"--category: {protocol.rubric.unknown(category)}")
    if not 0.6 <= certainty <= 0.99:
        raise InputError(f"--certainty is {certainty:g}. Give a share from 0.6 to 0.99, like 0.9.")
    if not 0.01 <= margin <= 0.5:
        raise InputError(f"--margin is {margin:g}. Give a distance from 0.01 to 0.5, like 0.1.")
    if len(sizes) > MOST_SIZES or any(not 2 <= size <= 10**9 for size in sizes):
        raise InputError(f"--size takes up to {MOST_SIZES} numbers of items, each 2 or more.")


def usual_model(
    protocol: Protocol, *, category: str | None = None, shape: Shape = "bell"
) -> tuple[SimulationModel, tuple[str, ...]]:
    """The model of `category`, or else of most categories, and the categories that share it."""
    sharing: dict[SimulationModel, list[str]] = {}
    for name in protocol.rubric.categories:
        sharing.setdefault(SimulationModel.of(protocol, name, shape=shape), []).append(name)
    model = max(sharing, key=lambda each: (category in sharing[each], len(sharing[each])))
    return model, tuple(sharing[model])


def either_side(model: SimulationModel, margin: float = MARGIN) -> tuple[float, float]:
    """The true values of a sound category and of a weak one."""
    sound = min(model.target + margin, max(model.target, 0.99))
    return round(sound, 3), round(max(model.target - margin, 0.0), 3)


def reading(model: SimulationModel, items: int, margin: float = MARGIN) -> FirstReadRisk:
    sound, weak = either_side(model, margin)
    return FirstReadRisk(
        items=items,
        width=simulate(model, model.target, items, _FEW).width,
        sound_flagged=simulate(model, sound, items, 0).flagged,
        weak_missed=1 - simulate(model, weak, items, 0).flagged,
    )


def good_rewrite(model: SimulationModel) -> float:
    return model.above(_GOOD)


def rewrite_power(model: SimulationModel, items: int) -> RewritePower:
    good, fair = good_rewrite(model), model.above(_FAIR)
    return RewritePower(
        headline=model.headline,
        items=items,
        good=good,
        good_validated=simulate(model, good, items).validated,
        fair=fair,
        fair_validated=simulate(model, fair, items).validated,
    )


def _truths(model: SimulationModel, margin: float) -> list[float]:
    around = (*either_side(model, margin), either_side(model, 2 * margin)[1])
    return sorted(
        {*around, model.target, model.above(_FAIR), good_rewrite(model), model.above(0.875)}
    )


def _outcome(model: SimulationModel, truth: float, sizes: Sizes) -> SimulatedOutcome:
    first = simulate(model, truth, sizes.items)
    apart = sizes.holdout >= 2 and sizes.reserve
    return SimulatedOutcome(
        truth=truth,
        flagged=first.flagged,
        certain=first.certain,
        validated=simulate(model, truth, sizes.evidence).validated,
        holdout_alone=simulate(model, truth, sizes.holdout).validated if apart else None,
    )


def _needs(model: SimulationModel, sound: float, weak: float, certainty: float) -> tuple[Need, ...]:
    rewrites = (good_rewrite(model), model.above(_FAIR))
    return (
        Need("pass", sound, trials.items_to_read(model, sound, certainty)),
        Need("flag", weak, trials.items_to_read(model, weak, certainty)),
        *(Need("validate", k, trials.items_to_validate(model, k, certainty)) for k in rewrites),
        Need("narrow", model.target, trials.items_to_narrow(model, _WIDTH)),
    )


def _curve(model: SimulationModel, items: int) -> Curve:
    steps = np.arange(-7, 8) * 0.05 + model.target
    truths = tuple(truth for truth in steps.round(3).tolist() if 0 <= truth < 1)
    return Curve(items, truths, tuple(simulate(model, truth, items, 0).flagged for truth in truths))


def _assumptions(
    protocol: Protocol, model: SimulationModel, categories: Sequence[str]
) -> list[str]:
    scale, notes = protocol.rubric.scale_of(categories[0]), []
    if len(model.values) != len(scale.values) or scale.continuous:
        notes.append(f"The scale {scale} is simulated as {len(model.values)} even levels.")
    if not protocol.design.compares_passes and len(protocol.raters) > model.raters:
        notes.append(
            f"{model.raters} raters are simulated; your larger panel does a little better."
        )
    if not protocol.design.compares_passes and not protocol.raters:
        notes.append("Two raters are assumed. Name a larger panel under `raters` in study.yaml.")
    if any(protocol.rubric.categories[name].optional for name in categories):
        notes.append("An optional category has fewer items than this, and is less certain.")
    return notes
