"""The sections of a study's report that say how it was run."""

from collections.abc import Iterator
from typing import Any

from secondpass.errors import counted, some_of
from secondpass.pipeline.page_freeze import mix_table
from secondpass.pipeline.page_ingest import files_table, rejects_table
from secondpass.pipeline.page_record import WHAT_A_DIGEST_PROVES, amendments_table
from secondpass.pipeline.page_status import gaps_table
from secondpass.pipeline.results import StudyResults
from secondpass.protocol.model import Protocol
from secondpass.report.blocks import (
    Block,
    Bullets,
    Column,
    Facts,
    Marked,
    Section,
    Table,
    Text,
    Tone,
    format_time,
)
from secondpass.study.amendments import RecordedVerdict, VerdictHistory

_TONES: dict[str, Tone] = {"passed": "good", "failed": "bad", "unknown": "muted", "note": "warn"}
_STAGES = {
    "interim": "Interim, before amending",
    "first_read": "First read",
    "as_frozen": "Under the frozen protocol",
    "now": "Now",
}


def checks_section(results: StudyResults) -> Section:
    columns = [Column("name", "Check"), Column("outcome", "Outcome"), Column("detail", "Detail")]
    table = Table(
        "checks", columns, [vars(c) for c in results.checks], page_rows=0, terminal_rows=0
    )
    listed = Bullets([Text(check.detail, _TONES[check.outcome]) for check in results.checks])
    return Section("Protocol checks", [listed, table], terminal=True)


def changes_section(results: StudyResults) -> Section:
    histories = results.verdict_history
    stages = {key: name for key, name in _STAGES.items() if any(getattr(h, key) for h in histories)}
    rows = [
        {
            "subject": Marked(
                history.subject, "warn" if history.replaced else "plain", named(results, history)
            )
        }
        | {stage: _verdict(getattr(history, stage)) for stage in stages}
        for history in sorted(histories, key=lambda each: not each.replaced)
    ]
    columns = [Column("subject", "Verdict on"), *(Column(*stage) for stage in stages.items())]
    verdicts = Table("original_verdicts", columns, rows, title="The original verdicts")
    return Section("Changes on the record", [amendments_table(results.amendments), verdicts], True)


def named(results: StudyResults, history: VerdictHistory) -> str:
    labels = {each.category: each.label for each in results.categories}
    return labels.get(history.subject, history.subject)


def _verdict(verdict: RecordedVerdict | None) -> str:
    if verdict is None or verdict.value is None:
        return verdict.verdict if verdict else "–"
    against = "" if verdict.target is None else f" against {verdict.target:g}"
    return f"{verdict.verdict} ({verdict.value:.2f}{against})"


def protocol_section(results: StudyResults) -> Section:
    protocol = Protocol.model_validate(results.protocol)
    blocks: list[Block] = [
        Facts([(name, str(value)) for name, value in _facts(results, protocol) if value]),
        Text(WHAT_A_DIGEST_PROVES, "muted"),
        _rubric_table(protocol),
        mix_table(results.mix),
        Bullets([Text(concern, "warn") for concern in results.mix_concerns]),
    ]
    if results.first_read_at:
        how = "`secondpass verify` recomputes this page from the dataset in the same folder."
        blocks.insert(2, Text(how, "muted"))
    return Section("The protocol", blocks)


def _facts(results: StudyResults, protocol: Protocol) -> Iterator[tuple[str, Any]]:
    yield "Design", protocol.design.description
    yield "Raters", some_of(protocol.raters, most=30)
    if results.progress:
        sample = counted(results.progress.items, "item")
        yield "Sample", f"{sample}, {results.holdout} held out, {results.reserve} more in reserve"
    targets = protocol.targets.model_dump(exclude_none=True)
    yield "Targets", _targets(targets)
    yield "Intervals", f"95%, {protocol.interval} bootstrap, {protocol.resamples:,} resamples"
    yield "Seed", str(protocol.seed)
    yield "Frozen", format_time(results.frozen_at)
    yield "Closed", results.closed is not None and (results.closed or "on the record")
    yield "First read", results.first_read_at and format_time(results.first_read_at)
    yield "Manifest digest", results.digest
    yield "Log digest", results.record_digest


def _targets(targets: dict[str, float]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in targets.items())


def _rubric_table(protocol: Protocol) -> Table:
    rubric, rows = protocol.rubric, []
    for name, category in rubric.categories.items():
        terms = [
            "optional" * category.optional,
            "prefilled" * category.prefilled,
            _targets(category.targets.model_dump(exclude_none=True)),
        ]
        anchors = (f"{level}: {text}" for level, text in rubric.anchors_of(name).items())
        rows.append(
            {
                "category": Marked(name, text=rubric.label_of(name)),
                "scale": str(rubric.scale_of(name)),
                "terms": ", ".join(filter(None, terms)),
                "anchors": "\n".join(anchors),
            }
        )
    keys = [key for key in rows[0] if any(row[key] for row in rows)]
    return Table("rubric", [Column(key, key.title()) for key in keys], rows, title="The rubric")


def inputs_section(results: StudyResults) -> Section:
    intake = results.intake
    blocks: list[Block] = [
        rejects_table(intake.rejects, intake.open_rejects),
        *([gaps_table(results.progress)] if results.progress else []),
        files_table(intake.files),
    ]
    missing = intake.open_rejects or (results.progress and not results.progress.complete)
    return Section("Inputs and gaps", blocks, folded=not missing)
