"""`plan`: what a study of this size can and cannot decide."""

from collections.abc import Sequence
from datetime import UTC, datetime

from secondpass.activity import report_progress
from secondpass.errors import InputError
from secondpass.planning.power import make_plan
from secondpass.planning.results import Plan, Sizes, WindowPlan
from secondpass.planning.summary import summary
from secondpass.protocol.manifest import EVIDENCE_SIZE, Manifest, build_manifest
from secondpass.protocol.model import Protocol
from secondpass.stats.simulate import Shape
from secondpass.study.folder import Folder, StudyPath, read_file
from secondpass.study.record import Record
from secondpass.study.unrecorded_edits import refuse_edits
from secondpass.window.operating_characteristic import stop_curve


def plan(
    study: StudyPath,
    *,
    category: str | None = None,
    certainty: float = 0.9,
    margin: float = 0.1,
    shape: Shape = "bell",
    sizes: Sequence[int] = (),
) -> Plan | WindowPlan:
    """Simulate the study, before or after freezing. It reads no score and changes nothing.

    A sound category is `margin` above the target and a weak one as far below it. The plan says how
    many items tell them apart with the chance `certainty`, and compares the other `sizes` given.
    `shape` is how the scores spread over the scale. A window gets its stop rule's curve.
    """
    folder = Folder.at(study)
    protocol = folder.protocol()
    record = folder.record() if folder.frozen else None
    if record:
        refuse_edits(folder, record, protocol)
    report_progress("Simulating")
    if protocol.design.monitored:
        return WindowPlan(study=protocol.name, frozen=bool(record), stop_curve=stop_curve(protocol))
    manifest, notes = (record.manifest, []) if record else _draft(folder, protocol)
    return make_plan(
        protocol,
        _sizes(record or Record(manifest)),
        frozen=bool(record),
        category=category,
        certainty=certainty,
        margin=margin,
        shape=shape,
        other_sizes=list(sizes),
        assumptions=notes,
    )


def plan_summary(manifest: Manifest) -> str:
    """The plan in one line, for `freeze` to print."""
    if manifest.protocol.design.monitored:
        return stop_curve(manifest.protocol).summary
    return summary(manifest.protocol, _sizes(Record(manifest)))


def _sizes(record: Record) -> Sizes:
    reserve = set(record.manifest.reserve) - record.dropped
    return Sizes(items=len(record.sample), holdout=len(record.holdout), reserve=len(reserve))


def _listed(folder: Folder, protocol: Protocol) -> Sequence[str]:
    """`init` writes an items.csv that has a header alone."""
    path = folder.roster("items")
    if not path or (path.suffix == ".csv" and len(read_file(path).strip().splitlines()) < 2):
        return []
    return folder.pool(protocol)["item"]


def _draft(folder: Folder, protocol: Protocol) -> tuple[Manifest, list[str]]:
    """The manifest that freezing would write. A size can be planned before its items are found."""
    size, notes = protocol.sample.size, []
    found = _listed(folder, protocol)
    if not (found or size):
        raise InputError(
            "There is no size to plan for. List the items in items.csv, or set sample.size in "
            "study.yaml."
        )
    if size and len(found) < size:
        notes = [f"items.csv does not have {size:,} items yet; it is taken to have enough."]
        reserve = protocol.sample.reserve or EVIDENCE_SIZE
        found = [str(number) for number in range(size + reserve)]
    # The mix and the other columns decide which items are drawn, never how many.
    counts_only = Protocol.model_validate(
        protocol.model_dump(include={"name", "seed", "design", "rubric"})
        | {"sample": protocol.sample.model_dump(exclude={"mix"})}
    )
    return build_manifest(counts_only, {"item": found}, frozen_at=datetime.now(UTC)), notes
