"""A plan's main findings, in a sentence or two."""

from secondpass.agreement.results import Headline
from secondpass.errors import counted
from secondpass.planning.power import either_side, good_rewrite, reading, usual_model
from secondpass.planning.results import ENOUGH, FirstReadRisk, Sizes
from secondpass.planning.simulation import simulate
from secondpass.protocol.model import Protocol

COEFFICIENT_SYMBOLS = {"weighted_kappa": "κw", "alpha": "α"}
_INTERVALS = 50


def summary(protocol: Protocol, sizes: Sizes) -> str:
    """The plan's main findings in a line, from a simulation small enough to go unnoticed."""
    model, _ = usual_model(protocol)
    here, good = reading(model, sizes.items), good_rewrite(model)
    validated = simulate(model, good, sizes.evidence, _INTERVALS).validated
    return (
        in_words(model.headline, here, *either_side(model))
        + f" A rewrite that truly reaches {good:g} is validated {how_often(validated, step=5)} on "
        + _evidence_in_words(sizes)
        + ("." if validated >= ENOUGH else ", which is too few to decide; see `secondpass plan`.")
    )


def in_words(headline: Headline, here: FirstReadRisk, sound: float, weak: float) -> str:
    wide = "" if here.width is None else f"the interval is about {here.width:.2f} wide, "
    return (
        f"On {counted(here.items, 'item')} {wide}a true {COEFFICIENT_SYMBOLS[headline]} of {sound:g} is flagged "
        f"{how_often(here.sound_flagged)} and one of {weak:g} is missed "
        f"{how_often(here.weak_missed)}."
    )


def how_often(share: float, *, step: int = 1) -> str:
    """A simulated share in words, never `0%` or `100%`, which no simulation can show."""
    percent = round(share * 100 / step) * step
    if not 0 < percent < 100:
        return "almost always" if percent else "almost never"
    return f"{'about ' * (step > 1)}{percent}% of the time"


def _evidence_in_words(sizes: Sizes) -> str:
    if sizes.holdout or sizes.reserve:
        return f"the {counted(sizes.evidence, 'item')} set aside for it"
    return f"a third pass over the {sizes.items:,}"
