"""`rewrite` and `validate`: register new anchors, and test them once."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from secondpass.activity import report_progress
from secondpass.agreement.verdicts import agreement_verdicts, measure_study
from secondpass.errors import InputError, counted, some_of
from secondpass.files import write
from secondpass.protocol.settings import Name, Text, normalize_text, read_yaml
from secondpass.report.csvs import to_csv
from secondpass.result import to_jsonable
from secondpass.rewrites import anchors as wording
from secondpass.rewrites.draws import draw_round, untouched
from secondpass.rewrites.results import Rewritten, Validation
from secondpass.rewrites.round_scores import counted_items, human_ratings_of, round_progress
from secondpass.rewrites.validation import look_at, prospects, state_of, validate_rounds
from secondpass.study.data import StudyData
from secondpass.study.first_read import record_results_seen
from secondpass.study.folder import StudyPath, read_file
from secondpass.study.orders import write_orders
from secondpass.study.progress import collection_progress
from secondpass.study.record import Record
from secondpass.study.rounds import Anchors, Round
from secondpass.study.session import Session, open_study


def _levels(texts: Any) -> Any:
    """Anchors may be pasted from study.yaml, where they stand under `anchors`."""
    if isinstance(texts, dict) and isinstance(texts.get("anchors"), dict):
        if others := [key for key in texts if key != "anchors"]:
            raise ValueError(f"a rewrite changes anchors alone. Take out {some_of(others)}.")
        texts = texts["anchors"]
    if not isinstance(texts, dict):
        return texts
    return {level: "" if text in ("null", "~") else text for level, text in texts.items()}


Wording = dict[Name, Annotated[Text, Field(max_length=10_000)]]
AnchorsFile = dict[Name, Annotated[Wording, BeforeValidator(_levels)]]


def rewrite(
    study: StudyPath,
    anchors: StudyPath | Mapping[str, Mapping[Any, str]],
    *,
    hypothesis: str = "",
    third_pass: bool = False,
    size: int | None = None,
    again: bool = False,
) -> Rewritten:
    """Register new anchors as the next version, with the items and orders that will test them.

    `anchors` is a YAML file or a mapping, `{category: {level: text}}`; a level left out keeps its
    text. The test is on the holdout and the reserve, and in later rounds on fresh items. `size`
    brings those up to that many; `third_pass` uses the whole sample instead.

    Anchors that are registered already change nothing, unless `again` asks for a new test of them.
    """
    if size is not None and size < 2:
        raise InputError(f"--size is {size}. A round needs 2 items or more; 30 is usual.")
    source, written = _read(anchors)
    with open_study(study, "rewrite") as session:
        _refuse_window(session.record)
        given = wording.checked(written, session.record.protocol.rubric, source)
        evidence = _after_first_read(session)
        known = _registered(session.record, given, again=again)
        if known and not _drawn_as_asked(known, third_pass=third_pass, size=size):
            if not again:
                raise InputError(
                    f"These anchors are version {known.version} already, with other items to test "
                    "them. Add --again to register them with these."
                )
            known = None
        if not known:
            _refuse_while_scoring(evidence)
            record = session.record
            drawn = draw_round(record, third_pass=third_pass, size=size)
            new = _new_wording(record, given, source, again=again)
            session.log(
                "rewrite", {"anchors": new, "hypothesis": normalize_text(hypothesis), **drawn}
            )
        evidence = replace(evidence, record=session.record)
        return _hand_out(session, evidence, known or session.record.rounds[-1], known=bool(known))


def validate(study: StudyPath, *, close: bool = False, reason: str = "") -> Validation:
    """Say how each rewrite stands. Evidence is looked at once, on the record, when it is complete.

    `close` ends a round whose scores never will be, for a `reason`, and looks at what there is.
    """
    if close != bool(reason.strip()):
        raise InputError('--close and --reason go together: --close --reason "why it ends here".')
    with open_study(study, "validate") as session:
        _refuse_window(session.record)
        if not session.record.rounds:
            raise InputError(
                f"{session.folder.root} has no rewrite to validate. Register new anchors with "
                f"`secondpass rewrite {session.folder.root} ANCHORS.yaml`."
            )
        evidence = session.data()
        record_due_look(session, evidence)
        latest = session.record.rounds[-1]
        if close and not latest.end:
            seen = {"version": latest.version, "missing": 0, "categories": {}}
            seen = seen if latest.look else look_at(evidence, latest)
            session.log("look", {**seen, "closed": True, "reason": normalize_text(reason)})
        report_progress("Comparing the versions")
        result = validate_rounds(replace(evidence, record=session.record))
        assert result
        return result


def record_due_look(session: Session, evidence: StudyData) -> None:
    """Put the look on the record, if a round's evidence has become complete."""
    for each in session.record.rounds:
        if each.open and round_progress(evidence, each).complete:
            session.log("look", {**look_at(evidence, each), "closed": False})


def _read(anchors: StudyPath | Mapping[str, Mapping[Any, str]]) -> tuple[str, Anchors]:
    if isinstance(anchors, Mapping):
        name, data = "anchors", json.dumps(to_jsonable(anchors), ensure_ascii=False).encode()
    else:
        name, data = str(anchors), read_file(Path(anchors).expanduser())
    return name, read_yaml(data, name, AnchorsFile)


def _refuse_window(record: Record) -> None:
    if not record.protocol.design.draws_sample:
        raise InputError(
            "A live window has no holdout, so new anchors cannot be tested in it. Test them in a "
            "study of their own: `secondpass init DIR --design raters`."
        )


def _after_first_read(session: Session) -> StudyData:
    """The evidence, with a first read or a look that is due put on the record."""
    evidence = session.data()
    if not session.record.first_read:
        agreement = measure_study(evidence, evidence.version(1))
        verdicts = agreement_verdicts(agreement)
        record_results_seen(session, evidence, verdicts, compared=agreement.compared)
    if not session.record.first_read:
        done = collection_progress(evidence.protocol, evidence.version(1), session.record.sample)
        raise InputError(
            f"No rewrite is registered before the first read, and {done.have:,} of the "
            f"{done.need:,} scores that it needs are stored. Ingest the rest, or end collection "
            f"with `secondpass close {session.folder.root}`."
        )
    record_due_look(session, evidence)
    return replace(evidence, record=session.record)


def _registered(record: Record, given: Anchors, *, again: bool) -> Round | None:
    """The round that these anchors made already, so that a retry does not make another."""
    for each in reversed(record.rounds):
        same = not wording.changed(given, record.rubric_at(each.version))
        if again:
            return each if same and each.open and set(given) <= set(each.categories) else None
        if same and not set(given).isdisjoint(each.categories):
            return each
    return None


def _drawn_as_asked(each: Round, *, third_pass: bool, size: int | None) -> bool:
    return size in (None, each.entry.data["size"]) and (
        each.route == "third_pass" or not third_pass
    )


def _refuse_while_scoring(evidence: StudyData) -> None:
    """Evidence that has been scored is never set aside unseen: a poor round could be buried."""
    for each in evidence.record.rounds:
        if each.open and len(human_ratings_of(evidence, each.version, each.test_items)):
            done = round_progress(evidence, each)
            raise InputError(
                f"Version {each.version} is being tested: {done.have:,} of "
                f"{counted(done.need, 'score')} on its evidence are in. Finish it, or end it with "
                '`secondpass validate --close --reason "..."`, which spends its items.'
            )


def _new_wording(record: Record, given: Anchors, source: str, *, again: bool) -> Anchors:
    """The categories to test, in the rubric's order. One whose round had no look is still due."""
    rubric = record.rubric_at(len(record.rounds) + 1)
    tested = set(given if again else wording.changed(given, rubric))
    if not tested:
        raise InputError(
            f"{source} changes no anchor. Reword one, or give --again to test the same wording."
        )
    tested.update(*(each.categories for each in record.rounds[-1:] if not each.look))
    due = {name: given.get(name, {}) for name in rubric.categories if name in tested}
    return wording.applied(due, rubric)


def _hand_out(session: Session, evidence: StudyData, each: Round, *, known: bool) -> Rewritten:
    """Write what the scorers need. A run that was cut short is completed by running it again."""
    record, folder, protocol = session.record, session.folder, evidence.protocol
    orders = [order for order in record.orders if order.version == each.version]
    to_settle, worklist = wording.worklist(evidence, each), f"rewrites/v{each.version}-worklist.csv"
    # People write their remarks into it.
    if not (folder / worklist).exists():
        write(folder / worklist, to_csv(to_settle))
    inbox = f"inbox/v{each.version}"
    (folder / inbox).mkdir(parents=True, exist_ok=True)
    items = set(counted_items(evidence, each.test_items))
    replaced = [e.version for e in record.rounds if e.end == each.entry and not e.look]
    report_progress("Simulating what these items can decide")
    return Rewritten(
        study=protocol.name,
        digest=record.manifest.digest,
        version=each.version,
        already_registered=known,
        state=state_of(each),
        replaces=next(iter(replaced), None),
        hypothesis=each.hypothesis,
        route=each.route,
        categories=each.categories,
        also_scored=each.also_scored(protocol.rubric),
        changes=wording.changes(record, each),
        evidence=len(items),
        holdout=len(items & record.holdout),
        reserve=len(items.intersection(record.manifest.reserve)),
        fresh=len(items.difference(record.sample, record.manifest.reserve)),
        unused=len(untouched(record)),
        listed=len(orders[0].items),
        orders=write_orders(folder, orders),
        worklist=worklist,
        to_settle=len(to_settle),
        inbox=inbox,
        gap_days=protocol.gap_days if protocol.design.compares_passes else None,
        prospects=prospects(evidence, each) if each.open else (),
    )
