"""A frozen study's agreement, and the verdicts on it that go on the record."""

import pandas as pd

from secondpass.agreement.measure import measure_agreement
from secondpass.agreement.results import Agreement
from secondpass.study.amendments import RecordedVerdict
from secondpass.study.data import StudyData


def measure_study(data: StudyData, ratings: pd.DataFrame) -> Agreement:
    """Agreement in `ratings`, showing no score that is still blind or sealed."""
    blind = data.protocol.design.blind and not data.collection_ended
    return measure_agreement(
        data.protocol, ratings, data.items, hidden=data.record.sealed, blind=blind
    )


def agreement_verdicts(agreement: Agreement) -> dict[str, RecordedVerdict]:
    """The verdict on each category and each machine, by its subject."""
    verdicts = {}
    for category in agreement.categories:
        value = category.estimate.value
        if category.flagged:
            verdict = "flagged"
        else:
            verdict = "not estimable" if value is None else "not flagged"
        if category.quarantined:
            verdict += ", quarantined"
        verdicts[category.category] = RecordedVerdict(verdict, value, category.target)
    for machine in agreement.machines:
        verdicts[f"{machine.category} by {machine.machine}"] = RecordedVerdict(
            machine.verdict or "no verdict", machine.difference.value
        )
    return verdicts
