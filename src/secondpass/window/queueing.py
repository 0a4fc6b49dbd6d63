"""`queue`: the next work list for each scorer. What was handed out before is never touched."""

import heapq
import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pandas as pd

from secondpass.errors import counted, some_of
from secondpass.protocol.draws import ranked, subseed, ticket
from secondpass.ratings import positions
from secondpass.stats.arrays import Ints
from secondpass.window.results import Queued, WorkList
from secondpass.window.standing import Standing
from secondpass.window.state import WindowState, roster
from secondpass.window.workload import KEYED, SCORING, Responses, responses_of, scores_wanted

COLUMNS = ["list", "rater", "position", "item", "purpose"]
Work = dict[str, str]
"""A scorer's new papers, each with its purpose."""


def hand_out(
    state: WindowState, *, joining: Collection[str], away: Collection[str], limit: int | None
) -> tuple[pd.DataFrame, Queued]:
    """The new rows of the queue. `limit` is the most open responses that a scorer may hold."""
    protocol, queue, responses = state.protocol, state.evidence.queue, responses_of(state)
    idle = {*away, *protocol.window.leads}
    team = {name: each for name, each in roster(state, joining).items() if name not in idle}
    able = [name for name, standing in team.items() if standing.may_score]
    holder = positions(queue["rater"], able)
    wanted = _wanted(state, responses)
    due = _still_due(state, responses, wanted)
    pending = due & (holder >= 0) & (responses.of_queue >= 0)
    tasks = _tasks(state, responses, wanted, pending)
    loads = np.bincount(holder[pending], minlength=len(able)).tolist()
    taken = _taken(state, responses, able, np.array([task[1] for task in tasks], dtype=int))
    work = dict(zip(able, _deal(tasks, loads, taken, responses, limit), strict=True))
    waiting = len(tasks) - sum(map(len, work.values()))
    seen, short = _key_papers_seen(state), []
    for name, standing in team.items():
        add = _add_checks if standing.may_score else _add_qualifying
        if not add(state, standing, work.setdefault(name, {}), seen.get(name, {})):
            short.append(standing)
    backlog = queue["rater"][due].value_counts()
    lists = (_summary(each, work[name], int(backlog.get(name, 0))) for name, each in team.items())
    rows = _rows(state, work)
    return rows, Queued(
        name=protocol.name,
        handed_out=len(rows),
        waiting=waiting,
        lists=tuple(lists),
        notes=tuple(_notes(short, waiting, bool(able), limit)),
    )


Task = tuple[bytes, int, str]
"""A ticket, a response and a purpose."""


def _wanted(state: WindowState, responses: Responses) -> Ints:
    """A response that another system has scored is not ours to draw, unless it comes back."""
    complete = responses.spread_out(state.complete)
    ours = (responses.count(responses.of_queue) > 0) | (complete == 0)
    return scores_wanted(state, responses, ours & (complete < 2))


def _still_due(state: WindowState, responses: Responses, wanted: Ints) -> np.ndarray:
    """The open rows of the queue, but for those that others have done in the scorer's absence."""
    lacking = responses.spread_out(state.complete) < wanted
    short, disputed = (
        np.append(each, True)[responses.of_queue]
        for each in (lacking, responses.spread_out(state.disputed))
    )
    ruling = state.evidence.queue["purpose"] == "adjudicate"
    return np.asarray(responses.open & np.where(ruling, disputed, short))


def _tasks(
    state: WindowState, responses: Responses, wanted: Ints, pending: np.ndarray
) -> list[Task]:
    """Adjudications and rescoring first, since they hold up a final score; then by ticket."""
    purpose = state.evidence.queue["purpose"]
    scoring, ruling = (pending & purpose.isin(kinds) for kinds in (SCORING, ["adjudicate"]))
    have = responses.spread_out(state.complete) + responses.count(responses.of_queue[scoring])
    tried = responses.count(responses.of_scoring) + responses.count(
        responses.of_queue[responses.open]
    )
    disputed = responses.spread_out(state.disputed) & ~responses.count(
        responses.of_queue[ruling]
    ).astype(bool)
    due = {
        "adjudicate": disputed,
        "rescore": (have < wanted) & (tried > have),
        "first": (have == 0) & (tried == 0),
        "second": (wanted == 2) & ((have == 0) | ((have == 1) & (tried == 1))),
    }
    seed, tasks = state.protocol.seed, []
    for name, rows in due.items():
        late = b"1" if name in ("first", "second") else b"0"
        for response, item in zip(
            np.flatnonzero(rows).tolist(), responses.ids[rows].tolist(), strict=True
        ):
            tasks.append((late + ticket(seed, "queue", item), response, name))
    return sorted(tasks, key=lambda task: task[0])


def _taken(
    state: WindowState, responses: Responses, able: list[str], wanted: Ints
) -> dict[int, list[int]]:
    """For each wanted response, the scorers who have scored it or been handed it."""
    scorer = pd.Index(able, dtype="str").get_indexer(state.scorings.raters)[state.scorings.rater]
    who = np.r_[scorer, positions(state.evidence.queue["rater"], able)]
    what = np.r_[responses.of_scoring, responses.of_queue]
    rows = np.isin(what, wanted)
    taken: dict[int, list[int]] = {}
    for response, each in zip(what[rows].tolist(), who[rows].tolist(), strict=True):
        taken.setdefault(response, []).append(each)
    return taken


def _deal(
    tasks: list[Task],
    loads: list[int],
    taken: dict[int, list[int]],
    responses: Responses,
    limit: int | None,
) -> list[Work]:
    """Each task goes to whoever holds least and has not had the response.

    Ties go by the end of the last ticket that a scorer was dealt, so partners keep changing.
    """
    work: list[Work] = [{} for _ in loads]
    ids, most = responses.ids.tolist(), limit or math.inf
    turn = sorted((load, b"", scorer) for scorer, load in enumerate(loads) if load < most)
    before, barred = -1, []
    for number, response, purpose in tasks:
        if response != before:
            before, barred = response, taken.get(response, [])
        passed = []
        while turn and turn[0][2] in barred:
            passed.append(heapq.heappop(turn))
        if turn:
            load, _, scorer = heapq.heappop(turn)
            work[scorer][ids[response]] = purpose
            barred.append(scorer)
            if load + 1 < most:
                passed.append(
                    (load + 1, number[-8:] if purpose != "second" else number[-16:], scorer)
                )
        for entry in passed:
            heapq.heappush(turn, entry)
    return work


def _key_papers_seen(state: WindowState) -> dict[str, dict[str, bool]]:
    """For each scorer, the key papers that they have had, and whether each is scored."""
    scorings, queue = state.scorings, state.evidence.queue
    handed, rows = (
        queue[queue["purpose"].isin(KEYED) | queue["item"].isin(state.key.papers)],
        state.paper >= 0,
    )
    seen: dict[str, dict[str, bool]] = {}
    for raters, papers, scored in (
        (handed["rater"], handed["item"], False),
        (scorings.raters[scorings.rater[rows]], state.key.papers[state.paper[rows]], True),
    ):
        for rater, paper in zip(raters.tolist(), papers.tolist(), strict=True):
            seen.setdefault(rater, {})[paper] = scored
    return seen


def _add_checks(
    state: WindowState, standing: Standing, work: Work, seen: Mapping[str, bool]
) -> bool:
    """Mix in check papers; false if too few are left.

    The number is rounded at random, so that the length of a list does not tell it.
    """
    protocol, name = state.protocol, standing.rater
    share = protocol.window.check_share
    chance = subseed(protocol.seed, f"checks:{_list_number(state)}", name) / 2**64
    due = int(len(work) * share / (1 - share) + chance)
    if not due or not (checks := state.key.checks):
        return True
    fresh = ranked(set(checks).difference(seen), seed=protocol.seed, purpose=f"check:{name}")
    work.update(dict.fromkeys(fresh[:due], "check"))
    return len(fresh) >= due


def _add_qualifying(
    state: WindowState, standing: Standing, work: Work, seen: Mapping[str, bool]
) -> bool:
    """The rest of an attempt, or the next on fresh papers; false if no set has enough of those."""
    for each in state.key.sets:
        papers = state.key.papers[each.papers].tolist()
        had = [seen[paper] for paper in papers if paper in seen]
        due = each.size - len(had) % each.size
        if not all(had) and due == each.size:
            return True
        if len(papers) - len(had) >= due:
            fresh = ranked(
                set(papers).difference(seen), seed=state.protocol.seed, purpose="qualify"
            )
            work.update(dict.fromkeys(fresh[:due], "qualify"))
            return True
    return False


def _list_number(state: WindowState) -> int:
    return len(state.evidence.record.all("queue")) + 1


def _rows(state: WindowState, work: Mapping[str, Work]) -> pd.DataFrame:
    """Each list is shuffled whole, so a position says nothing about a paper's purpose."""
    columns: dict[str, list[object]] = {name: [] for name in COLUMNS[1:]}
    for name, papers in sorted(work.items()):
        order = ranked(papers, seed=state.protocol.seed, purpose=f"order:{name}")
        columns["rater"] += [name] * len(order)
        columns["position"] += range(1, len(order) + 1)
        columns["item"] += order
        columns["purpose"] += [papers[item] for item in order]
    return pd.DataFrame(columns).assign(list=_list_number(state))[COLUMNS]


def _summary(standing: Standing, work: Work, backlog: int) -> WorkList:
    purposes = dict(sorted(Counter(work.values()).items()))
    return WorkList(
        rater=standing.rater,
        status=standing.status,
        papers=len(work),
        purposes=purposes,
        open=backlog,
    )


def _notes(short: list[Standing], waiting: int, anyone: bool, limit: int | None) -> Iterator[str]:
    if names := [each.rater for each in short if each.may_score]:
        yield f"Fresh check papers have run out for {some_of(names)}. Add more to key.csv."
    if names := [each.rater for each in short if not each.may_score]:
        yield f"No fresh qualifying set is left for {some_of(names)}. Add one to key.csv."
    if waiting:
        why = "each needs a scorer who has not had that response. Add one with --scorer"
        if limit:
            why = f"whoever could take them holds {counted(limit, 'response')}. Queue again later"
        if not anyone:
            why = "nobody is qualified yet. Ingest the qualifying scores and queue again"
        yield f"{counted(waiting, 'score')} went to nobody: {why}."
