"""Which rater is out of line, and with whom."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any

from secondpass.agreement import page_wording as words
from secondpass.agreement.comparison import FEW
from secondpass.agreement.raters import FEWEST_TO_STAND_OUT
from secondpass.agreement.results import Agreement, RaterPair, RaterResult
from secondpass.errors import and_list, counted
from secondpass.report.blocks import Bullets, Column, Heat, HeatMap, Marked, Section, Table, Text

_NAMED = 8
_MAPPED = 120
_PRINTED = 20
_KAPPA = Column("weighted_kappa", "Weighted kappa", "estimate")
_COUNTS = (Column("n", "Items", "count"), Column("exact", "Exact", "share"))
STAR = "*"


def coefficient_heat(value: float | None, target: float, hint: str, mark: str = "") -> Heat:
    """Red deepens with the shortfall from the target, and green with the margin over it."""
    if value is None:
        return Heat("N/A", tone="muted", hint=hint)
    text = f"{value:z.2f}{mark}"
    if value < target:
        return Heat(text, min(1, (target - value) / 0.5), "bad", hint)
    return Heat(text, min(0.6, value - target), "good", hint)


def rater_sections(result: Agreement) -> list[Section]:
    labels = words.labels_of(result)

    def rows(entries: Sequence[Any]) -> list[dict[str, Any]]:
        named = {key: Marked(key, text=label) for key, label in labels.items()}
        return [vars(each) | {"category": named.get(each.category, "pooled")} for each in entries]

    heads = [Column("rater", "Rater"), Column("category", "Category")]
    columns = [*heads, *_COUNTS, _KAPPA, Column("leniency", "Leniency", "estimate")]
    each_rater = [
        row | {"stands_out": Marked(", ".join(row["stands_out"]), "bad")}
        for row in rows(result.raters)
    ]
    pairs = [Column("first", "Rater"), Column("second", "With"), heads[1], *_COUNTS, _KAPPA]
    figures = [
        Table("raters", [*columns, Column("stands_out", "Stands out")], each_rater, page_rows=600),
        Table(
            "rater_pairs",
            pairs,
            rows(result.rater_pairs),
            title="Each pair of raters",
            terminal_rows=0,
        ),
    ]
    stability = Table("stability", [*heads, *_COUNTS, _KAPPA], rows(result.stability))
    sections = []
    if result.raters:
        sections = [
            Section("Raters", [Bullets(list(_findings(result))), *_maps(result)], terminal=True),
            Section("Rater by rater", list(_pair_maps(result))),
            Section(
                "Each rater's figures", figures, terminal=len(each_rater) <= _PRINTED, folded=True
            ),
        ]
    if result.stability:
        sections.append(Section("Each rater against themselves", [stability], terminal=True))
    return sections


def _findings(result: Agreement) -> Iterator[Text]:
    labels, raters = words.labels_of(result), words.standing_out(result)
    if all(each.n < FEWEST_TO_STAND_OUT for each in result.raters):
        yield Text(f"It takes {FEWEST_TO_STAND_OUT} items to tell whether a rater is out of line.")
    elif not raters:
        yield Text("No rater stands apart from the rest by a margin that is both large and sure.")
    for rater in raters[:_NAMED]:
        own = [each for each in result.raters if each.rater == rater]
        parts = []
        for trait in ("severe", "lenient", "agrees less"):
            where = [
                f"{labels[each.category]} ({_size(each, trait)})"
                for each in own
                if trait in each.stands_out
            ]
            verb = "agrees less than others do" if trait == "agrees less" else f"is {trait}"
            parts += [f"{verb} in {and_list(where, 5)}"] if where else []
        yield Text(f"{rater} {'; '.join(parts)}.", "warn")
    if rest := raters[_NAMED:]:
        yield Text(f"Also out of line: {and_list(rest, 20)}.", "warn")


def _size(each: RaterResult, trait: str) -> str:
    if trait == "agrees less":
        return f"kappa {each.weighted_kappa.value:z.2f}"
    return f"{each.leniency.value:+.2f}"


def _order(result: Agreement) -> list[str]:
    """From severe to lenient. Of very many, those who stand out and those who agree least."""
    leans: dict[str, list[float]] = {}
    kappas: dict[str, float] = {}
    for each in result.raters:
        leans.setdefault(each.rater, []).append(each.leniency.value or 0)
        value = (
            1 if each.n < FEW or each.weighted_kappa.value is None else each.weighted_kappa.value
        )
        kappas[each.rater] = min(kappas.get(each.rater, 1), value)
    chosen = dict.fromkeys([*words.standing_out(result), *sorted(kappas, key=kappas.__getitem__)])
    return sorted(list(chosen)[:_MAPPED], key=lambda rater: (fmean(leans[rater]), rater))


def _maps(result: Agreement) -> Iterator[HeatMap]:
    raters, cells = _order(result), {(each.rater, each.category): each for each in result.raters}
    categories = [each for each in result.categories if each.n][:40]
    targets = {each.category: each.target for each in categories}
    widest = max(
        0.5, *(abs(each.leniency.value or 0) for each in result.raters if each.n >= FEW), 0
    )

    def lean(each: RaterResult) -> Heat:
        value, hint = each.leniency.value, f"{each.leniency} on {counted(each.n, 'item')}"
        if value is None:
            return Heat("N/A", tone="muted", hint=hint)
        marked = bool({"lenient", "severe"} & set(each.stands_out))
        shade = abs(value) / widest * (each.n >= FEW)
        shade = max(shade, 0.75) if marked else min(shade * 0.7, 0.5)
        return Heat(f"{value:+z.2f}{STAR * marked}", shade, "warn" if value > 0 else "plain", hint)

    def kappa(each: RaterResult) -> Heat:
        hint = f"{each.weighted_kappa} on {counted(each.n, 'item')}"
        mark = STAR * ("agrees less" in each.stands_out)
        if each.n < FEW:
            return Heat("·", tone="muted", hint=hint)
        return coefficient_heat(each.weighted_kappa.value, targets[each.category], hint, mark)

    def drawn(title: str, heat: Callable[[RaterResult], Heat], note: str) -> HeatMap:
        found = [[cells.get((rater, c.category)) for c in categories] for rater in raters]
        grid = [[heat(each) if each else Heat("") for each in line] for line in found]
        some = f" Shown: the {len(raters)} most out of line." * (len(raters) < len(result.people))
        note += f" {STAR} Stands out, allowing for the number of cells.{some}"
        return HeatMap(title, raters, [each.label for each in categories], grid, note=note)

    if any(each.leniency.value is not None for each in result.raters):
        yield drawn("Leniency", lean, "The rater's score less their partners' on the same items.")
    yield drawn("Agreement with partners", kappa, "Weighted kappa. Red is under the target.")


def _pair_maps(result: Agreement) -> Iterator[HeatMap]:
    by_category: dict[str | None, list[RaterPair]] = {}
    for pair in result.rater_pairs:
        by_category.setdefault(pair.category, []).append(pair)
    titles = {each.category: (each.label, each.target) for each in result.categories}
    raters = _order(result) if len(result.people) > 12 else list(result.people)
    for category in [*titles, None]:
        pairs = [pair for pair in by_category.get(category, []) if pair.n >= FEW]
        if not pairs:
            continue
        title, target = titles[category] if category else ("Pooled", result.pooled.target)
        heats, blank = {(p.first, p.second): _pair_heat(p, target, raters) for p in pairs}, Heat("")
        grid = [[heats.get((a, b)) or heats.get((b, a), blank) for b in raters] for a in raters]
        note = f"In hundredths; from severe to lenient. Blank: under {FEW} items in common."
        note *= len(raters) > 24
        yield HeatMap(f"{title}: weighted kappa", raters, raters, grid, note=note)


def _pair_heat(pair: RaterPair, target: float, raters: Sequence[str]) -> Heat:
    value = pair.weighted_kappa.value
    hint = f"{pair.first}, {pair.second}: {pair.weighted_kappa} on {pair.n:,}"
    heat = coefficient_heat(value, target, hint)
    if len(raters) <= 24:
        return heat
    return Heat("–" if value is None else f"{value * 100:z.0f}", heat.shade, heat.tone, hint)
