"""`freeze`: draw the sample and lock the protocol."""

from dataclasses import replace
from datetime import UTC, datetime

from secondpass.errors import InputError
from secondpass.files import write
from secondpass.pipeline.results import Frozen
from secondpass.pipeline.sample_mix import concerns_about, mix_of
from secondpass.planning.commands import plan_summary
from secondpass.protocol.manifest import Manifest, build_manifest
from secondpass.study.folder import Folder, StudyPath
from secondpass.study.orders import write_orders
from secondpass.study.session import locked, open_study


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
        session.log_tables()
        (folder / "inbox").mkdir(exist_ok=True)
        return replace(frozen, orders=write_orders(folder, session.record.orders))


def _draft(folder: Folder) -> Manifest:
    protocol = folder.protocol()
    if (folder.private / "manifest.json").exists():
        raise InputError(
            f"{folder.root} was frozen before, and its manifest.json is missing. Restore it from "
            f"{folder.private / 'manifest.json'}, or start a new study in another folder."
        )
    pool = folder.pool(protocol) if protocol.design.draws_sample else {}
    return build_manifest(protocol, pool, frozen_at=datetime.now(UTC))


def _describe(manifest: Manifest, *, already: bool) -> Frozen:
    mix = mix_of(manifest)
    return Frozen(
        study=manifest.protocol.name,
        design=manifest.protocol.design.name,
        digest=manifest.digest,
        frozen_at=manifest.frozen_at,
        already_frozen=already,
        locked=True,
        items=len(manifest.splits),
        holdout=list(manifest.splits.values()).count("holdout"),
        reserve=len(manifest.reserve),
        mix=mix,
        concerns=tuple(concerns_about(manifest, mix)),
        outlook=plan_summary(manifest),
        orders=(),
    )
