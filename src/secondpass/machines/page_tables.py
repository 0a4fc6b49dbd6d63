"""The tables of machine scorers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from secondpass.machines.results import GateOutcome, MachineResult, MachineVerdict
from secondpass.report.blocks import Column, Marked, Table, Tone

Results = Sequence[MachineResult]
VERDICT_TONES: Mapping[MachineVerdict | None, Tone] = {
    "meets": "good",
    "inconclusive": "warn",
    "fails": "bad",
    None: "muted",
}
OUTCOME_TONES: Mapping[GateOutcome, Tone] = {"clear": "plain", "unsure": "warn", "past": "bad"}
WHO = [Column("machine", "Machine"), Column("category", "Category")]
KAPPAS = [
    Column("n", "n", "count"),
    Column("machine_kappa", "Machine κw", "estimate"),
    Column("human_kappa", "Human κw", "estimate"),
    Column("difference", "Difference", "estimate"),
]


def verdict_word(verdict: MachineVerdict | None) -> str:
    return verdict or "no verdict"


def row_of(
    result: MachineResult, figures: object = None, group: str | None = None
) -> dict[str, Any]:
    """A row of `figures`, by default the result's own, each toned by how it met its gate."""
    row = vars(result) | vars(figures or result)
    row["category"] = Marked(result.category, text=result.label)
    word = verdict_word(result.verdict)
    row["verdict"] = Marked(result.verdict, VERDICT_TONES[result.verdict], word)
    row["problems"] = ", ".join(result.problems)
    # These decide nothing, so their intervals are left to the files.
    for key in ("machine_kappa", "human_kappa", "correlation"):
        row[key] = Marked(row[key], text=str(row[key]).split()[0])
    for check in result.checks:
        key = "difference" if check.gate == "kappa_drop" else check.gate
        if check.group == group and key in ("difference", "smd", "dsm"):
            row[key] = Marked(row[key], OUTCOME_TONES[check.outcome])
    return row


def summary(results: Results) -> Table:
    columns = [*WHO, *KAPPAS, Column("verdict", "Verdict"), Column("problems", "Why", reach="file")]
    note = (
        "Machine κw is its weighted kappa with people, and human κw theirs with each other on the "
        f"same n responses. A machine κw of {results[0].kappa_guide:.2f} is a guide, not a gate."
    )
    rows = [row_of(each) for each in results]
    if all(each.human_kappa.value is None for each in results):
        alone = [Column("alpha", "Interval alpha", "estimate"), Column("exact", "Exact", "share")]
        columns[4:6] = [*(replace(each, reach="file") for each in columns[4:6]), *alone]
        rows = [row | {"machine_kappa": row["machine_kappa"].value} for row in rows]
        note = "Machine κw is its weighted kappa with people, on n responses."
    for row, each in zip(rows, results, strict=True):
        if each.verdict == "fails":
            row["verdict"] = replace(row["verdict"], text=f"fails: {each.problems[0]}")
    return Table("machines", columns, rows, note=note, terminal_rows=40)


def metrics(results: Results) -> Table:
    columns = [
        *WHO,
        Column("n", "n", "count"),
        Column("rank_correlation", "Rank correlation", "estimate"),
    ]
    ranked = sorted(results, key=lambda each: -(each.rank_correlation.value or 0))
    return Table(
        "machine_metrics",
        columns,
        list(map(row_of, ranked)),
        title="Metrics with a scale of their own",
        note="Spearman's correlation with the mean of the human scores.",
    )


def groups(results: Results) -> Table:
    columns = [
        *WHO,
        Column("group", "Group"),
        *KAPPAS[:1],
        *(Column(each.key, each.label, each.kind, "page") for each in KAPPAS[1:3]),
        KAPPAS[3],
        Column("dsm", "DSM", "estimate"),
        Column("failure_rate", "No score", "share", "page"),
        Column("judged", "Judged", reach="file"),
    ]
    rows = [
        row_of(each, group, group.group)
        | {"failure_rate": group.failures.rate}
        | ({} if group.judged else {"n": Marked(group.n, "muted", f"only {group.n}")})
        for each in results
        for group in each.groups
    ]
    note = (
        "DSM is where the machine places a group among all responses, less where people do, in "
        "standard deviations. Under 0, the group loses by being scored by the machine."
    )
    return Table("machine_groups", columns, rows, note=note)


def direction(results: Results) -> Table:
    columns = [
        *WHO,
        Column("lower", "Lower", "share"),
        Column("exact", "Same", "share"),
        Column("higher", "Higher", "share"),
        Column("human_exact", "People same", "share"),
        Column("smd", "SMD", "estimate"),
        Column("prmse", "PRMSE", "estimate"),
        Column("correlation", "κw if rescaled", "estimate"),
        Column("bias", "Bias", "estimate", "file"),
        Column("spread", "Spread", "estimate", "file"),
        Column("alpha", "Interval alpha", "estimate", "file"),
        Column("rank_correlation", "Rank correlation", "estimate", "file"),
        Column("n_scored", "Responses", "count", "file"),
    ]
    note = (
        "Lower, same and higher set the machine against a person. SMD is its mean less theirs, in "
        "their standard deviations. PRMSE is the share of true differences that it explains; "
        "under 0, giving everyone the mean score would do better. κw if rescaled is what it would "
        "reach with people's mean and spread: near the human κw, calibration is the remedy."
    )
    return Table("machine_direction", columns, list(map(row_of, results)), note=note)


def levels(results: Results) -> Table:
    columns = [
        *WHO,
        Column("level", "Level"),
        Column("machine_share", "Machine", "share"),
        Column("human_share", "People", "share"),
    ]
    rows = [
        {"machine": each.machine, "category": each.category, "level": use.level}
        | {"machine_share": use.machine, "human_share": use.human}
        for each in results
        for use in each.levels
    ]
    return Table("machine_levels", columns, rows, page_rows=0)


def running(results: Results) -> Table:
    columns = [
        *WHO,
        Column("due", "Due", "count"),
        Column("failed", "Failed", "count"),
        Column("declined", "Gave a code", "count"),
        Column("off_scale", "Off the scale", "count"),
        Column("missing", "No row", "count"),
        Column("failure_rate", "Rate", "share"),
        Column("repeat_exact", "Same on a rerun", "share"),
        Column("repeat_coefficient", "Rerun κw", "estimate"),
        Column("all_rows", "All rows", "count", "file"),
        Column("all_failed", "All failed", "count", "file"),
    ]
    rows = []
    for each in results:
        row = row_of(each, each.failures)
        if each.failure_rate is not None:
            read = (check.outcome for check in each.checks if check.gate == "failure_rate")
            tone = OUTCOME_TONES[next(read, "clear")]
            row["failure_rate"] = Marked(each.failure_rate, tone, f"{each.failure_rate:.1%}")
        if rerun := each.stability:
            row |= {"repeat_exact": rerun.exact, "repeat_coefficient": rerun.coefficient}
        rows.append(row)
    note = (
        "Due counts the responses of the human sample. A rerun is a later pass of the machine, "
        "set against its first; for a metric the coefficient is a rank correlation."
    )
    return Table("machine_runs", columns, rows, note=note)


def reasons(results: Results) -> Table:
    columns = [*WHO, Column("verdict", "Verdict"), Column("reason", "Reason")]
    rows = [row_of(each) | {"reason": " ".join([each.reason, *each.notes])} for each in results]
    return Table("machine_reasons", columns, rows)


def gates(results: Results) -> Table:
    columns = [
        *WHO,
        Column("gate", "Gate"),
        Column("group", "Group"),
        Column("estimate", "Found", "estimate"),
        Column("limit", "Limit", "number"),
        Column("outcome", "Outcome"),
    ]
    rows = [
        row_of(each, check) | {"outcome": Marked(check.outcome, OUTCOME_TONES[check.outcome])}
        for each in results
        for check in each.checks
    ]
    note = "A gate is past when the whole interval is beyond its limit."
    return Table("machine_gates", columns, rows, note=note)
