import io

from rich.console import Console

from secondpass.report.blocks import Column, Section, Table, Text
from secondpass.report.terminal import renderable

COLUMNS = [
    Column("category", "Category"),
    Column("kappa", "Weighted kappa", "estimate"),
    Column("pairs", "Pairs of scores", "count"),
    Column("exact", "Exact agreement", "share"),
    Column("advice", "What to do"),
]
ROW = {
    "category": "prompt_faithfulness_overall",
    "kappa": "0.42 [0.10, 0.70]",
    "pairs": 1_200_000,
    "exact": 0.5,
    "advice": "Rewrite the anchors of the middle levels, then test them again.",
}


def printed(width):
    out, section = io.StringIO(), Section("", [Table("t", COLUMNS, [ROW])], terminal=True)
    Console(file=out, width=width).print(renderable("Title", Text("Answer."), [section], ()))
    return out.getvalue()


def test_a_wide_table_wraps_without_breaking_a_word_or_a_number():
    text = printed(80)
    words = " ".join([*(column.label for column in COLUMNS), ROW["category"], ROW["advice"]])
    assert set(words.split()) <= set(text.split())
    assert all(number in text for number in ("0.42 [0.10, 0.70]", "1,200,000", "50%"))


def test_no_line_ends_in_spaces():
    assert not [line for line in printed(80).splitlines() if line.endswith(" ")]
