"""Reading meaning from names: headers, categories, and the pass or version in a path."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import PurePosixPath

from secondpass.protocol.rubric import Rubric

_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3}
_NUMBERS = {"one": 1, "two": 2, "three": 3, **_ORDINALS}
_START, _END, _GAP = r"(?<![^\W\d_])", r"(?![^\W_])", r"[\s_.#-]*"
_AND_ANOTHER = r"[\s_-]*(?:and|&|\+|vs\.?)[\s_-]*(?:\d|two|three)(?![^\W_])"
_PASS = re.compile(
    rf"{_START}(?:(?:pass|round){_GAP}(\d{{1,3}}|one|two|three)(?!{_AND_ANOTHER})"
    rf"|({'|'.join(_ORDINALS)}){_GAP}(?:pass|round)){_END}",
    re.IGNORECASE,
)
_VERSION = re.compile(rf"(?<![^\W_])(?:version{_GAP}|v)(\d{{1,3}})(?![^\W_]|\.\d)", re.IGNORECASE)
_CONFLICT_MARK = re.compile(
    r"(?<=\S)(?: ?\([^()]*conflicted copy[^()]*\)|[._ -](?:sync-)?conflict-\d{8}-\d{6}(?:-\w{7})?)",
    re.IGNORECASE,
)
"""What a sync tool adds to a name, where it says outright that the file is a conflict copy."""

# Every file of a study brings the same headers and raters, hence the caches.


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """A name without its case, spaces and punctuation: `Motion-Quality` is `motionquality`."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return "".join(c for c in plain if unicodedata.category(c)[0] in "LMN")


@lru_cache(maxsize=4096)
def loose(text: str) -> str:
    """A label without its case or its way of joining words. Here `A-` differs from `A`."""
    plain = unicodedata.normalize("NFKC", text).casefold().strip().removesuffix(".")
    return re.sub(r"(?<=[^\W_])[\s_-]+(?=[^\W\d_])|\s+", " ", plain)


@lru_cache(maxsize=4096)
def person(name: str) -> str:
    """A rater's name as `loose`, and without what typing or a spreadsheet adds to it or drops."""
    plain = re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", loose(name)))
    return re.sub(
        r"(?<=[^\W\d_])[\s_-]+(?=\d)|^0+(?=\d+(\.0)?$)", "", re.sub(r"^(\d+)\.0$", r"\1", plain)
    )


def words(text: str) -> list[str]:
    """`wordCount` and `Word_count` are both `word` and `count`."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())


@lru_cache(maxsize=4096)
def phrase(text: str) -> str:
    """A name's words with a space around each, so that `in` finds whole words only."""
    return f" {' '.join(words(text))} "


def by_spelling(plain: Callable[[str], str], ids: Iterable[str]) -> dict[str, str | None]:
    """Each id under its plain spelling, or None where several share one."""
    index: dict[str, str | None] = {}
    for id_ in ids:
        key = plain(id_)
        index[key] = None if key in index else id_
    return index


def category_of(name: str, rubric: Rubric) -> str | None:
    """The one category that has `name` as its id or, failing that, as its label or an alias."""
    if name in rubric.categories:
        return name
    folded = fold(name)
    by_id = [each for each in rubric.categories if fold(each) == folded]
    found = by_id or [
        each
        for each, category in rubric.categories.items()
        if folded in map(fold, (category.label or "", *category.aliases))
    ]
    return found[0] if folded and len(found) == 1 else None


@lru_cache(maxsize=4096)
def pass_in(text: str) -> int | None:
    """The one pass that a header or name gives: `pass2`, `Pass 2 link`, `second pass`."""
    words = [(after or before).lower() for after, before in _PASS.findall(_spaced(text))]
    return _only(_NUMBERS.get(word) or int(word) for word in words)


@lru_cache(maxsize=4096)
def version_in(text: str) -> int | None:
    """The one version of the anchors that a name gives: `v2`, `version-2`."""
    return _only(map(int, _VERSION.findall(text)))


def pass_of_path(name: str) -> int | None:
    """The pass named by a file or, failing that, by the nearest folder that names one."""
    return next(filter(None, map(pass_in, parts(name))), None)


def without_media(text: str) -> str:
    """`c01` from `c01.mp4`, and from the path that Label Studio gives an upload."""
    return re.sub(r"^/data/upload/\d+/[0-9a-f]{8}-|\.[A-Za-z]\w{1,3}$", "", text)


def without_pass(text: str) -> str:
    """What is left of a name once its pass is taken out: `Ana` from `Ana (pass 2)`."""
    return _trimmed(_PASS.sub("", _spaced(text))) if pass_in(text) else text


def without_version(text: str) -> str:
    return _trimmed(_VERSION.sub("", text)) if version_in(text) else text


def parts(name: str) -> list[str]:
    """A file's stem, then its folders from the nearest outwards, up to the inbox."""
    path = PurePosixPath(name.replace("\\", "/"))
    folders = [folder.name for folder in path.parents if folder.name]
    folders = folders[: folders.index("inbox")] if "inbox" in folders else folders
    return [_CONFLICT_MARK.sub("", part) for part in (path.stem, *folders)]


def _spaced(text: str) -> str:
    return re.sub(r"(?<=[a-z])(?<![Ff]irst)(?<![Ss]econd)(?=Pass|Round)", " ", text)


def _trimmed(text: str) -> str:
    return re.sub(r"\(\s*\)|\[\s*\]", "", text).strip(" _.,:-–")


def _only(numbers: Iterable[int]) -> int | None:
    distinct = set(numbers) - {0}
    return distinct.pop() if len(distinct) == 1 else None
