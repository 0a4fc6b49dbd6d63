"""Markdown is checked by what a renderer makes of it."""

from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from secondpass.report.blocks import Bullets, Code, Column, Facts, Section, Table, Text
from secondpass.report.markdown import escaped, to_markdown
from secondpass.report.page import Page

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
TRICKY = [
    "A|B",
    "<none>",
    "[a](b)",
    "![a](b)",
    "*a* _b_ `c` ~~d~~",
    "# a",
    "1. a",
    "a\\|b",
    "&lt;",
]


def read(text):
    return " ".join(text.replace("\N{WORD JOINER}", "").split())


@given(st.text("ab1 \n\t!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~κ", min_size=1).filter(str.strip))
def test_any_text_renders_as_one_paragraph_of_that_text(text):
    html = RENDERER.render(escaped(text)).strip()
    inside = html.removeprefix("<p>").removesuffix("</p>")
    assert "<" not in inside
    assert read(unescape(inside)) == read(text)


@pytest.mark.parametrize("text", TRICKY)
def test_users_text_stays_text_in_every_block(text):
    table = Table("t", [Column("a", text), Column("n", "N", "count")], [{"a": text, "n": 1200}])
    blocks = [Text(text), Bullets([Text(text)]), Facts([("Name", text)]), table]
    page = Page(text, Text(text), [Section(text, blocks, terminal=True)], [Text(text)])
    inline = [token for token in RENDERER.parse(to_markdown(page)) if token.type == "inline"]
    kinds = {child.type for token in inline for child in token.children}
    lines = ["".join(child.content for child in token.children) for token in inline]
    assert kinds == {"text", "strong_open", "strong_close"}
    assert lines == [*[text] * 6, f"Name: {text}", text, "N", text, "1,200"]


@pytest.mark.parametrize("address", ["https://example.com", "www.example.com", "a@example.com"])
def test_an_address_is_broken_so_that_it_cannot_become_a_link(address):
    shown = RENDERER.renderInline(escaped(address))
    assert address not in shown
    assert read(shown) == address


def test_code_cannot_close_its_own_fence():
    page = Page("T", Text("A"), [Section("", [Code("```\n# a")], terminal=True)])
    fences = [token.content for token in RENDERER.parse(to_markdown(page)) if token.type == "fence"]
    assert fences == ["```\n# a\n"]


def test_sections_that_a_terminal_leaves_out_are_left_out():
    assert "Long" not in to_markdown(Page("T", Text("A"), [Section("Long", [Text("Long")])]))
