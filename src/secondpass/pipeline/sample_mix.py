"""The sample that was drawn, compared with the one that was planned."""

from collections import Counter
from collections.abc import Iterator, Sequence

from secondpass.errors import counted, some_of
from secondpass.pipeline.results import MixRow
from secondpass.protocol.draws import planned_quotas, select_rows
from secondpass.protocol.manifest import Manifest


def mix_rows(manifest: Manifest) -> tuple[MixRow, ...]:
    """A row for each level of each column that the sample is stratified by."""
    protocol, pool, splits = manifest.protocol, manifest.pool, manifest.splits
    if not protocol.sample.mix:
        return ()
    sample = select_rows(pool, splits)
    holdout = select_rows(sample, (item for item in splits if splits[item] == "holdout"))
    quotas = planned_quotas(pool, protocol.sample.mix, len(splits), seed=protocol.seed)
    rows = []
    for column, planned in quotas.items():
        available, drawn, held_out = (Counter(part[column]) for part in (pool, sample, holdout))
        rows += [
            MixRow(
                column=column,
                level=level,
                available=available[level],
                planned=planned.get(level, 0),
                achieved=drawn[level],
                holdout=held_out[level],
            )
            for level in sorted({*planned, *drawn})
        ]
    return tuple(rows)


def mix_concerns(manifest: Manifest, mix: Sequence[MixRow]) -> tuple[str, ...]:
    """What should be looked at before the sample is locked."""
    return (*_unfilled_quotas(manifest, mix), *_columns_without_variety(manifest))


def _unfilled_quotas(manifest: Manifest, mix: Sequence[MixRow]) -> Iterator[str]:
    settings = manifest.protocol.sample
    for row in mix:
        # A sample of every item has no quotas, unless shares were given for the column.
        if settings.size is None and not settings.mix[row.column]:
            continue
        quota = f'{row.column} = "{row.level}": {counted(row.planned, "item")} planned'
        if row.planned and not row.available:
            levels = some_of(sorted(set(manifest.pool[row.column])))
            yield f"{quota}, but items.csv has 0. Its levels are {levels}."
        elif row.available < row.planned:
            yield f"{quota}, but items.csv has {row.available}."
        elif row.achieved < row.planned - 1:  # rounding may cost one item
            yield f"{quota}, but items.csv has {row.achieved} that fit the rest of the mix."


def _columns_without_variety(manifest: Manifest) -> Iterator[str]:
    mix = manifest.protocol.sample.mix
    columns = [name for name in manifest.pool if name in mix or name.casefold() == "quality"]
    if not columns:
        return
    sample = select_rows(manifest.pool, manifest.splits)
    for column in columns:
        if len(levels := set(sample[column])) == 1:
            yield (
                f'Every sampled item has {column} = "{levels.pop()}". Items that are all '
                "alike get like scores, and kappa is then low or undefined whatever the rubric."
            )
