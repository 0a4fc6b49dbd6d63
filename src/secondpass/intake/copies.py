"""Keeps a copy of a rater's file, such as `ana-LAPTOP.csv`, from becoming a second rater.

Sync tools and file managers all name a copy by adding words to the original's name. So the test is
whether one name's words stand within the other's, and no list of tools is needed. A copy that
passed for a rater would agree perfectly with its original, and inflate every coefficient.
"""

from collections.abc import Sequence
from pathlib import PurePosixPath

from secondpass.errors import InputError
from secondpass.intake import names
from secondpass.intake.batch import ParsedFile, Raw
from secondpass.intake.reading import Reading
from secondpass.ratings import UNNAMED


def check_new_rater(raw: Raw, reading: Reading) -> None:
    """Refuse a new rater from the file's name who may be one that was seen before."""
    for table in raw.tables:
        name = table["from_name"].get("rater")
        if not name or reading.is_rater(name) or name in reading.settings.aliases:
            continue
        words = names.phrase(name)
        if not words.strip() or words in names.phrase(table["sheet"] or ""):
            continue
        for rater in reading.raters:
            rater_words = names.phrase(rater)
            nested = words in rater_words or rater_words in words
            if nested and not reading.is_machine(rater):
                raise may_be_a_copy(reading, name, rater)


def check_siblings(files: Sequence[ParsedFile], readings: Sequence[Reading]) -> None:
    """Refuse `ana/scores-LAPTOP.csv` beside `ana/scores.csv`, where the added words name a rater.

    A study refuses such a file by itself, since its folder and its name give different raters.
    """
    by_name = {_folder_and_words(file.name): file for file in files}
    for file, reading in zip(files, readings, strict=True):
        name = file.from_name.get("rater")
        if not name or reading.is_rater(name) or name in reading.settings.aliases:
            continue
        folder, words = _folder_and_words(file.name)
        for count in range(1, len(words)):
            original = by_name.get((folder, words[:count]))
            if original is None or original.raters == file.raters:
                continue
            rater = original.from_name.get("rater", UNNAMED)
            named_by_stem = set(names.words(rater)) <= set(words[:count])
            if original.raters == (rater,) and not named_by_stem:
                raise may_be_a_copy(reading, name, rater)


def _folder_and_words(name: str) -> tuple[PurePosixPath, tuple[str, ...]]:
    path = PurePosixPath(name.replace("\\", "/"))
    return path.parent, tuple(names.words(path.stem))


def may_be_a_copy(reading: Reading, name: str, rater: str) -> InputError:
    """`name` is what the file's name gives, and `rater` the known rater whom it resembles."""
    meant, copy = (name, rater) if names.phrase(name) in names.phrase(rater) else (rater, name)
    stored = copy == rater and reading.rules.study is not None
    remove = (
        "withdraw that file with `secondpass amend --withdraw`" if stored else "remove the copy"
    )
    alias = reading.setting(f"aliases.{copy}", meant)
    return InputError(
        f"{reading.name} does not say who scored it: no column names a rater, and it could be "
        f'{rater} or a new rater, {name}. If "{copy}" is a copy\'s name, as sync tools make them, '
        f"{remove}, or read both as one rater with {alias}. "
        'If they are two people, add a column headed "rater".'
    )
