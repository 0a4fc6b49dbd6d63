"""A round's scores: which have come, and which must stay out of sight."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from secondpass.ratings import among
from secondpass.study.data import StudyData
from secondpass.study.progress import Progress, collection_progress
from secondpass.study.rounds import Round

WITHHELD = "withheld"
"""The code that stands in for a score that is still blind."""
_FEW_LEFT = 5


def counted_items(evidence: StudyData, items: Sequence[str]) -> list[str]:
    return [item for item in items if item not in evidence.record.dropped]


def human_ratings_of(evidence: StudyData, version: int, items: Collection[str]) -> pd.DataFrame:
    """People's ratings of `items` under one version."""
    ratings = evidence.human_ratings(version)
    return ratings.loc[among(ratings["item"], items)]


def scored(evidence: StudyData, each: Round, items: Collection[str]) -> pd.DataFrame:
    """The round's ratings of `items`, with the two passes of a retest numbered 1 and 2."""
    ratings = human_ratings_of(evidence, each.version, items)
    if not evidence.protocol.design.compares_passes:
        return ratings
    first, second = _passes(ratings, each)
    own = ratings[ratings["pass"].isin([first, second])]
    return own.assign(**{"pass": (1 + (own["pass"] == second)).astype("int16")})


def _passes(ratings: pd.DataFrame, each: Round) -> tuple[int, int]:
    """The passes that the orders name, unless the files have numbered both in another way."""
    named = each.orders[0].pass_, each.orders[-1].pass_
    used = sorted(set(ratings.loc[among(ratings["category"], each.categories), "pass"].tolist()))
    if set(used) <= set(named) or set(named) <= set(used):
        return named
    return used[0], used[1] if len(used) > 1 else used[0] + 1


def round_progress(evidence: StudyData, each: Round) -> Progress:
    """How far the round's evidence has been scored."""
    done = _covered(evidence, each, counted_items(evidence, each.test_items))
    # A long list of what is missing would tell a scorer which items are the evidence.
    return (
        done if each.look or done.items - done.items_done <= _FEW_LEFT else replace(done, gaps=())
    )


def _covered(evidence: StudyData, each: Round, items: Sequence[str]) -> Progress:
    """An optional category is owed only where it has been begun.

    So the items must be seen to have had all their scorings, in whichever category.
    """
    protocol, ratings = evidence.protocol, human_ratings_of(evidence, each.version, items)
    count = partial(collection_progress, protocol, passes=_passes(ratings, each))
    optional = [name for name in each.categories if protocol.rubric.categories[name].optional]
    if required := [name for name in each.categories if name not in optional]:
        parts = [count(ratings, items, required)]
    else:
        visits = ratings.drop_duplicates(["item", "rater", "pass"]).assign(category=optional[0])
        parts = [count(visits.astype({"category": "category"}), items, optional[:1])]
    for name in optional:
        begun = set(ratings.loc[ratings["category"] == name, "item"])
        parts.append(count(ratings, [item for item in items if item in begun] or items, [name]))
    return Progress(
        have=sum(part.have for part in parts),
        need=sum(part.need for part in parts),
        items_done=len(items) - max(part.items - part.items_done for part in parts),
        items=len(items),
        gaps=tuple(dict.fromkeys(gap for part in parts for gap in part.gaps)),
    )


def development_under_way(evidence: StudyData, each: Round) -> bool:
    """Whether some development item has a score whose partner is still to be made, blind."""
    begun = sorted(set(human_ratings_of(evidence, each.version, each.development)["item"]))
    return bool(begun) and not each.end and not _covered(evidence, each, begun).complete


def publishable_ratings(evidence: StudyData) -> pd.DataFrame:
    """The ratings as they may be published: a score that is still blind becomes `WITHHELD`.

    That is the evidence until its look, and development items while a pass over them is under way.
    """
    ratings = evidence.ratings
    blind = np.zeros(len(ratings), dtype=bool)
    for each in evidence.record.rounds:
        items = () if each.look else each.test_items
        items += each.development if development_under_way(evidence, each) else ()
        blind |= (ratings["version"] == each.version).to_numpy() & among(ratings["item"], items)
    if not blind.any():
        return ratings
    codes = ratings["code"].cat.set_categories(sorted({*ratings["code"].cat.categories, WITHHELD}))
    # A link's digest could be matched by trying every score.
    texts = {name: ratings[name].mask(blind) for name in ("note", "link")}
    texts["code"] = codes.mask(blind, WITHHELD)
    kept = {name: column.cat.remove_unused_categories() for name, column in texts.items()}
    return ratings.assign(score=ratings["score"].mask(blind), **kept)
