"""What `agree` says of its input: what it assumed, what it left out and why it has no result."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from secondpass.agreement.results import Agreement
from secondpass.agreement.structures import STRUCTURES
from secondpass.errors import InputError, counted, some_of
from secondpass.intake.rejects import messages

_MACHINE_NAME = re.compile(
    r"gpt|llama|gemini|mistral|qwen|deepseek|claude.?[0-9]"
    r"|(?<![a-z])(llm|bot|model|machine)(?![a-z])",
    re.IGNORECASE,
)


def default_title(files: Sequence[str]) -> str:
    names = dict.fromkeys(Path(file).name for file in files)
    return f"Agreement in {some_of(names, 2)}" if names else "Agreement"


def strip_common_folder(notes: Iterable[str], files: Sequence[str]) -> list[str]:
    """Remove the folder that the files share, since reports are passed on to other people."""
    common = set.intersection(*(set(Path(file).parents) for file in files)) if files else set()
    folder = max(common, key=lambda parent: len(parent.parts), default=Path())
    return [note.replace(f"{folder}{os.sep}", "") if folder.name else note for note in notes]


def check_rejects(rejects: pd.DataFrame, *, skip: bool) -> list[str]:
    """Refuse to go on without the rejected rows, or with `skip` return a note on them."""
    if not len(rejects):
        return []
    rows = counted(len(rejects), "rejected entry", "rejected entries")
    if skip:
        return [f"The figures leave out {rows}. The first is {messages(rejects[:1])}"]
    raise InputError(
        f"{messages(rejects)}\nThere is no result, because of {rows}. Correct and run again, "
        f"or use `--skip-rejected`.{_machine_hint(rejects)}"
    )


def _machine_hint(rejects: pd.DataFrame) -> str:
    """Skipping a machine's failures would flatter it, so say how to have them counted."""
    raters = rejects["rater"].dropna().unique()
    if len(raters) != 1 or not _MACHINE_NAME.search(raters[0]):
        return ""
    return f' If "{raters[0]}" is a machine, name it with `--machine`: its failures then count.'


def rater_notes(result: Agreement, *, retest_requested: bool) -> list[str]:
    """The structure that the raters were taken to have, and any who may not be people."""
    notes = []
    if result.people and not retest_requested:
        notes.append(STRUCTURES[result.design].explanation(result))
    if suspects := [name for name in result.people if _MACHINE_NAME.search(name)]:
        notes.append(
            f"Counted as people: {some_of(suspects)}. Name any machine with `--machine`, to keep "
            "it out of human agreement and have it judged."
        )
    return notes


def unlisted_notes(unlisted: Sequence[str]) -> list[str]:
    if not unlisted:
        return []
    return [f"These are not in the table of items, and have no group: {some_of(unlisted, 3)}."]


def explain_no_comparison(ratings: pd.DataFrame, *, retest_requested: bool) -> str:
    if not len(ratings):
        return "No scores were found. See how the file is read with `secondpass inspect`."
    raters, passes = (some_of(sorted(ratings[column].unique())) for column in ("rater", "pass"))
    contents = f"Raters: {raters}. Passes: {passes}."
    if retest_requested:
        return (
            f'No rater scored an item in two passes. {contents} Add a column headed "pass", or '
            "name the files pass1 and pass2; to compare raters with each other, leave out "
            "`--retest`."
        )
    return (
        f"No item has two scores in one category, so there is nothing to compare. {contents} Check "
        "that the items' ids match, and see how a file is read with `secondpass inspect`."
    )
