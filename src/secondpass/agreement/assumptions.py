"""What `agree` says of its input: what it assumed, what it left out and why it has no result."""

import re
from collections.abc import Iterable, Iterator, Sequence
from os import sep
from pathlib import Path

import pandas as pd

from secondpass.agreement.results import Agreement
from secondpass.errors import InputError, counted, some_of
from secondpass.intake.batch import Batch
from secondpass.intake.rejects import messages

_LIKE_A_MACHINE = re.compile(
    r"gpt|llama|gemini|mistral|qwen|deepseek|claude.?[0-9]"
    r"|(?<![a-z])(llm|bot|model|machine)(?![a-z])",
    re.IGNORECASE,
)


def title(files: Sequence[str]) -> str:
    names = dict.fromkeys(Path(each).name for each in files)
    return f"Agreement in {some_of(names, 2)}" if names else "Agreement"


def publishable(sentences: Iterable[str], files: Sequence[str]) -> tuple[str, ...]:
    """Reports are passed on, so they leave out the folders that the files have in common."""
    shared = set.intersection(*({*Path(each).parents} for each in files)) if files else set()
    folder = max(shared, key=lambda each: len(each.parts), default=Path())
    return tuple(each.replace(f"{folder}{sep}", "") if folder.name else each for each in sentences)


def skipped(batch: Batch, allowed: bool) -> list[str]:
    if not len(batch.rejects):
        return []
    rows = counted(len(batch.rejects), "rejected row")
    if allowed:
        first = messages(batch.rejects[:1])
        return [f"The figures leave out {rows}. The first is {first}"]
    raise InputError(
        f"{messages(batch.rejects)}\nThere is no result, because of {rows}. Correct and run again, "
        f"or use `--skip-rejected`.{_unnamed_machine(batch.rejects)}"
    )


def _unnamed_machine(rejects: pd.DataFrame) -> str:
    """Skipping a machine's failures would flatter it, so say how they can count."""
    raters = rejects["rater"].dropna().unique()
    if len(raters) != 1 or not _LIKE_A_MACHINE.search(raters[0]):
        return ""
    return f' If "{raters[0]}" is a machine, name it with `--machine`: its failures then count.'


def perhaps_machines(people: Sequence[str]) -> Iterator[str]:
    if names := list(filter(_LIKE_A_MACHINE.search, people)):
        yield (
            f"Counted as people: {some_of(names)}. Name any machine with `--machine`, to keep it "
            "out of human agreement and have it judged."
        )


def nothing_to_compare(ratings: pd.DataFrame, retest: bool) -> str:
    if not len(ratings):
        return "No scores were found. See how the file is read with `secondpass inspect`."
    raters, passes = (some_of(sorted(ratings[key].unique())) for key in ("rater", "pass"))
    found = f"Raters: {raters}. Passes: {passes}."
    if retest:
        return (
            f'No rater scored an item in two passes. {found} Add a column headed "pass", or name '
            "the files pass1 and pass2; to compare raters with each other, leave out `--retest`."
        )
    return (
        f"No item has two scores in one category, so there is nothing to compare. {found} Check "
        "that the items' ids match, and see how a file is read with `secondpass inspect`."
    )


def design(result: Agreement, guessed: bool) -> Iterator[str]:
    raters = len(result.people)
    if guessed and raters:
        who = "One rater scored" if raters == 1 else "The raters share no item, and scored"
        yield f"{who} in two passes, so this is a retest: {' against '.join(result.sides)}."
    elif result.design == "two_raters" and raters:
        yield f"There are two raters, so {' is compared with '.join(result.sides)}."
    elif result.design in ("panel", "pool"):
        how = "mostly scored the same items" if result.design == "panel" else "shared out the items"
        yield (
            f"{raters:,} raters {how}, so they are taken as a {result.design} and the headline is "
            "Krippendorff's alpha."
        )
