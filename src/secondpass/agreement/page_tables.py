"""The tables of agreement figures."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from secondpass.agreement import page_wording as words
from secondpass.agreement.results import Agreement, AgreementFigures, CategoryResult
from secondpass.report.blocks import Column, Marked, Table

_QUARANTINES = {
    "excluded": "is excluded from the headline by the protocol",
    "prefilled": "was prefilled, and someone who accepts a default twice agrees by construction",
}


def _row(figures: AgreementFigures, **more: Any) -> dict[str, Any]:
    reading, estimate = words.reading(figures), figures.estimate
    text = " ".join([words.rounded(figures.targets[0]), *str(estimate).split(" ", 1)[1:]])
    return vars(figures) | more | {
        figures.headline: Marked(estimate, "bad" if figures.targets[0].flagged else "plain", text),
        "reading": Marked(reading.text, reading.tone),
        "target": Marked(figures.target, text=f"{figures.target:g}"),
    }  # fmt: skip


def _columns(result: Agreement, *heads: Column) -> list[Column]:
    """The columns of `AgreementFigures`. Those that this rubric leaves empty stay in the files."""
    headline = result.pooled.headline

    def plain(key: str, label: str, kind: Any, reach: Any) -> Column:
        used = any(getattr(each, key) is not None for each in result.categories)
        return Column(key, label, kind, reach if used else "file")

    alike = len({each.target for each in (*result.categories, result.pooled)}) == 1
    others = [key for key in ("weighted_kappa", "alpha", "kappa", "icc") if key != headline]
    return [
        *heads,
        Column(headline, words.headline_name(result).capitalize(), "estimate"),
        Column("target", "Target", "number", "file" if alike else "page"),
        Column("reading", "Reading"),
        Column("n", "Items", "count"),
        plain("exact", "Exact", "share", "terminal"),
        plain("adjacent", "Adjacent", "share", "terminal"),
        plain("mean_abs_diff", "Mean gap", "number", "page"),
        *(Column(key, key, "estimate", "file") for key in others),
        Column("band", "Band", reach="page"),
        Column("flagged", "Flagged", reach="file"),
        Column("certain", "Certain", reach="file"),
    ]


def _named(each: CategoryResult) -> Marked:
    return Marked(each.category, text=each.label)


def category_tables(result: Agreement) -> list[Table]:
    """As a file, the first has every category. Pages show those in quarantine apart."""
    columns = _columns(result, Column("category", "Category"))
    columns += [Column(key, key, reach="file") for key in ("quarantined", "headline")]
    rows = [_row(each, category=_named(each)) for each in result.categories]
    apart = [row for row in rows if row["quarantined"]]
    pooled = [_row(result.pooled, category="Pooled")]
    if whole := result.pooled_with_quarantined:
        pooled.append(_row(whole, category=Marked("Pooled with quarantined", text="All, pooled")))
        pooled[1]["reading"] = Marked("for comparison", "muted")
    reasons = " ".join(
        f"{each.label} {_QUARANTINES[each.quarantine]}."
        for each in result.categories
        if each.quarantine
    )
    shown = 200 if any(each.n for each in result.categories) else 0
    main = Table(
        "agreement",
        columns,
        [row for row in rows if not row["quarantined"]],
        page_rows=shown,
        terminal_rows=shown,
        footer=pooled[:1] if len(result.pooled.categories) > 1 else (),
        unshown=apart,
    )
    quarantined = replace(
        main,
        name="quarantined",
        rows=apart,
        title="In quarantine: shown, and left out of the answer",
        note=reasons,
        footer=pooled[1:] if whole and len(whole.categories) > 1 else (),
        unshown=(),
    )
    return [main, quarantined, Table("pooled", columns[:-2], pooled, page_rows=0, terminal_rows=0)]


def coefficient_tables(result: Agreement) -> list[Table]:
    sided = result.pooled.headline == "weighted_kappa"
    rows = [vars(each) | {**each.icc_forms, "category": _named(each)} for each in result.categories]
    own = {"weighted_kappa": "Weighted kappa of a pair", "kappa": "Fleiss' kappa"}
    if sided:
        own = {"kappa": "Cohen's kappa", "linear_kappa": "Linear kappa", "alpha": "Alpha"}
    names = own | {"ac1": "Gwet's AC1", "ac2": "Gwet's AC2"}
    forms = sorted({form for each in result.categories for form in each.icc_forms})
    bias = [Column("bias", "Second less first", "estimate")] * sided
    category = Column("category", "Category")
    return [
        Table(
            "coefficients",
            [category, *(Column(key, label, "estimate") for key, label in names.items()), *bias],
            rows,
            note="The target applies to none of these.",
        ),
        Table(
            "icc",
            [category, *(Column(f, f"ICC({f[4]},{f[6]})", "estimate") for f in forms)],
            rows if forms else [],
            title="Intraclass correlations",
            note="Forms 2 and 3 need every rater to score every item. Forms with k are the "
            "reliability of the mean of an item's scores.",
        ),
    ]


def group_table(result: Agreement) -> Table:
    labels, several = words.labels_of(result), len({each.column for each in result.groups}) > 1
    heads = [
        Column("column", "By", reach="page" if several else "file"),
        Column("group", "Group"),
        Column("category", "Category", reach="terminal" if len(labels) > 1 else "file"),
    ]
    lesser = {"adjacent": "page", "reading": "page", "mean_abs_diff": "file", "band": "file"}
    columns = [
        replace(column, reach=lesser[column.key])  # type: ignore[arg-type]
        if column.key in lesser and column.reach != "file"
        else column
        for column in _columns(result, *heads)
    ]
    ranked = sorted(result.groups, key=lambda g: (g.estimate.value is None, g.estimate.value or 0))
    rows = [
        _row(each, category=Marked(each.category, text=labels[each.category])) for each in ranked
    ]
    return Table("groups", columns, rows, note="Lowest agreement first.", page_rows=400)


def decision_table(categories: Sequence[CategoryResult]) -> Table:
    columns = [
        Column("category", "Category"),
        Column("pass_mark", "Pass mark"),
        Column("agreement", "Same decision", "share"),
        Column("kappa", "Kappa", "estimate"),
        Column("near_line_n", "Near the line", "count"),
        Column("near_line", "Exact there", "share"),
    ]
    rows = []
    for each in categories:
        if each.decision and each.n:
            missed = {check.measure for check in each.targets if check.flagged}
            shares = {
                key: Marked(getattr(each.decision, key).value, "bad" if name in missed else "plain")
                for key, name in (("agreement", "decision"), ("near_line", "near_line"))
            }
            rows.append(vars(each.decision) | shares | {"category": _named(each)})
    note = "Near the line: items given the lowest passing score or the highest failing one."
    return Table("decisions", columns, rows, note=note)


def target_table(categories: Sequence[CategoryResult]) -> Table:
    columns = [
        Column("category", "Category"),
        Column("measure", "Measure"),
        Column("estimate", "Estimate", "estimate"),
        Column("target", "Target", "number"),
        Column("flagged", "Under target"),
        Column("certain", "Certain"),
    ]
    rows = [
        vars(check)
        | {
            "category": _named(each),
            "measure": Marked(check.measure, text=words.MEASURES[check.measure]),
            "target": Marked(check.target, text=f"{check.target:g}"),
            "flagged": Marked(check.flagged, "bad" if check.flagged else "plain"),
        }
        for each in categories
        for check in each.targets
    ]
    shown = 200 * (len(rows) > len(categories))
    return Table("targets", columns, rows, title="Every target", page_rows=shown)


def code_table(result: Agreement) -> Table:
    labels = words.labels_of(result)
    columns = [
        Column("category", "Category"),
        Column("code", "Code"),
        Column("ratings", "Times given", "count"),
        Column("items", "Items", "count"),
        Column("disputed", "Also given a score", "count"),
    ]
    rows = [
        vars(c) | {"category": Marked(c.category, text=labels[c.category])} for c in result.codes
    ]
    return Table("codes", columns, rows, note="A code is not a score, and enters no coefficient.")
