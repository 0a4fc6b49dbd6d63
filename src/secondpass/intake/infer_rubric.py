"""The rubric that ratings imply when no study declares one."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from secondpass.errors import InputError, did_you_mean, some_of
from secondpass.intake import cells, names, scores
from secondpass.intake.batch import IntakeRules, ParsedFile
from secondpass.intake.faults import shown
from secondpass.intake.reading import Reading
from secondpass.intake.roles import KEPT
from secondpass.protocol.rubric import Rubric, Span
from secondpass.protocol.scale import MAX_LEVELS, Level

MAX_CATEGORIES = 200
_LOW = re.compile("fail(ed)?|no?|false|incorrect|wrong|bad|reject|unsafe|low")


def given_rubric(scale: Any, level: Level | None, codes: Sequence[str]) -> Rubric | None:
    """The scale that was given, checked as a study's would be."""
    return None if scale is None else _rubric({"score": {}}, scale, level, codes)


def _rubric(
    categories: dict[str, Any], scale: Any, level: Level | None, codes: Sequence[str]
) -> Rubric:
    return Rubric.from_options(
        {"scale": scale, "level": level, "codes": codes, "categories": categories}
    )


def readings(
    files: Sequence[str], rules: IntakeRules, given: Rubric | None, codes: Sequence[str]
) -> list[Reading]:
    """Only what differs between the paths can tell raters or passes apart."""
    parts = {name: names.parts(name) for name in files}
    common = set.intersection(*map(set, parts.values())) - set(rules.machines)
    scale = given.scale_of("score") if given else None
    return [
        Reading(
            name,
            rules,
            [p for p in parts[name] if p not in common],
            len(parts) > 1,
            scale,
            codes,
        )
        for name in files
    ]


def rubric_for(
    read: Sequence[tuple[ParsedFile, Reading]],
    *,
    given: Rubric | None = None,
    scales: Mapping[str, Any] | None = None,
    level: Level | None = None,
    codes: Sequence[str] = (),
) -> tuple[Rubric, list[str]]:
    """The categories found, each on the given scale or on the one that its human scores imply."""
    found = pd.concat([_tally(file, reading) for file, reading in read], ignore_index=True)
    spellings = _spellings(found)
    found["category"] = found["category"].map(spellings)
    categories: dict[str, dict[str, Any]] = {
        name: {"aliases": [each for each, same in spellings.items() if same == name != each]}
        for name in dict.fromkeys(spellings.values())
    }
    if len(categories) > MAX_CATEGORIES:
        raise InputError(
            f"{read[0][1].name} has {len(categories):,} categories ({some_of(categories, 3)}), "
            f"past the limit of {MAX_CATEGORIES}. Check which column is read as the category."
        )
    for name, levels in (scales or {}).items():
        same = [each for each in categories if names.loose(each) == names.loose(name)]
        if not same:
            hint = did_you_mean(name, categories) or f" The files have {some_of(categories)}."
            raise InputError(f'A scale was given for "{name}", which is not a category.{hint}')
        categories[same[0]]["scale"] = _rubric({name: {}}, levels, level, codes).scale
    if given or not categories:
        return _rubric(
            categories or {"score": {}}, given.scale if given else (0, 1), level, codes
        ), []
    inferred = [name for name, category in categories.items() if "scale" not in category]
    for name in inferred:
        own = found[found["category"] == name]
        categories[name]["scale"] = _scale(
            own if own["machine"].all() else own[~own["machine"]], level
        )
    rubric = _rubric(categories, next(iter(categories.values()))["scale"], level, codes)
    return rubric, [_describe_inferred(rubric, inferred)] if inferred else []


def items_of(files: Sequence[ParsedFile], keep: Sequence[str]) -> pd.DataFrame | None:
    """Each item's value in the columns that were kept. An item cannot have two."""
    found = []
    for title in keep:
        item, value = (
            cells.chained([file.entries[name] for file in files]) for name in ("item", KEPT + title)
        )
        firsts = cells.combinations(item.codes, value.codes)[1]
        pairs = value[firsts].to_series().set_axis(pd.Index(item[firsts].to_series())).rename(title)
        pairs = pairs[(pairs != "") & (pairs.index != "")]
        if pairs.index.has_duplicates:
            both = pairs[pairs.index[pairs.index.duplicated()][0]]
            raise InputError(
                f'"{both.index[0]}" has several values of {title} ({some_of(both)}), so that '
                "column does not describe items. Correct the cells, or group by another."
            )
        found += [pairs] if len(pairs) else []
    return pd.concat(found, axis=1).fillna("").rename_axis("item").reset_index() if found else None


def _tally(file: ParsedFile, reading: Reading) -> pd.DataFrame:
    """Each distinct score of each category, with its count and the first row that has it."""
    category, score, rater = (file.entries[name] for name in ("category", "score", "rater"))
    machine = cells.among(rater, reading.rules.machines)
    groups, firsts = cells.combinations(category.codes, score.codes, machine)
    written = score[firsts]
    coded = (
        [t for t in written.texts() if names.loose(t) in reading.code_names]
        if reading.codes
        else []
    )
    tally = pd.DataFrame(
        {
            "category": category[firsts].to_series(),
            "text": written.to_series(),
            "number": scores.numbers_in(written.distinct, reading)[written.codes],
            "count": np.bincount(groups, minlength=len(firsts)) * ~cells.among(written, coded),
            "machine": machine[firsts],
            "file": reading.name,
            "row": file.rows[firsts],
        }
    )
    return tally[tally["category"] != ""]


def _spellings(found: pd.DataFrame) -> dict[str, str]:
    """Each spelling of a category, with the commonest one."""
    counts = found.groupby("category", sort=False)["count"].sum()
    best: dict[str, str] = {}
    for name in counts.sort_values(ascending=False, kind="stable").index:
        best.setdefault(names.loose(name), name)
    return {name: best[names.loose(name)] for name in counts.index}


def _scale(found: pd.DataFrame, level: Level | None) -> Sequence[float | str] | Span:
    found = found[found["count"] > 0]
    numeric = found[found["number"].notna()]
    machines = found["machine"].all()
    if numeric["count"].sum() * 2 < found["count"].sum() and not (machines and len(numeric)):
        return _labels(found, level)
    counts = numeric.groupby("number")["count"].sum()
    values = counts.index.to_numpy()
    if len(values) < 2:
        only = float(values[0]) if len(values) else 0.0
        return (only - 1, only) if only > 1 else (0.0, 1.0) if only in (0, 1) else (only, only + 1)
    if level == "nominal":
        return values.tolist()  # type: ignore[no-any-return]
    if not machines and (far := _far_out(values, counts.to_numpy())) is not None:
        first = numeric[numeric["number"] == far].iloc[0]
        rest = (
            values[values < far]
            if far > np.median(values) or far == values[-1]
            else values[values > far]
        )
        raise InputError(
            f'{first["file"]} row {first["row"]}, {first["category"]}: "{shown(first["text"])}" is '
            f"far outside the other scores ({rest[0]:g} to {rest[-1]:g}). Correct the cell, or "
            "give the scale with `--scale`, as in `--scale 1,2,3,4,5`."
        )
    low, high = float(values[0]), float(values[-1])
    for step in (1, 0.5):
        if (high - low) / step < MAX_LEVELS and (values % step == 0).all():
            return np.arange(low, high + step / 2, step).tolist()  # type: ignore[no-any-return]
    return Span(low=low, high=high)


def _far_out(values: np.ndarray, counts: np.ndarray) -> float | None:
    """The nearest value beyond a gap about as wide as the range of the many on its other side."""
    whole = (values % 0.5 == 0).all()
    if whole and values[0] == -1 and values[-1] >= 3:
        return -1.0  # the usual mark of a missing score
    for ordered, weights in ((values, counts), (-values[::-1], counts[::-1])):
        gaps, spread = np.diff(ordered), ordered[:-1] - ordered[0]
        within = np.cumsum(weights)[:-1]
        beyond = weights.sum() - within
        step = np.minimum.accumulate(np.concatenate([gaps[:1], gaps[:-1]]))
        wide = gaps >= (np.maximum(0.8 * spread, 4) if whole else 3 * spread)
        wide &= (gaps > 2 * step) | ((spread == 0) & (gaps > 10))
        few = (beyond <= max(1, weights.sum() / 10)) & (beyond < within) & (whole | (within > 5))
        gross = (spread > 0) & (gaps >= np.maximum(5 * spread, 10)) & (beyond < within)
        if ordered is not values and values[0] >= 0 and values[-1] <= 10:
            continue  # a rare low score is at home on any scale up to 10
        if (cuts := np.flatnonzero(wide & (few | gross))).size:
            return float(ordered[cuts[0] + 1]) * (1 if ordered is values else -1)
    return None


def _labels(found: pd.DataFrame, level: Level | None) -> list[str]:
    spellings: dict[str, str] = {}
    for text in found.sort_values(["count", "text"], ascending=[False, True])["text"]:
        spellings.setdefault(names.loose(text), text)
    labels = [
        spellings[word]
        for word in sorted(spellings, key=lambda w: (not _LOW.fullmatch(w), w))
        if word
    ]
    first = found.iloc[0]
    if len(labels) == 2 or (level == "nominal" and len(labels) > 2):
        return labels
    listed = some_of(map(shown, labels), 12)
    if len(labels) < 2:
        raise InputError(
            f'{first["file"]}: every score of {first["category"]} is "{listed}", which shows no '
            "scale. Give it from low to high, as in `--scale fail,pass`."
        )
    raise InputError(
        f"{first['file']}: the scores of {first['category']} are labels ({listed}), and their "
        "order is not known. List them from low to high, as in `--scale poor,fair,good`, "
        "or use `--level nominal` if they have none."
    )


def _describe_inferred(rubric: Rubric, inferred: Sequence[str]) -> str:
    sharing: dict[str, list[str]] = {}
    for name in inferred:
        scale = rubric.scale_of(name)
        described = f"{scale} (continuous)" if scale.continuous else str(scale)
        sharing.setdefault(described, []).append(name)
    said = "; ".join(f"{scale} for {some_of(each)}" for scale, each in sharing.items())
    return f"The scale was inferred from the scores: {said}. Set it with `--scale`."
