"""The `machines` section: which raters are machines, and the gates they must clear."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from secondpass.errors import did_you_mean
from secondpass.protocol.settings import Name, Names, Settings, Share

NonNegative = Annotated[float, Field(ge=0)]


class Gates(Settings):
    """The limits within which a machine passes.

    `kappa_drop` is how far its weighted kappa may lie under the humans' own. `smd` limits the
    standardised mean difference over all responses, and `dsm` the difference of standardised means
    in each group. `kappa_guide` is shown beside the machine's figure and decides nothing.
    """

    kappa_drop: Share = 0.10
    smd: NonNegative = 0.15
    dsm: NonNegative = 0.10
    failure_rate: Share = 0.02
    kappa_guide: Share = 0.70


class Machines(Settings):
    """`group` and `held_out` name columns of items.csv.

    `scales` says whether a machine scores on the `rubric` scale or on its `own`; for one left
    out, its scores decide. `categories` are those that the machines are meant to score, by
    default all. A group with fewer than `min_group` responses is too small to judge.
    """

    names: Names = ()
    group: Name | None = None
    held_out: Name | None = None
    categories: Names = ()
    scales: dict[Name, Literal["rubric", "own"]] = {}
    min_group: Annotated[int, Field(ge=10)] = 30
    gates: Gates = Field(default_factory=Gates)

    @model_validator(mode="after")
    def _check_scale_names(self) -> Self:
        for name in self.scales:
            if name not in self.names:
                hint = did_you_mean(name, self.names) or " Add it to `names`."
                raise ValueError(f'scales has "{name}", which is not a machine.{hint}')
        return self
