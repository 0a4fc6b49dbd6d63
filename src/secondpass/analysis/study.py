"""A frozen study's results: the figures, and all that says how far they can be believed."""

from dataclasses import dataclass, fields, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from secondpass.analysis.agreement import measure
from secondpass.analysis.checks import Check, protocol_checks, timing_of
from secondpass.analysis.evidence import Evidence
from secondpass.analysis.gaps import Progress, progress
from secondpass.analysis.history import (
    Amendment,
    Verdict,
    VerdictHistory,
    amendments,
    verdict_histories,
)
from secondpass.analysis.mix import MixRow, concerns_about, mix_of
from secondpass.analysis.receipts import Intake
from secondpass.analysis.results import Agreement
from secondpass.analysis.rewrites import Validation, validation, withheld
from secondpass.analysis.window.monitor import Monitor, monitor_and_ratings
from secondpass.protocol.model import Protocol
from secondpass.protocol.record import Record
from secondpass.result import Result


@dataclass(frozen=True, kw_only=True)
class StudyResults(Agreement):
    """`digest` is the manifest's. `record_digest` covers the log as well."""

    digest: str
    record_digest: str
    frozen_at: datetime
    first_read_at: datetime | None
    closed: str | None
    protocol: dict[str, Any]
    mix: tuple[MixRow, ...]
    mix_concerns: tuple[str, ...]
    holdout: int
    reserve: int
    progress: Progress | None
    checks: tuple[Check, ...]
    amendments: tuple[Amendment, ...]
    verdict_history: tuple[VerdictHistory, ...]
    intake: Intake
    validation: Validation | None
    window: Monitor | None

    @property
    def falls_short(self) -> bool:
        return super().falls_short or bool(self.window and self.window.falls_short)


@dataclass(frozen=True)
class Reported(Result):
    """`changed` is false where the report was current already."""

    path: Path
    changed: bool
    results: StudyResults

    @property
    def falls_short(self) -> bool:
        return self.results.falls_short

    def to_dict(self) -> dict[str, Any]:
        return {**self.results.to_dict(), "report": str(self.path), "changed": self.changed}


@dataclass(frozen=True)
class Findings:
    """The figures alone, which the first read records before the results are put together."""

    agreement: Agreement
    window: Monitor | None
    progress: Progress | None
    ended: bool
    scores: int


def collection(evidence: Evidence) -> tuple[Progress | None, bool]:
    """How far collection has come, and whether it has ended. Only `close` ends a window."""
    record, live = evidence.record, evidence.protocol.design == "window"
    done = None if live else progress(record.protocol, evidence.version(1), record.sample)
    return done, bool(record.closing or (done and done.complete))


def find(evidence: Evidence) -> Findings:
    record, protocol, ratings = evidence.record, evidence.protocol, evidence.version(1)
    live = protocol.design == "window"
    done, ended = collection(evidence)
    blind = not (ended or live)
    window, compared = monitor_and_ratings(evidence) if live else (None, ratings)
    agreement = measure(protocol, compared, evidence.items, hidden=record.sealed, blind=blind)
    scores = len(ratings) - int(ratings["rater"].isin(protocol.machines.names).sum())
    return Findings(agreement, window, done, ended, scores)


def verdicts(found: Findings) -> dict[str, Verdict]:
    """Every decision that the protocol's thresholds make, by its subject."""
    decided = {}
    for each in found.agreement.categories:
        value = each.estimate.value
        verdict = "flagged" if each.flagged else "not estimable" if value is None else "not flagged"
        decided[each.category] = Verdict(
            verdict + ", quarantined" * each.quarantined, value, each.target
        )
    for machine in found.agreement.machines:
        subject = f"{machine.category} by {machine.machine}"
        decided[subject] = Verdict(machine.verdict or "no verdict", machine.difference.value)
    for scorer in found.window.scorers if found.window else ():
        decided[f"scorer {scorer.rater}"] = Verdict(scorer.status)
    return decided


def assemble(evidence: Evidence, found: Findings, intake: Intake) -> StudyResults:
    record, manifest = evidence.record, evidence.record.manifest
    timing, mix = timing_of(evidence), mix_of(manifest)
    figures = replace(
        found.agreement,
        registered=timing != "violated",
        timing=timing,
        interim=not found.ended,
        exploratory=False,
    )
    return StudyResults(
        **{field.name: getattr(figures, field.name) for field in fields(Agreement)},
        digest=manifest.digest,
        record_digest=record.head,
        frozen_at=manifest.frozen_at,
        first_read_at=record.first_read.at if record.first_read else None,
        closed=record.closing.data["reason"] if record.closing else None,
        protocol=record.protocol.frozen_part(),
        mix=mix,
        mix_concerns=tuple(concerns_about(manifest, mix)),
        holdout=len(record.holdout),
        reserve=len(manifest.reserve),
        progress=found.progress,
        checks=protocol_checks(evidence, found.agreement, timing),
        amendments=amendments(record),
        verdict_history=verdict_histories(record, _verdicts_as_frozen(evidence), verdicts(found)),
        intake=intake,
        validation=validation(replace(evidence, ratings=withheld(evidence))),
        window=found.window,
    )


def _verdicts_as_frozen(evidence: Evidence) -> dict[str, Verdict] | None:
    """The same scores without the amendments of the protocol; None where there are none."""
    record = evidence.record
    undone = {e.number for e in record.amendments("protocol") + record.amendments("exclude")}
    if not undone:
        return None
    original = Record(record.manifest, tuple(e for e in record.entries if e.number not in undone))
    live = original.protocol.design == "window"
    items = evidence.items if live else pd.DataFrame(record.manifest.pool, dtype="str")
    if not set(original.protocol.item_columns()) <= set(items.columns):
        return {}
    ratings = _allowed(original.protocol, evidence.ratings)
    return verdicts(find(replace(evidence, record=original, ratings=ratings, items=items)))


def _allowed(protocol: Protocol, ratings: pd.DataFrame) -> pd.DataFrame:
    """The ratings that `protocol` would have let in."""
    keep = pd.Series(False, index=ratings.index)
    unbound = ratings["rater"].isin(protocol.machines.names) | ratings["score"].isna()
    for name in protocol.rubric.categories:
        scale, score = protocol.rubric.scale_of(name), ratings["score"]
        low, high = scale.values[0], scale.values[-1]
        fits = score.between(low, high) if scale.continuous else score.isin(scale.values)
        keep |= (ratings["category"] == name) & (fits | unbound)
    kept = ratings[keep]
    return kept.assign(category=kept["category"].cat.remove_unused_categories())


def agreement_rows(results: StudyResults) -> list[dict[str, Any]]:
    """The rows of the `agreement` view."""
    numbers = ("category", "n", "exact", "adjacent", "mean_abs_diff")
    reading = ("headline", "target", "band", "flagged", "certain", "quarantined")
    return [
        {name: getattr(each, name) for name in (*numbers, *reading)}
        | {
            name + suffix: getattr(getattr(each, name), part)
            for name in ("kappa", "weighted_kappa", "alpha", "icc")
            for part, suffix in (("value", ""), ("low", "_low"), ("high", "_high"))
        }
        | {"interim": results.interim, "digest": results.digest}
        for each in results.categories
    ]
