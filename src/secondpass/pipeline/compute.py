"""A frozen study's results: the figures, and all that says how far they can be believed."""

from dataclasses import dataclass, fields, replace
from typing import Any

import pandas as pd

from secondpass.agreement.results import Agreement
from secondpass.agreement.verdicts import agreement_verdicts, measure_study
from secondpass.pipeline.protocol_checks import protocol_checks, timing_of
from secondpass.pipeline.results import Intake, StudyResults
from secondpass.pipeline.sample_mix import concerns_about, mix_of
from secondpass.protocol.model import Protocol
from secondpass.rewrites.round_scores import publishable_ratings
from secondpass.rewrites.validation import validate_rounds
from secondpass.study.amendments import RecordedVerdict, list_amendments, verdict_histories
from secondpass.study.data import StudyData
from secondpass.study.progress import Progress
from secondpass.study.record import Record
from secondpass.window.monitor import monitor_and_ratings
from secondpass.window.results import Monitor


@dataclass(frozen=True)
class StudyFigures:
    """The figures alone, which the first read records before the results are put together."""

    agreement: Agreement
    window: Monitor | None
    progress: Progress | None
    ended: bool


def compute_results(data: StudyData) -> StudyFigures:
    window, ratings = None, data.version(1)
    if data.protocol.design.monitored:
        window, ratings = monitor_and_ratings(data)
    return StudyFigures(measure_study(data, ratings), window, data.progress, data.collection_ended)


def verdicts(figures: StudyFigures) -> dict[str, RecordedVerdict]:
    """Every decision that the protocol's thresholds make, by its subject."""
    scorers = figures.window.scorers if figures.window else ()
    return agreement_verdicts(figures.agreement) | {
        f"scorer {scorer.rater}": RecordedVerdict(scorer.status) for scorer in scorers
    }


def assemble_results(evidence: StudyData, found: StudyFigures, intake: Intake) -> StudyResults:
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
        amendments=list_amendments(record),
        verdict_history=verdict_histories(record, _verdicts_as_frozen(evidence), verdicts(found)),
        intake=intake,
        validation=validate_rounds(replace(evidence, ratings=publishable_ratings(evidence))),
        window=found.window,
    )


def _verdicts_as_frozen(evidence: StudyData) -> dict[str, RecordedVerdict] | None:
    """The same scores without the amendments of the protocol; None where there are none."""
    record = evidence.record
    undone = {e.number for e in record.amendments("protocol") + record.amendments("exclude")}
    if not undone:
        return None
    original = Record(record.manifest, tuple(e for e in record.entries if e.number not in undone))
    live = not original.protocol.design.draws_sample
    items = evidence.items if live else pd.DataFrame(record.manifest.pool, dtype="str")
    if not set(original.protocol.item_columns()) <= set(items.columns):
        return {}
    ratings = _allowed(original.protocol, evidence.ratings)
    return verdicts(
        compute_results(replace(evidence, record=original, ratings=ratings, items=items))
    )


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
