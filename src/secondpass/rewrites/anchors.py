"""New anchors: what they change, and the disagreements that they have to settle."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from secondpass.agreement.comparison import Comparison, build_comparison
from secondpass.errors import InputError
from secondpass.protocol.rubric import Rubric
from secondpass.rewrites.results import Reworded
from secondpass.rewrites.round_scores import publishable_ratings
from secondpass.study.data import StudyData
from secondpass.study.record import Record
from secondpass.study.rounds import Anchors, Round

_COLUMNS = ["category", "item", "version", "gap", "scores", "notes", "low_anchor", "high_anchor"]


def checked(given: Anchors, rubric: Rubric, source: str) -> Anchors:
    """Anchors under the scale's own labels. Every category or level that is unknown is named."""
    faults = [] if given else [f"{source} has no anchors. Write `category: {{level: text}}`."]
    anchors: dict[str, dict[str, str]] = {}
    for name, texts in given.items():
        if name not in rubric.categories:
            faults.append(f"{source}: {rubric.unknown(name)}")
            continue
        scale, own = rubric.scale_of(name), anchors.setdefault(name, {})
        for level, text in texts.items():
            if (value := scale.value(level)) is None:
                faults.append(
                    f'{source}, {name}: "{level}" is not on the scale {scale}. Correct it, and '
                    "put quotes around text that holds a comma."
                )
            elif own.setdefault(scale.label(value), text) != text:
                faults.append(f"{source}, {name}: level {level} is given twice. Keep one.")
    if faults:
        raise InputError("\n".join(faults))
    return anchors


def applied(given: Anchors, rubric: Rubric) -> dict[str, dict[str, str]]:
    """The whole wording of the given categories. Other levels keep theirs; no text removes one."""
    whole = {}
    for name, texts in given.items():
        merged, scale = {**rubric.anchors_of(name), **texts}, rubric.scale_of(name)
        levels = sorted(merged, key=lambda level: scale.value(level) or 0.0)
        whole[name] = {level: merged[level] for level in levels if merged[level]}
    return whole


def changed(given: Anchors, rubric: Rubric) -> list[str]:
    """The categories whose words would differ. Line breaks and spacing do not count."""
    return [
        name
        for name, texts in applied(given, rubric).items()
        if _words(texts) != _words(rubric.anchors_of(name))
    ]


def _words(texts: Mapping[str, str]) -> dict[str, list[str]]:
    return {level: text.split() for level, text in texts.items()}


def changes(record: Record, each: Round) -> tuple[Reworded, ...]:
    """How a round's wording differs from the version before it."""
    before = record.rubric_at(each.version - 1)
    found = []
    for name, new in each.anchors.items():
        old, scale = before.anchors_of(name), before.scale_of(name)
        for level in sorted({*old, *new}, key=lambda level: scale.value(level) or 0.0):
            was, now = old.get(level, ""), new.get(level, "")
            if was.split() != now.split():
                found.append(Reworded(name, level, was, now, " ".join(_marked(was, now))))
    return tuple(found)


def _marked(old: str, new: str) -> Iterator[str]:
    was, now = old.split(), new.split()
    for kind, a, b, c, d in SequenceMatcher(None, was, now).get_opcodes():
        if kind == "equal":
            yield " ".join(was[a:b])
            continue
        if a < b:
            yield f"[-{' '.join(was[a:b])}-]"
        if c < d:
            yield f"{{+{' '.join(now[c:d])}+}}"


def worklist(evidence: StudyData, each: Round) -> pd.DataFrame:
    """Each item's latest disagreement before the round, widest first, with no sealed item."""
    record, ratings = evidence.record.until(each.entry.number), publishable_ratings(evidence)
    parts, seen = [], dict.fromkeys(each.categories, frozenset[str]())
    for version in range(each.version - 1, 0, -1):
        own = ratings[(ratings["version"] == version) & ratings["category"].isin(each.categories)]
        comparison = build_comparison(
            record.protocol, own, hidden=record.hidden(version), blind=False
        )
        for name in each.categories:
            compared = _compared(comparison, name, record.rubric_at(version))
            parts.append(compared[~compared["item"].isin(seen[name])].assign(version=version))
            seen[name] |= set(compared["item"])
    table = pd.concat(parts).reindex(columns=_COLUMNS)
    order = ["category", "gap", "item"]
    return table[table["gap"] > 0].sort_values(order, ascending=[True, False, True])


def _compared(comparison: Comparison, name: str, rubric: Rubric) -> pd.DataFrame:
    """A row for each item that may be shown, whether its scores differ or not."""
    marks = comparison.shown(comparison.scores[name].paired)
    if not marks.n:
        return pd.DataFrame({"item": pd.Series(dtype="str"), "gap": pd.Series(dtype=float)})
    lows, highs = (end.reduceat(marks.scores, marks.starts) for end in (np.minimum, np.maximum))
    gaps = (highs > lows) * 1.0 if marks.scale.level == "nominal" else (highs - lows).round(9)
    anchors, label = rubric.anchors_of(name), marks.scale.label
    rows = comparison.ratings.iloc[marks.rows]
    who = "pass " + rows["pass"].astype("str") if comparison.design == "retest" else rows["rater"]
    told = [f"{by}: {label(score)}" for by, score in zip(who, marks.scores.tolist(), strict=True)]
    notes = rows["note"].astype("str").fillna("").tolist()
    spans = [slice(at, at + size) for at, size in zip(marks.starts, marks.sizes, strict=True)]
    return pd.DataFrame(
        {
            "category": name,
            "item": comparison.item_names[marks.items[marks.starts]],
            "gap": gaps,
            "scores": ["; ".join(told[span]) for span in spans],
            "notes": [" | ".join(dict.fromkeys(filter(None, notes[span]))) for span in spans],
            "low_anchor": [anchors.get(label(score), "") for score in lows.tolist()],
            "high_anchor": [anchors.get(label(score), "") for score in highs.tolist()],
        }
    )
