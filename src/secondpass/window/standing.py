"""One scorer's history, from their qualifying and check papers in order of time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from secondpass.errors import counted
from secondpass.files import sha256
from secondpass.stats.arrays import Ints
from secondpass.stats.cusum import allowed_misses
from secondpass.study.record import Record
from secondpass.window.criteria import stop_rule
from secondpass.window.qualifying import Marking, Sitting
from secondpass.window.results import Attempt, Change, Review, Status, Stop
from secondpass.window.scorings import NEVER


@dataclass(kw_only=True)
class Standing:
    """`spells` alternates the times at which the scorer's scores began and ceased to stand."""

    rater: str
    attempts: tuple[Attempt, ...] = ()
    checks: int = 0
    history: list[Change] = field(default_factory=list)
    stops: list[Stop] = field(default_factory=list)
    review: list[Review] = field(default_factory=list)
    spells: list[int] = field(default_factory=list)

    @property
    def status(self) -> Status:
        return self.history[-1].status if self.history else "unqualified"

    @property
    def requalified_at(self) -> int:
        """From when papers count afresh. One that shares the stop's time goes with the stop."""
        breaks = list(zip(self.spells[1::2], self.spells[2::2], strict=False))
        return max(breaks[-1][0] + 1, breaks[-1][1]) if breaks else NEVER

    @property
    def may_score(self) -> bool:
        return self.status in ("active", "watch")


def newcomer(rater: str, *, exempt: bool) -> Standing:
    return Standing(rater=rater, history=[_admitted(None, "")] * exempt)


def standing_of(
    rater: str,
    sittings: Sequence[Sitting],
    checks: Ints,
    marking: Marking,
    record: Record,
    *,
    exempt: bool,
) -> Standing:
    """Play the scorer's papers forward. `exempt` scorers are active without qualifying."""
    attempts = tuple(sitting.attempt for sitting in sittings)
    standing = Standing(rater=rater, attempts=attempts, checks=len(checks))
    passed = [sitting for sitting in sittings if sitting.attempt.outcome == "passed"]
    if not exempt and not passed:
        return standing
    entry = None if exempt else passed[0]
    # Qualifying comes before scoring, whichever undated file happened to be read first.
    since = NEVER if entry is None or entry.attempt.at is None else entry.ended
    standing.history.append(_admitted(entry, "Qualified"))
    times = marking.scorings.at[checks]
    while True:
        standing.spells.append(since)
        done = int(np.searchsorted(times, max(since, standing.requalified_at)))
        used = _run(standing, checks[done:], marking, record, before=done)
        if used is None:
            return standing
        stopped_at, earlier = int(times[done + used - 1]), entry.ended if entry else NEVER
        standing.spells.append(stopped_at)
        entry = next((s for s in passed if s.began >= stopped_at and s.began > earlier), None)
        if entry is None:
            return standing
        standing.stops[-1] = replace(standing.stops[-1], requalified=True)
        standing.history.append(_admitted(entry, "Requalified"))
        since = entry.ended


def _admitted(sitting: Sitting | None, word: str) -> Change:
    if sitting is None:
        return Change(at=None, status="active", reason="Started without a qualifying set.")
    attempt = sitting.attempt
    return Change(at=attempt.at, status="active", reason=f"{word} at attempt {attempt.number}.")


def _run(
    standing: Standing, checks: Ints, marking: Marking, record: Record, *, before: int
) -> int | None:
    """Follow one spell. The number of check papers up to its stop, or None if it goes on."""
    counts, missed = marking.marks(checks)
    runs = []
    for c, criterion in enumerate(marking.criteria):
        papers = np.flatnonzero(counts[c])
        if run := stop_rule(record.protocol, criterion).first_stop(missed[c, papers]):
            runs.append((int(papers[run[-1]]), c, papers[run.start : run.stop]))
    end = min(runs)[0] if runs else len(checks)
    standing.history += _watches(checks[:end], counts[:, :end], missed[:, :end], marking, record)
    if not runs:
        return None
    _, c, papers = min(runs)
    stop = _stop(standing, c, checks[papers], missed[c, papers], marking, record, before + end + 1)
    standing.stops.append(stop)
    standing.history.append(Change(at=stop.at, status="stopped", reason=stop.reason))
    for last, c, papers in runs:
        if last == end:
            standing.review += _reviews(stop, c, checks[papers[missed[c, papers]]], marking)
    return end + 1


def _watches(
    checks: Ints, counts: np.ndarray, missed: np.ndarray, marking: Marking, record: Record
) -> Iterator[Change]:
    """On watch while a criterion is under target in this spell, or half way to a stop."""
    seen, misses = counts.cumsum(axis=1), missed.cumsum(axis=1)
    under, near = np.zeros_like(counts), np.zeros_like(counts)
    for c, criterion in enumerate(marking.criteria):
        # One miss on a first paper is under target, and means nothing.
        enough = np.maximum(seen[c], record.protocol.window.thin_below)
        under[c] = misses[c] > allowed_misses(criterion.target, enough)
        close = stop_rule(record.protocol, criterion).near(missed[c, counts[c]])
        near[c] = np.append(False, close)[seen[c]]
    watched = under | near
    for paper in np.flatnonzero(np.diff(watched, prepend=False).any(axis=0)):
        reasons = [
            f"{criterion.label} is {'under target' if under[c, paper] else 'half way to a stop'}"
            for c, criterion in enumerate(marking.criteria)
            if watched[c, paper]
        ]
        yield Change(
            at=marking.scorings.when(checks[paper]),
            status="watch" if reasons else "active",
            reason=f"On check papers, {'; '.join(reasons)}." if reasons else "Back on target.",
        )


def _stop(
    standing: Standing,
    c: int,
    run: Ints,
    missed: np.ndarray,
    marking: Marking,
    record: Record,
    checks: int,
) -> Stop:
    criterion, number, misses = marking.criteria[c], len(standing.stops) + 1, int(missed.sum())
    return Stop(
        id=sha256(f"{record.manifest.digest}:{number}:{standing.rater}".encode())[:16],
        rater=standing.rater,
        number=number,
        category=criterion.name,
        at=marking.scorings.when(run[-1]),
        checks=checks,
        missed=misses,
        of=len(run),
        reason=f"{standing.rater} missed {misses} of a run of {counted(len(run), 'check paper')} "
        f"on {criterion.label}: {1 - misses / len(run):.0%} agreement, where the target is "
        f"{criterion.target:.0%}.",
        requalified=False,
    )


def _reviews(stop: Stop, c: int, rows: Ints, marking: Marking) -> Iterator[Review]:
    criterion, scorings = marking.criteria[c], marking.scorings
    for row in rows:
        yield Review(
            rater=stop.rater,
            stop=stop.number,
            item=marking.key.papers[marking.paper[row]],
            category=criterion.name,
            given=criterion.labels[scorings.places[c, row]],
            agreed=criterion.labels[marking.key.agreed[c, marking.paper[row]]],
            at=scorings.when(row),
        )
