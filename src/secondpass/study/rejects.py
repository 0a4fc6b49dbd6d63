"""The rejects of a study, in words: those of the reader, conflicts, and refused scores."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from secondpass.errors import shell_word
from secondpass.intake.rejects import rejects_frame
from secondpass.intake.scores import is_skip
from secondpass.protocol.rubric import Rubric
from secondpass.ratings import KEY
from secondpass.store.database import Connection
from secondpass.store.scores import standing_ratings
from secondpass.study.admission import Refusal

STUDY_PLACEHOLDER = "secondpass amend STUDY "
"""How a stored remedy begins its command. The record holds no path, since a study may be moved."""


def file_reject(name: str, problem: str) -> pd.DataFrame:
    """A fault of a whole file as one reject, so that the other files go on."""
    problem = problem.removeprefix(name).lstrip(":, ")
    return rejects_frame(
        {"file": [name], "column": "", "value": "", "problem": problem, "remedy": ""}
    )


def with_removal_advice(rejects: pd.DataFrame, db: Connection) -> pd.DataFrame:
    """A skip is no score in a required category, but it may be meant to take one back."""
    skips = rejects[rejects["value"].isin(filter(is_skip, rejects["value"].dropna().unique()))]
    if skips.empty:
        return rejects
    stored = standing_ratings(db, set(skips["item"].dropna())).dropna(subset="score")
    keys = set(stored[list(KEY)].itertuples(index=False))
    advice = {
        label: f"An earlier score stands. To remove it, run `{_correction(row, 'skip')}`."
        for label, row in skips.to_dict("index").items()
        if tuple(row[name] for name in KEY) in keys
    }
    return rejects.assign(remedy=pd.Series(advice, dtype="str").combine_first(rejects["remedy"]))


def all_rejects(
    read_rejects: pd.DataFrame,
    rows: pd.DataFrame,
    settled: pd.DataFrame,
    refusals: Sequence[Refusal],
    rubric: Rubric,
) -> pd.DataFrame:
    """The reader's rejects, and one for each of `rows` that `scores.settle` turned away.

    `cause` says which of the three a reject is. `blind_remedy` is the remedy without any score,
    for reports and artifacts, which a rater who must stay blind may see.
    """
    frames = [read_rejects.assign(cause="unreadable", blind_remedy=read_rejects["remedy"])]
    if len(conflicts := settled[settled["outcome"] == "conflict"]):
        frames.append(_conflicts(rows.iloc[conflicts["place"]], conflicts, rubric))
    for rule, places in settled[settled["outcome"] == "refused"].groupby("rule")["place"]:
        refusal = refusals[int(str(rule))]
        refused = _as_rejects(rows.iloc[places], "refused", problem=refusal.problem, value="")
        refused = refused.assign(remedy=refusal.remedy, blind_remedy=refusal.remedy)
        frames.append(refused.assign(version=None) if refusal.any_version else refused)
    rejects = pd.concat(frames, ignore_index=True) if len(frames) > 1 else frames[0]
    return rejects.astype({"version": "Int64", "remedy": "str", "blind_remedy": "str"})


def _conflicts(rows: pd.DataFrame, conflicts: pd.DataFrame, rubric: Rubric) -> pd.DataFrame:
    """The earlier score is never shown, since a rater in pass 2 may be reading."""
    scales = rubric.scales()
    words = []
    for row, earlier in zip(rows.to_dict("records"), conflicts.to_dict("records"), strict=True):
        if pd.notna(row["score"]):
            score = scales[row["category"]].label(row["score"])
        else:
            score = row["code"] if pd.notna(row["code"]) else "skip"
        problem = (
            f'"{row["item"]}" already has a different score from {row["rater"]} in pass '
            f"{row['pass']}, read from {earlier['first_file']} row {earlier['first_row']}."
        )
        remedy, blind_remedy = (
            f"The earlier score stands. If {which} is right, run `{_correction(row, value)}`."
            for which, value in ((f"the new one, {score},", score), ("the new one", "SCORE"))
        )
        words.append((score, problem, remedy, blind_remedy))
    columns = zip(
        ("value", "problem", "remedy", "blind_remedy"), zip(*words, strict=True), strict=True
    )
    return _as_rejects(rows, "conflict", **dict(columns))


def _correction(row: dict[Any, Any], score: str) -> str:
    options = {"correct": row["item"], **{name: row[name] for name in KEY[1:]}, "score": score}
    arguments = " ".join(f"--{name} {shell_word(str(value))}" for name, value in options.items())
    return f'{STUDY_PLACEHOLDER}{arguments} --reason "..."'


def _as_rejects(rows: pd.DataFrame, cause: str, **words: Any) -> pd.DataFrame:
    texts = rows[["file", "item", "rater", "category"]].astype("str")
    numbers = rows[["entry", "row", "pass", "version"]]
    return pd.concat([texts, numbers], axis=1).assign(
        column=texts["category"], cause=cause, **words
    )
