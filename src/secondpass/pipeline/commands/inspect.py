"""`inspect`: how a link or a file would be read. Nothing is stored."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from secondpass.errors import InputError
from secondpass.intake.batch import Batch, IntakeRules
from secondpass.intake.deduplicate import deduplicate
from secondpass.intake.inspection import InspectedFile, InspectedLink
from secondpass.intake.links.address import SCHEME
from secondpass.intake.links.containers import looks_like_link
from secondpass.intake.links.explain import explain_file, explain_link
from secondpass.intake.links.faults import LinkError
from secondpass.intake.links.tree import text_of
from secondpass.intake.read import read_ratings
from secondpass.pipeline.results import Inspection
from secondpass.protocol.rubric import Rubric
from secondpass.ratings import KEY, Reject
from secondpass.study import inbox, replay
from secondpass.study.folder import Folder, StudyPath, read_file
from secondpass.study.record import Record
from secondpass.study.session import open_study

HIDDEN = "•"
_SHOWN = 20
_FIRST_RATINGS = 8


def inspect(source: StudyPath, *, study: StudyPath | None = None) -> Inspection:
    """Read a link or a file as `ingest` would, or with no study as `agree` would."""
    text = os.fspath(source)
    expected, record = _expected(study)
    # Unlike Path.is_file, this answers for a name too long to be a file's, as a link may be.
    if os.path.isfile(path := os.path.expanduser(text)):  # noqa: PTH111, PTH113
        [name] = inbox.find_files(Folder.at(study), [path]) if study else [text]
        return _of_file(read_file(Path(path)), name, expected, record)
    if not (looks_like_link(text) or SCHEME.search(text)):
        raise InputError("That is neither a file nor a share link. Put quotes around a link.")
    try:
        return Inspection(explain_link(text, expected))
    except LinkError as error:
        raise InputError(f"{error.problem[0].upper()}{error.problem[1:]} {error.remedy}") from None


def _expected(study: StudyPath | None) -> tuple[IntakeRules, Record | None]:
    if study is None:
        return IntakeRules(), None
    if not (folder := Folder.at(study)).frozen:
        return replay.protocol_rules(folder.protocol()), None
    with open_study(study, "inspect") as session:
        return replay.intake_rules(session.db, session.record, session.rosters), session.record


def _of_file(data: bytes, name: str, expected: IntakeRules, record: Record | None) -> Inspection:
    link = explain_file(data, name, expected)
    batch = deduplicate(read_ratings(data, name, expected), remedy="Keep one of them.")
    versions = range(1, len(record.rounds) + 2) if record else ()
    # A file is looked at for its layout, and must not show a scorer the first pass on the way.
    hide = record is not None and any(record.hidden(version) for version in versions)
    if link and hide and expected.rubric:
        link = _without_scores(link, expected.rubric)
    return Inspection(link, _summary(batch, name, expected.rubric, hide=hide), hide)


def _summary(batch: Batch, name: str, rubric: Rubric | None, *, hide: bool) -> InspectedFile:
    distinct = {key: batch.ratings[key].unique() for key in KEY}
    rejects = batch.rejects.head(_SHOWN).astype(object).replace({pd.NA: None})
    return InspectedFile(
        name=name,
        read=batch.read,
        accepted=len(batch.ratings),
        duplicate=batch.duplicates,
        rejected=len(batch.rejects),
        found={key: tuple(map(str, values[:_SHOWN])) for key, values in distinct.items()},
        distinct={key: len(values) for key, values in distinct.items()},
        ratings=tuple(
            {key: row[key] for key in ("row", *KEY)}
            | {"score": HIDDEN if hide else _score(row, rubric)}
            for row in batch.ratings.head(_FIRST_RATINGS).to_dict("records")
        ),
        rejects=tuple(Reject(*row[:6]) for row in rejects.itertuples(index=False)),
        notes=batch.notes,
    )


def _score(row: dict[Any, Any], rubric: Rubric | None) -> str:
    if pd.isna(row["score"]):
        return str(row["code"])
    return rubric.scale_of(row["category"]).label(row["score"]) if rubric else text_of(row["score"])


def _without_scores(link: InspectedLink, rubric: Rubric) -> InspectedLink:
    scales = {rubric.scale_of(category) for category in rubric.categories}
    telling = {each.value for each in (*link.scores, *(f for f in link.fields if f.name == "note"))}

    def masked(node: Any) -> Any:
        if isinstance(node, dict):
            return {key: masked(value) for key, value in node.items()}
        if isinstance(node, list):
            return list(map(masked, node))
        text = text_of(node)
        on_a_scale = any(scale.value(text) is not None for scale in scales)
        return HIDDEN if on_a_scale or text in telling else node

    return replace(
        link,
        payload=masked(link.payload),
        fields=tuple(replace(e, value=HIDDEN) if e.name == "note" else e for e in link.fields),
        scores=tuple(replace(each, value=HIDDEN) for each in link.scores),
    )
