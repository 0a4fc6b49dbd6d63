"""The report, in a terminal and in a browser."""

import io
import shutil
import warnings
from xml.dom.minidom import parseString

import numpy as np
import pandas as pd
import pytest
from rich.console import Console

import secondpass
from secondpass.report.charts import IntervalRow, interval_plot
from secondpass.report.terminal import renderable
from secondpass.stats.estimate import Estimate

HOSTILE = "<img src=x> $a_b$ [red]日本語"


@pytest.fixture(scope="module")
def result():
    """A simulated panel of 30, in which one rater is lenient and one category is noise."""
    rng = np.random.default_rng(3)
    index = pd.MultiIndex.from_product([range(60), range(30), [HOSTILE, "Temporal Stability"]])
    frame = index.to_frame(index=False, name=["item", "rater", "category"])
    true = rng.normal(3, 1.2, 60)[frame["item"]] + (frame["rater"] == 7)
    noise = rng.normal(size=len(frame)) * np.where(frame["category"] == HOSTILE, 2, 0.3)
    return secondpass.agree(frame.assign(score=(true + noise).round().clip(1, 5)), name=HOSTILE)


def test_the_answer_names_the_category_and_the_rater(result):
    page = result.page()
    assert page.answer.text.startswith(f"{HOSTILE} falls short: alpha is 0.")
    assert "One rater is out of line with the rest: 7." in page.answer.text
    assert (next(iter(page.tables)), list(page.figures)) == ("agreement", ["agreement"])
    assert page.sections[-1].title == "Limits"


def test_the_terminal_is_tidy_at_80_columns(result):
    out, page = io.StringIO(), result.page()
    Console(file=out, width=80).print(renderable(page.title, page.answer, page.sections, ()))
    assert "…" not in out.getvalue()
    assert "[red]" in out.getvalue()
    (line,) = (line for line in out.getvalue().splitlines() if line.startswith("Temporal"))
    assert "meets target" in line


def test_a_near_miss_is_not_rounded_onto_its_target():
    first, second = [1] * 250 + [2] * 250, [1] * 200 + [2] * 249 + [1] * 51
    frame = pd.DataFrame({"item": [*range(500)] * 2, "rater": ["a"] * 500 + ["b"] * 500})
    assert "is 0.596 against a target of 0.6" in str(
        secondpass.agree(frame.assign(score=first + second))
    )


def test_charts_are_repeatable_and_keep_text_as_text():
    rows = [IntervalRow("$a_b$ <b> 日本語", [Estimate(0.5, 0.2, 0.7), Estimate(None)], 0.6)]
    with warnings.catch_warnings(action="error"):
        first, second = (interval_plot(rows, axis="k", series=["_old", "new"]) for _ in range(2))
    assert first == second
    texts = [node.firstChild.data for node in parseString(first).getElementsByTagName("text")]
    assert {"$a_b$ <b> 日本語", "_old", "N/A"} <= set(texts)


def test_the_page_fits_a_phone_and_asks_for_nothing(result, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    path = tmp_path / "report.html"
    path.write_text(result.to_html(), encoding="utf-8")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.set_viewport_size({"width": 360, "height": 740})
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.inner_text("h1") == HOSTILE
        assert page.locator("img, script").count() == 0
        assert asked == [path.as_uri()]
