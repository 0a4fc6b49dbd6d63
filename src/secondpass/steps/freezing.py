"""`freeze`: draw the sample and lock the protocol."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime

import pandas as pd

import secondpass.report.pages.frozen  # noqa: F401
from secondpass.analysis.mix import Frozen, concerns_about, mix_of
from secondpass.errors import InputError
from secondpass.files import file_name, write
from secondpass.protocol.manifest import Manifest, Order, build_manifest
from secondpass.report.csvs import to_csv
from secondpass.steps.folder import Folder, StudyPath
from secondpass.steps.ingesting import note_rosters
from secondpass.steps.planning import outlook
from secondpass.steps.session import locked, open_study


def freeze(study: StudyPath, *, dry_run: bool = False, accept_mix: bool = False) -> Frozen:
    """Lock the protocol, the sample, the split and the orders. Freezing again changes nothing.

    A sample that misses its mix is not locked without `accept_mix`; `dry_run` only shows it.
    """
    folder = Folder.at(study)
    with locked(folder):
        already = folder.frozen
        manifest = folder.record().manifest if already else _draft(folder)
        frozen = _describe(manifest, already=already)
        if not already:
            if dry_run:
                return replace(frozen, locked=False)
            if frozen.concerns and not accept_mix:
                raise InputError(
                    "Nothing was frozen, because the sample is not the one planned:\n"
                    + "".join(f"  {concern}\n" for concern in frozen.concerns)
                    + "Add items or change sample.mix. --dry-run shows the whole draw, and "
                    "--accept-mix freezes it as it is."
                )
            write(folder / "manifest.json", manifest.to_text())
    with open_study(study, "freeze") as session:
        note_rosters(session)
        (folder / "inbox").mkdir(exist_ok=True)
        return replace(frozen, orders=write_orders(folder, session.record.orders))


def _draft(folder: Folder) -> Manifest:
    protocol = folder.protocol()
    if (folder.private / "manifest.json").exists():
        raise InputError(
            f"{folder.root} was frozen before, and its manifest.json is missing. Restore it from "
            f"{folder.private / 'manifest.json'}, or start a new study in another folder."
        )
    pool = {} if protocol.design == "window" else folder.pool(protocol)
    return build_manifest(protocol, pool, frozen_at=datetime.now(UTC))


def _describe(manifest: Manifest, *, already: bool) -> Frozen:
    mix = mix_of(manifest)
    return Frozen(
        study=manifest.protocol.name,
        design=manifest.protocol.design,
        digest=manifest.digest,
        frozen_at=manifest.frozen_at,
        already_frozen=already,
        locked=True,
        items=len(manifest.splits),
        holdout=list(manifest.splits.values()).count("holdout"),
        reserve=len(manifest.reserve),
        mix=mix,
        concerns=tuple(concerns_about(manifest, mix)),
        outlook=outlook(manifest),
        orders=(),
    )


def write_orders(folder: Folder, orders: Iterable[Order]) -> tuple[str, ...]:
    """The lists to score from, which show no split. One that is there already is left alone."""
    names = []
    for order in orders:
        names.append(f"orders/{file_name(order.name)}.csv")
        # People type their scores into these lists.
        if not (folder / names[-1]).exists():
            listing = {"position": range(1, len(order.items) + 1), "item": order.items}
            # Typed-in scores must stay this rater's, whatever the file is then called.
            owner = {"rater": order.rater} if order.rater else {}
            write(folder / names[-1], to_csv(pd.DataFrame({**listing, **owner})))
    return tuple(names)
