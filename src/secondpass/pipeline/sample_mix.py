"""The sample that was drawn, beside the one that was planned."""

from collections import Counter
from collections.abc import Iterator

from secondpass.errors import counted, some_of
from secondpass.pipeline.results import MixRow
from secondpass.protocol.draws import planned_quotas, rows_of
from secondpass.protocol.manifest import Manifest


def mix_of(manifest: Manifest) -> tuple[MixRow, ...]:
    protocol, pool, splits = manifest.protocol, manifest.pool, manifest.splits
    if not protocol.sample.mix:
        return ()
    sample = rows_of(pool, splits)
    holdout = rows_of(sample, (item for item in splits if splits[item] == "holdout"))
    quotas = planned_quotas(pool, protocol.sample.mix, len(splits), seed=protocol.seed)
    rows = []
    for column, planned in quotas.items():
        there, drawn, held = (Counter(part[column]) for part in (pool, sample, holdout))
        rows += [
            MixRow(column, level, there[level], planned.get(level, 0), drawn[level], held[level])
            for level in sorted({*planned, *drawn})
        ]
    return tuple(rows)


def concerns_about(manifest: Manifest, mix: tuple[MixRow, ...]) -> Iterator[str]:
    """What should be looked at before the sample is locked."""
    written = manifest.protocol.sample
    for row in mix:
        # Taking every row follows no plan unless shares were written, and rounding may cost one.
        drawn_to_plan = written.size is not None or written.mix[row.column]
        if drawn_to_plan and (row.available < row.planned or row.achieved < row.planned - 1):
            cause = "" if row.available < row.planned else " that fit the rest of the mix"
            levels = some_of(sorted(set(manifest.pool[row.column])))
            yield (
                f'{row.column} = "{row.level}": {counted(row.planned, "item")} planned, but '
                f"items.csv has {row.achieved if cause else row.available}{cause}."
                + ("" if row.available else f" Its levels are {levels}.")
            )
    spread = [c for c in manifest.pool if c in written.mix or c.casefold() == "quality"]
    sample = rows_of(manifest.pool, manifest.splits) if spread else {}
    for column in spread:
        if len(levels_drawn := set(sample[column])) == 1:
            yield (
                f'Every sampled item has {column} = "{levels_drawn.pop()}". Items that are all '
                "alike get like scores, and kappa is then low or undefined whatever the rubric."
            )
