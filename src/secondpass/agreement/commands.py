"""An answer from scores that already exist, with no study."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from secondpass.activity import report_progress
from secondpass.agreement import assumptions as words
from secondpass.agreement.measure import measure_agreement
from secondpass.agreement.options import Levels, adhoc_protocol, checked, levels_of
from secondpass.agreement.results import Agreement
from secondpass.errors import InputError, did_you_mean, some_of
from secondpass.intake.batch import Batch, IntakeRules
from secondpass.intake.read import read_unplanned
from secondpass.intake.rosters import read_items
from secondpass.protocol.designs import RETEST
from secondpass.protocol.inputs import InputSettings
from secondpass.protocol.scale import Level
from secondpass.ratings import among, category_codes
from secondpass.stats.bootstrap import Interval
from secondpass.study.folder import Folder, read_file
from secondpass.study.inbox import find_files
from secondpass.study.item_groups import columns_of

Source = pd.DataFrame | str | PathLike[str]
Several = str | Sequence[str]


def agree(
    ratings: Source | Sequence[Source],
    /,
    *,
    scale: Levels | None = None,
    scales: Mapping[str, Levels] | None = None,
    level: Level | None = None,
    codes: Several = (),
    retest: bool = False,
    raters: Several = (),
    version: int | None = None,
    items: Source | None = None,
    by: Several = (),
    target: float | Mapping[str, float | str] | None = None,
    pass_mark: float | str | None = None,
    exclude: Several = (),
    machines: Several = (),
    metrics: Several = (),
    group: str | None = None,
    held_out: str | None = None,
    input: Mapping[str, Any] | InputSettings | None = None,
    skip_rejected: bool = False,
    interval: Interval = "smoothed",
    seed: int = 0,
    name: str | None = None,
) -> Agreement:
    """Measure agreement in a frame, a file, a folder or a list of them.

    It works out whether it has a retest, two raters, a panel or a pool, and lists what it assumed
    in the result, which is marked exploratory. Bad input raises `InputError`.

    Args:
        scale: Levels from low to high, or `{"low": 0, "high": 1}` for continuous scores. Left out,
            it is inferred from the scores.
        scales: The scales of the categories that have their own.
        level: Of measurement. By default, ordinal for levels and interval for continuous scores.
        codes: Entries that are not scores, such as `off_task`.
        retest: Compare each rater's two passes, instead of raters with each other.
        raters: The only people whose scores are used.
        version: The version of the anchors to use, where the scores have several.
        items: A table with a column `item`, and those that `by`, `group` and `held_out` name.
        by: Columns to give figures by. `"task+model"` crosses two.
        target: For the headline coefficient, or a mapping like a protocol's `targets`.
        pass_mark: The lowest score that passes.
        exclude: Categories to show apart and leave out of the pooled figures.
        machines: Raters that are machines. They are judged against the people.
        metrics: Machines that score on a scale of their own.
        group: The column of groups that a machine must serve alike; by default the first of `by`.
        held_out: The column that marks the items a machine was not trained on.
        input: How the files are read, as in a protocol's `input` section.
        skip_rejected: Go on without the rows that cannot be read.
        name: The report's title.
    """
    sources = _sources(ratings)
    settings = checked(InputSettings, input or {}, "input")
    every_machine, by = _names([*_names(machines), *_names(metrics)]), _names(by)
    wanted = [column for each in by for column in (each, *each.split("+"))]
    wanted = list(_names([*wanted, *filter(None, (group, held_out))]))
    report_progress("Reading the scores")
    read = read_unplanned(
        sources,
        IntakeRules(settings=settings, machines=every_machine),
        scale=None if scale is None else levels_of(scale),
        scales={category: levels_of(each) for category, each in (scales or {}).items()},
        level=level,
        codes=_names(codes),
        keep=wanted if items is None else (),
    )
    files = [each[0] for each in sources if isinstance(each, tuple)]
    del sources
    batch = _of_raters(read.batch, _names(raters), every_machine)
    skipped = words.skipped(batch, skip_rejected)
    scores = _of_version(batch.ratings, version)
    table = read.items if items is None else _items(items, settings, wanted)
    table = _with_columns(table, by, [group, held_out])
    protocol = adhoc_protocol(
        read.rubric,
        name=name or words.title(files),
        seed=seed,
        design="retest" if retest else "raters",
        target=target,
        pass_mark=pass_mark,
        exclude=_names([*_names(exclude), *batch.exclude]),
        by=by,
        interval=interval,
        machines={
            "names": every_machine,
            "scales": dict.fromkeys(_names(metrics), "own"),
            "group": group or next((each for each in by if each in table), None),
            "held_out": held_out,
        },
    )
    guessed = not retest and _only_repeats(scores, every_machine)
    report_progress("Measuring agreement")
    result = measure_agreement(
        protocol.model_copy(update={"design": RETEST} if guessed else {}), scores, table
    )
    if not result.people and not every_machine:
        raise InputError(words.nothing_to_compare(scores, retest))
    said = (
        *words.design(result, guessed),
        *words.perhaps_machines(result.people),
        *read.assumed,
        *words.publishable([*batch.notes, *skipped], files),
    )
    said += (*_unlisted(scores, table), *result.assumptions)
    return replace(result, exploratory=True, assumptions=said, rejected=len(batch.rejects))


def _names(given: Several) -> tuple[str, ...]:
    return tuple(dict.fromkeys([given] if isinstance(given, str) else map(str, given)))


def _sources(given: Source | Sequence[Source]) -> list[tuple[str, bytes] | pd.DataFrame]:
    sources: list[tuple[str, bytes] | pd.DataFrame] = []
    for source in [given] if isinstance(given, pd.DataFrame | str | PathLike) else given:
        if isinstance(source, pd.DataFrame):
            sources.append(source)
            continue
        if not isinstance(source, str | PathLike):
            raise InputError(
                f"The ratings hold a {type(source).__name__}. Give frames or paths; for two lists "
                "of scores, use `secondpass.stats.weighted_kappa`."
            )
        path = Path(source).expanduser()
        paths = find_files(Folder(path), [path]).values() if path.is_dir() else [path]
        sources += [(str(each), read_file(each)) for each in paths]
    return sources


def _of_raters(batch: Batch, raters: Sequence[str], machines: Sequence[str]) -> Batch:
    """Only the chosen people's rows, and the machines'. Every name must be someone's."""
    column, rejected = batch.ratings["rater"], batch.rejects["rater"]
    known = sorted({*column.cat.categories, *rejected.dropna()} - {""})
    for kind, names in (("machine", machines), ("rater", raters)):
        for name in names:
            if name not in known:
                hint = did_you_mean(name, known) or f" The raters are {some_of(known, 12)}."
                raise InputError(f'The {kind} "{name}" has no scores here.{hint}')
    if not raters:
        return batch
    chosen = (*raters, *machines)
    return replace(
        batch,
        ratings=batch.ratings[among(column, chosen)],
        rejects=batch.rejects[rejected.isin([*chosen, ""]) | rejected.isna()],
        notes=(*batch.notes, f"Of the people, only {some_of(raters)} were kept."),
    )


def _of_version(ratings: pd.DataFrame, version: int | None) -> pd.DataFrame:
    versions = sorted(ratings["version"].unique().tolist())
    if version is None and len(versions) <= 1:
        return ratings
    if version not in versions:
        raise InputError(
            f"The scores were given under version {some_of(versions)} of the anchors. Choose one "
            "of those with `--anchors-version`."
        )
    return ratings[ratings["version"] == version]


def _items(source: Source, settings: InputSettings, wanted: Sequence[str]) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return read_items(source, "items", settings, wanted=wanted)
    return read_items(read_file(Path(source).expanduser()), str(source), settings, wanted=wanted)


def _with_columns(
    items: pd.DataFrame | None, by: Sequence[str], others: Sequence[str | None]
) -> pd.DataFrame:
    table = pd.DataFrame() if items is None else items
    known = [str(column) for column in table if column != "item"]
    for column in (*(c for each in by for c in columns_of(each, table)), *filter(None, others)):
        if column not in table:
            hint = " Give a table that has it with `--items`."
            hint = did_you_mean(column, known) or (
                f" They have {some_of(known)}." if known else hint
            )
            raise InputError(f'The items have no column "{column}".{hint}')
    return table


def _unlisted(ratings: pd.DataFrame, items: pd.DataFrame) -> Iterator[str]:
    if "item" in items:
        names = ratings["item"].cat.categories
        scored = names[np.bincount(category_codes(ratings["item"]), minlength=len(names)) > 0]
        missing = scored[~among(scored, items["item"])].sort_values()
        if len(scored) and len(missing) == len(scored):
            raise InputError(
                f'No scored item, such as "{missing[0]}", is in the table of items, which has '
                f'"{items["item"].iloc[0]}". Use the same ids in both.'
            )
        if len(missing):
            yield f"These are not in the table of items, and have no group: {some_of(missing, 3)}."


def _only_repeats(ratings: pd.DataFrame, machines: Sequence[str]) -> bool:
    """Whether people scored in several passes, and no two of them share an item."""
    if ratings["pass"].nunique() < 2:
        return False
    people = ratings.loc[~among(ratings["rater"], tuple(machines)), ["item", "rater", "pass"]]
    raters = pd.Series(category_codes(people["rater"])).groupby(category_codes(people["item"]))
    return people["pass"].nunique() > 1 and bool((raters.min() == raters.max()).all())
