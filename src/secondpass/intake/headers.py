"""What a column's header says that it holds."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from secondpass.intake import names
from secondpass.intake.reading import Reading

_THINGS = (
    "item clip video essay response paper script sample example task unit document doc image "
    "recording submission case output stimulus"
)
_PEOPLE = (
    "rater scorer annotator judge reviewer coder evaluator grader marker reader assessor examiner "
    "observer labeler labeller worker"
)


def _identified(nouns: str) -> str:
    endings = ("id", "", "name", "no", "number")
    return "|".join(" ".join(noun + ending for noun in nouns.split()) for ending in endings)


_SYNONYMS = {
    "item": f"itemid|{_identified(_THINGS)}|id uid uuid which{_THINGS.replace(' ', ' which')}"
    f"|{_identified('student candidate subject question prompt target')}|file filename|name",
    "rater": f"raterid|{_identified(_PEOPLE)}|ratedby scoredby completedby"
    f"|{_identified('participant respondent user')}|yourname whatisyourname whoareyou"
    "|email emailaddress",
    "category": "criterion criteria dimension trait aspect categoryid categoryname"
    "|metric attribute domain measure",
    "score": "rating|scores ratings grade mark value label points"
    "|level annotation judgement judgment verdict answer",
    "pass": "round passno passnumber passid|run occasion attempt repetition",
    "version": "anchorversion anchorsversion rubricversion",
    "scored_at": "ratedat scoredon timestamp datetime submittedat completedat completiontime "
    "datescored|createdat date|time",
    "note": "notes comment comments remark remarks|rationale explanation reason",
    "role": "",
    "noprefill": "",
}
_ROLES = {
    word: (role, rank)
    for role, tiers in _SYNONYMS.items()
    for rank, tier in reversed(list(enumerate([names.fold(role), *tiers.split("|")])))
    for word in tier.split()
}
"""A folded header's role, and how far it is from the role's own name."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SCORE_WORDS = ("score", "rating")
TOTALS = _set("total totals grandtotal subtotal sum average avg mean median")
STATISTICS = TOTALS | _set("sd stdev std variance count minimum maximum agreement kappa")
_FACTS = (STATISTICS - {"agreement"}) | _set(
    "id no nr number index idx duration seconds secs sec ms position year age url link diff "
    "difference seed fps batch fold unnamed"
)
_MAYBE_FACTS = _set(
    "confidence certainty difficulty order gradelevel length time group condition "
    "session trial set split weight"
)
_NO_NAMES = (_MAYBE_FACTS | STATISTICS) | _set(
    "agree agrees agreed match exact adjacent delta gap range spread discrepancy disagreement "
    "flag flagged size width height frames words tokens chars minutes step epoch "
    "temperature cost latency week month cohort wave site school prompt topic type status "
    "priority sequence row"
)
_DERIVED = _set(
    "consensus final resolved resolution adjudicated reconciled majority combined summary overall "
    "gold ground truth standard label answer key expected true reference"
)
_ASIDE = _set(
    "auto automatic automated default prefill prefilled suggested predicted previous ai "
    "confidence confident certainty sure weight note notes comment comments seconds "
    "consensus gold expected"
)
_DRESSING = re.compile(
    r"\s*[(\[][^()\[\]]*[)\]]\s*$|[\s_-]+(score|rating)$|^(score|rating)[\s_:-]+"
)
_JOINT = re.compile(r"[\s_:|/.–-]+")
_A_RATER = re.compile(rf"({_PEOPLE.replace(' ', '|')}|human|expert)(\d+|[a-z])?|[rh]\d+")
_NUMBERED = re.compile(
    rf"(?<![^\W_])(({_PEOPLE.replace(' ', '|')}|human)[\s_-]*(\d+|[a-z])|r\d+)(?![^\W_])", re.I
)


def role_of(header: str) -> tuple[str, int] | None:
    return _ROLES.get(names.fold(header))


def listed(header: str, patterns: Iterable[str]) -> bool:
    """Whether a setting names this header, whatever the case. `*` stands for any text."""
    plain = header.casefold()
    return any(fnmatchcase(plain, re.sub(r"([\[?])", r"[\1]", p.casefold())) for p in patterns)


def describes(header: str) -> bool:
    """Whether a header names a fact about a row, such as `word_count` or `Total`, and no score."""
    words = names.words(header)
    return (
        not words
        or words[-1] in _FACTS
        or words[0] in {*TOTALS, "unnamed"}
        or words == ["lead", "time"]
    )


def may_describe(header: str) -> bool:
    """Whether a header, such as `confidence`, names a fact more often than it names a category."""
    return names.fold(header) in _MAYBE_FACTS


def is_no_name(header: str) -> bool:
    """Whether a header, such as `grade_level`, is no rater's name."""
    words = [word for word in names.words(header) if not word.isdigit()]
    # `ana_grade` is Ana's score, though `grade` alone is the pupil's year.
    plain = _NO_NAMES | {"grade", "level", "rank", "class"}
    flag = len(words) > 1 and words[0] in ("is", "has", "num", "n")
    return bool(words) and (flag or words[-1] in _NO_NAMES or plain.issuperset(words))


def is_derived(name: str) -> bool:
    """Whether a column or sheet, such as `Consensus`, has scores that no one rater gave."""
    words = [word for word in names.words(name) if not word.startswith((*SCORE_WORDS, "grade"))]
    return bool(words) and (_DERIVED | STATISTICS).issuperset(words)


def is_numbered_rater(header: str) -> bool:
    return bool(_NUMBERED.fullmatch(header))


def slot_of(header: str) -> tuple[str, str] | None:
    """The number and the rest of `rater2`, `Rater 2 ID`, `r2_score` or `score2`."""
    words = names.words(header)
    numbers = [word for word in words if word.isdigit()]
    rest = [word for word in words if word not in (*numbers, "r", *_PEOPLE.split())]
    numbered = len(rest) < len(words) - 1 or "".join(rest) in SCORE_WORDS
    return (numbers[0], "".join(rest)) if len(numbers) == 1 and numbered else None


def names_a_rater(header: str) -> bool:
    return bool(_A_RATER.fullmatch(names.fold(header)))


def of_qualtrics(header: Sequence[str]) -> bool:
    return {"enddate", "responseid", "finished"} <= set(map(names.fold, header[:30]))


def rank_as_header(cells: Sequence[str], reading: Reading) -> int:
    """How many different things a row names, if it is read as the header."""
    given = {names.fold(header) for header in reading.settings.columns.values()}
    roles = {
        found[0] if (found := role_of(cell)) else cell
        for cell in cells
        if role_of(cell) or (cell and names.fold(cell) in given)
    }
    if any(re.fullmatch(r"[\d.,:/ T-]+", cell) for cell in cells):
        return len(roles) if "item" in roles or len(roles) > 1 else 0
    return len(roles) + sum(bool(label_of(cell, reading).category) for cell in cells[:200] if cell)


@dataclass(frozen=True)
class Label:
    """What the header of a column of scores names. `rest` is the header without its pass."""

    rest: str
    number: int | None = None
    category: str | None = None
    rater: str | None = None


def label_of(header: str, reading: Reading) -> Label:
    if category := reading.category_named(header):
        return Label(header, category=category)
    if reading.is_rater(header):
        return Label(header, rater=header)
    number, rest = names.pass_in(header), names.without_pass(header)
    if names.fold(rest) in SCORE_WORDS:
        rest = ""
    if category := _category_in(rest, reading):
        return Label(rest, number, category)
    if reading.is_rater(rest):
        return Label(rest, number, rater=rest)
    return Label(rest, number, *_category_and_rater(rest, reading))


def _category_in(text: str, reading: Reading) -> str | None:
    """Forms dress a category's name: `Rate the clip [Motion]`, `Motion (1-5)`, `motion_score`."""
    if reading.rules.rubric is None:
        return None
    bare = _DRESSING.sub("", text.casefold())
    if _NUMBERED.search(text) or any(map(reading.is_rater, re.findall(r"\((.*?)\)", text))):
        return reading.category_named(text)
    spellings = [text, *re.findall(r"\[(.*)\]$", text), bare]
    for spelling in spellings:
        if category := reading.category_named(spelling):
            # `Motion (auto)` and `How sure are you? [Motion]` are about the score, and not it.
            dressing = set(names.words(text)) - set(names.words(spelling))
            return category if dressing.isdisjoint(_ASIDE) else None
    return None


def _category_and_rater(text: str, reading: Reading) -> tuple[str | None, str | None]:
    """`Ana - Motion`, `motion_r2`."""
    if (numbered := _NUMBERED.search(text)) and numbered.group() != text:
        rest = _JOINT.sub("_", _NUMBERED.sub("", text, count=1).strip(" _:|/.–-()[]"))
        if names.fold(rest) in SCORE_WORDS:
            return None, numbered.group()
        category = _category_in(rest, reading) if reading.rules.rubric else rest
        return category, numbered.group() if category else None
    for joint in list(_JOINT.finditer(text))[:12]:
        halves = [text[: joint.start()], text[joint.end() :].strip("()[]")]
        for one, other in (halves, halves[::-1]):
            if reading.is_rater(other) and (category := reading.category_named(one)):
                return category, other
    return None, None
