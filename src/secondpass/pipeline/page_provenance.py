"""The sections of a study's report that say how it was run."""

from collections.abc import Iterator

from secondpass.errors import counted, some_of
from secondpass.pipeline.page_amend import amendments_table
from secondpass.pipeline.page_freeze import mix_table
from secondpass.pipeline.page_ingest import files_table, rejects_table
from secondpass.pipeline.page_status import gaps_table
from secondpass.pipeline.page_verify import WHAT_A_DIGEST_PROVES
from secondpass.pipeline.results import StudyResults
from secondpass.protocol.study_yaml import Protocol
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


def changes_section(results: StudyResults) -> Section | None:
    if not (results.amendments or results.verdict_history):
        return None
    tables = [amendments_table(results.amendments), _verdicts_table(results)]
    return Section("Changes on the record", tables, terminal=True)


def _verdicts_table(results: StudyResults) -> Table:
    """Each verdict at each stage of the study, with those that changed first."""
    histories = sorted(results.verdict_history, key=lambda history: not history.replaced)
    stages = [stage for stage in _STAGES if any(getattr(history, stage) for history in histories)]
    rows = []
    for history in histories:
        tone: Tone = "warn" if history.replaced else "plain"
        subject = Marked(history.subject, tone, subject_label(results, history))
        verdicts = {stage: _describe_verdict(getattr(history, stage)) for stage in stages}
        rows.append({"subject": subject, **verdicts})
    columns = [Column("subject", "Verdict on"), *(Column(key, _STAGES[key]) for key in stages)]
    return Table("original_verdicts", columns, rows, title="The original verdicts")


def subject_label(results: StudyResults, history: VerdictHistory) -> str:
    """A category's label, or else the verdict's subject as it was recorded."""
    labels = {category.category: category.label for category in results.categories}
    return labels.get(history.subject, history.subject)


def _describe_verdict(verdict: RecordedVerdict | None) -> str:
    if verdict is None:
        return "–"
    if verdict.value is None:
        return verdict.verdict
    against = "" if verdict.target is None else f" against {verdict.target:g}"
    return f"{verdict.verdict} ({verdict.value:.2f}{against})"


def checks_section(results: StudyResults) -> Section | None:
    if not results.checks:
        return None
    bullets = Bullets([Text(check.detail, _TONES[check.outcome]) for check in results.checks])
    # Readers get the bullets. The table is for the CSV file, SQL and frames.
    columns = [Column("name", "Check"), Column("outcome", "Outcome"), Column("detail", "Detail")]
    rows = [vars(check) for check in results.checks]
    table = Table("checks", columns, rows, page_rows=0, terminal_rows=0)
    return Section("Protocol checks", [bullets, table], terminal=True)


def protocol_section(results: StudyResults) -> Section:
    protocol = Protocol.model_validate(results.protocol)
    notes = [WHAT_A_DIGEST_PROVES]
    if results.first_read_at:
        notes.append(
            "`secondpass verify` recomputes this page from the dataset in the same folder."
        )
    blocks: list[Block] = [
        Facts([(name, value) for name, value in _protocol_facts(results, protocol) if value]),
        *(Text(note, "muted") for note in notes),
        _rubric_table(protocol),
        mix_table(results.mix),
        Bullets([Text(concern, "warn") for concern in results.mix_concerns]),
    ]
    return Section("The protocol", blocks)


def _protocol_facts(results: StudyResults, protocol: Protocol) -> Iterator[tuple[str, str]]:
    yield "Design", protocol.design.description
    yield "Raters", some_of(protocol.raters, most=30)
    if results.progress:
        sample = counted(results.progress.items, "item")
        yield "Sample", f"{sample}, {results.holdout} held out, {results.reserve} more in reserve"
    yield "Targets", _describe_targets(protocol.targets.model_dump(exclude_none=True))
    yield "Intervals", f"95%, {protocol.interval} bootstrap, {protocol.resamples:,} resamples"
    yield "Seed", str(protocol.seed)
    yield "Frozen", format_time(results.frozen_at)
    if results.closed is not None:
        yield "Closed", results.closed or "on the record"
    if results.first_read_at:
        yield "First read", format_time(results.first_read_at)
    yield "Manifest digest", results.digest
    yield "Log digest", results.record_digest


def _describe_targets(targets: dict[str, float]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in targets.items())


def _rubric_table(protocol: Protocol) -> Table:
    rubric, rows = protocol.rubric, []
    for name, category in rubric.categories.items():
        terms = [
            "optional" if category.optional else "",
            "prefilled" if category.prefilled else "",
            _describe_targets(category.targets.model_dump(exclude_none=True)),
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


def stand_ins_section(results: StudyResults, *, anonymous: bool) -> Section:
    """What a published page does not name."""
    sentences = {
        "Raters are shown under stand-ins, and files under numbers.": anonymous,
        "Key papers are shown under stand-in ids. `secondpass monitor` has the real ones.": bool(
            results.window and results.window.review
        ),
        "In the dataset, sealed items have stand-in ids and no times.": bool(
            results.sealed and results.first_read_at
        ),
    }
    return Section("", [Text(text, "muted") for text, applies in sentences.items() if applies])


def inputs_section(results: StudyResults) -> Section:
    """It starts open only where something is rejected or missing."""
    intake, progress = results.intake, results.progress
    tables = [rejects_table(intake.rejects, intake.open_rejects)]
    if progress:
        tables.append(gaps_table(progress))
    tables.append(files_table(intake.files))
    complete = progress is None or progress.complete
    return Section("Inputs and gaps", tables, folded=complete and not intake.open_rejects)
