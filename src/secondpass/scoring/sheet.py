"""A blind scoring page. All that reaches the scorer's browser is put together here."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from secondpass.files import file_name, sha256
from secondpass.protocol.blind_ids import blind_id
from secondpass.protocol.manifest import Order
from secondpass.protocol.rubric import Rubric
from secondpass.report.html import render
from secondpass.scoring.exhibits import Exhibit
from secondpass.study.record import Record


def sheet_html(
    record: Record, order: Order, exhibits: Sequence[Sequence[Exhibit]], *, check_name: str
) -> str:
    """`exhibits` follow the order's items. `check_name` names the checksum in a share link."""
    protocol, rubric = record.protocol, record.rubric_at(order.version)
    retest = protocol.design.compares_passes
    asked = tuple(rubric.categories)
    if order.version > 1:
        each = record.rounds[order.version - 2]
        asked = each.categories + each.also_scored(rubric)
    whose: dict[str, Any] = {"pass_": order.pass_, "version": order.version}
    data = {
        "study": protocol.name,
        # Two studies may share a name, and a browser.
        "frozen": sha256(record.manifest.digest.encode())[:12],
        "list": order.name,
        "rater": order.rater,
        "asksName": order.rater is None and not retest,
        "pass": order.pass_,
        "version": order.version,
        "fileStem": f"{file_name(protocol.name)}-{file_name(order.name)}",
        "checkName": check_name,
        "items": [
            {
                "id": blind_id(item, seed=protocol.seed, rater=order.rater or "", **whose),
                "exhibits": [asdict(each) for each in shown],
            }
            for item, shown in zip(order.items, exhibits, strict=True)
        ],
    }
    whom = order.name if protocol.design.monitored else order.rater
    parts = [whom, f"Pass {order.pass_}" * retest]
    parts.append(f"Anchors version {order.version}" * (order.version > 1))
    return render(
        "secondpass.scoring",
        "sheet.html",
        data=data,
        subtitle=" · ".join(filter(None, parts)),
        categories=[_category(rubric, name) for name in rubric.categories if name in asked],
        codes=rubric.codes,
        wait_days=protocol.gap_days if retest and order.pass_ % 2 == 0 else 0,
    )


def _category(rubric: Rubric, name: str) -> dict[str, Any]:
    """No pass mark and no target: either could pull a score towards it."""
    scale, anchors = rubric.scale_of(name), rubric.anchors_of(name)
    return {
        "id": name,
        "label": rubric.label_of(name),
        "description": rubric.categories[name].description,
        "optional": rubric.categories[name].optional,
        "span": scale.labels if scale.continuous else None,
        "anchors": anchors,
        "levels": [
            {"score": label, "keys": label if scale.numeric else str(place)}
            for place, label in enumerate(scale.labels, start=1)
        ],
    }
