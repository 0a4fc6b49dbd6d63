"""New anchors: their file format, their check against the rubric, and what they change."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from secondpass.errors import InputError, some_of
from secondpass.protocol.rubric import Rubric
from secondpass.protocol.scale import Scale
from secondpass.protocol.settings import Name, Text
from secondpass.rewrites.results import AnchorChange
from secondpass.study.record import Record
from secondpass.study.rounds import Anchors, Round


def _unwrap_levels(texts: Any) -> Any:
    """Accept a category as pasted from study.yaml, under `anchors`, and read null as no text."""
    if isinstance(texts, dict) and isinstance(texts.get("anchors"), dict):
        if other_keys := [key for key in texts if key != "anchors"]:
            raise ValueError(f"a rewrite changes anchors alone. Take out {some_of(other_keys)}.")
        texts = texts["anchors"]
    if not isinstance(texts, dict):
        return texts
    return {level: "" if text in ("null", "~") else text for level, text in texts.items()}


_LevelTexts = dict[Name, Annotated[Text, Field(max_length=10_000)]]
AnchorsFile = dict[Name, Annotated[_LevelTexts, BeforeValidator(_unwrap_levels)]]


def normalize_anchors(anchors: Anchors, rubric: Rubric, source: str) -> Anchors:
    """Key the anchors by the scale's own labels. One error names every unknown key."""
    if not anchors:
        raise InputError(f"{source} has no anchors. Write `category: {{level: text}}`.")
    normalized: dict[str, dict[str, str]] = {}
    problems = []
    for category, texts in anchors.items():
        if category not in rubric.categories:
            problems.append(f"{source}: {rubric.unknown(category)}")
            continue
        scale, by_label = rubric.scale_of(category), normalized.setdefault(category, {})
        for level, text in texts.items():
            if (value := scale.value(level)) is None:
                problems.append(
                    f'{source}, {category}: "{level}" is not on the scale {scale}. Correct it, and '
                    "put quotes around text that holds a comma."
                )
            elif by_label.setdefault(scale.label(value), text) != text:
                problems.append(f"{source}, {category}: level {level} is given twice. Keep one.")
    if problems:
        raise InputError("\n".join(problems))
    return normalized


def merge_anchors(anchors: Anchors, rubric: Rubric) -> Anchors:
    """The full wording of the categories in `anchors`.

    A level that is left out keeps the rubric's text, and an empty text removes the anchor.
    """
    merged = {}
    for category, new_texts in anchors.items():
        texts = {**rubric.anchors_of(category), **new_texts}
        levels = _in_scale_order(texts, rubric.scale_of(category))
        merged[category] = {level: texts[level] for level in levels if texts[level]}
    return merged


def changed_categories(anchors: Anchors, rubric: Rubric) -> list[str]:
    """The categories whose words would differ. Line breaks and spacing do not count."""
    return [
        category
        for category, texts in merge_anchors(anchors, rubric).items()
        if _words_by_level(texts) != _words_by_level(rubric.anchors_of(category))
    ]


def list_changes(record: Record, round_: Round) -> tuple[AnchorChange, ...]:
    """How a round's wording differs from the version before it."""
    rubric = record.rubric_at(round_.version - 1)
    changes = []
    for category, new_texts in round_.anchors.items():
        old_texts = rubric.anchors_of(category)
        for level in _in_scale_order({*old_texts, *new_texts}, rubric.scale_of(category)):
            old, new = old_texts.get(level, ""), new_texts.get(level, "")
            if old.split() != new.split():
                difference = " ".join(_word_diff(old.split(), new.split()))
                changes.append(AnchorChange(category, level, old, new, difference))
    return tuple(changes)


def _in_scale_order(levels: Iterable[str], scale: Scale) -> list[str]:
    return sorted(levels, key=lambda level: scale.value(level) or 0.0)


def _words_by_level(texts: Mapping[str, str]) -> dict[str, list[str]]:
    return {level: text.split() for level, text in texts.items()}


def _word_diff(old: list[str], new: list[str]) -> Iterator[str]:
    """Runs of words, marked as `git diff --word-diff` marks them."""
    opcodes = SequenceMatcher(None, old, new).get_opcodes()
    for tag, old_start, old_end, new_start, new_end in opcodes:
        old_run, new_run = " ".join(old[old_start:old_end]), " ".join(new[new_start:new_end])
        if tag == "equal":
            yield old_run
        if tag in ("delete", "replace"):
            yield f"[-{old_run}-]"
        if tag in ("insert", "replace"):
            yield f"{{+{new_run}+}}"
