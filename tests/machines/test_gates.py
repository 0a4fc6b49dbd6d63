"""Which machines meet the gates, which do not, and what they are told."""

import json

import numpy as np
import pandas as pd
import pytest

from secondpass.machines.judge import judge_machines
from secondpass.machines.page import machine_sections
from secondpass.machines.page_wording import machine_answer
from secondpass.ratings import ratings_frame
from secondpass.report.page import Page
from secondpass.result import to_jsonable
from support.machines import judged, long, people, protocol_for, with_first

N = 1000
A, B, BOT = people(N, 3)
POSITION = np.arange(N)


def test_a_machine_as_good_as_a_person_meets():
    result = judged(a=A, b=B, bot=BOT, columns={"g": POSITION % 2}, group="g")
    assert (result.verdict, result.problems, result.falls_short) == ("meets", (), False)


@pytest.mark.parametrize(
    ("bot", "problem"),
    [
        (people(N, 3, noise=1.0)[2], "agrees less than people"),
        (BOT - 0.3, "too harsh"),
        (BOT + 0.3, "too lenient"),
        (np.full(N, 3.0), "agrees less than people"),
        (with_first(60, "failed", BOT), "fails to score"),
        (with_first(60, "off_task", BOT), "fails to score"),
        (["failed"] * N, "fails to score"),
    ],
)
def test_each_way_to_fail_is_named(bot, problem):
    result = judged(a=A, b=B, bot=bot)
    assert (result.verdict, result.problems) == ("fails", (problem,))


def test_a_good_estimate_on_few_responses_is_inconclusive():
    result = judged(a=A[:35], b=B[:35], bot=BOT[:35], gates={"smd": 1})
    assert result.difference.low < -0.1 < result.difference.value
    assert (result.verdict, result.problems) == ("inconclusive", ("needs more responses",))


def test_matching_people_who_disagree_proves_nothing():
    a, b, bot = people(3000, 3, noise=1.2)
    result = judged(a=a, b=b, bot=bot)
    assert (result.verdict, result.problems) == ("inconclusive", ("people under target",))


def test_the_protocols_gates_are_the_ones_read():
    assert judged(a=A, b=B, bot=BOT - 0.3, gates={"smd": 0.5}).verdict == "meets"


def test_a_group_that_is_marked_down_fails_a_machine_that_is_fine_overall():
    few = POSITION % 5 == 0
    columns = {"g": np.where(few, "few", "many")}
    bot = BOT - 0.4 * few + 0.08
    assert judged(a=A, b=B, bot=bot).verdict == "meets"
    result = judged(a=A, b=B, bot=bot, columns=columns, group="g")
    assert (result.verdict, result.problems[0]) == ("fails", "marks down the group few")


def test_failures_that_fall_on_one_group_fail_the_machine():
    columns = {"g": np.where(POSITION < 100, "few", "many")}
    result = judged(a=A, b=B, bot=with_first(15, "failed", BOT), columns=columns, group="g")
    assert result.failure_rate == 0.015
    assert (result.verdict, result.problems) == ("fails", ("fails to score in the group few",))


def test_a_small_group_is_named_and_heard_only_where_its_evidence_is_plain():
    options = {"columns": {"g": np.where(POSITION < 15, "rare", "")}, "group": "g"}
    result = judged(a=A, b=B, bot=BOT, **options)
    assert [(group.group, group.judged) for group in result.groups] == [
        ("(blank)", True),
        ("rare", False),
    ]
    assert result.verdict == "meets"
    assert result.reason.endswith("Groups too small to judge: rare.")
    assert judged(a=A, b=B, bot=with_first(15, 1.0, BOT), **options).verdict == "inconclusive"


def test_missing_rows_block_a_verdict_of_meets_however_many_others_were_scored():
    result = judged(a=A, b=B, bot=with_first(100, np.nan, BOT) + [3.0] * 8000)
    assert (result.failure_rate, result.failures.missing) == (0.1, 100)
    assert (result.verdict, result.problems) == ("inconclusive", ("rows missing",))


def test_failures_outside_the_human_sample_count_too():
    assert judged(a=A, b=B, bot=[*BOT, *["failed"] * 200]).verdict == "fails"


def test_a_category_that_the_machine_skipped_falls_short_unless_it_is_excused():
    ratings = ratings_frame(pd.concat([long(a=A, b=B, bot=BOT), long(a=A, b=B, category="voice")]))
    both = protocol_for(categories=["essay", "voice"])
    assert [result.verdict for result in judge_machines(both, ratings, None)] == ["meets", None]
    rules = both.machines.model_copy(update={"categories": ("essay",)})
    optional = protocol_for(categories={"essay": {}, "voice": {"optional": True}})
    for excused in (both.model_copy(update={"machines": rules}), optional):
        assert [result.verdict for result in judge_machines(excused, ratings, None)] == ["meets"]


@pytest.mark.parametrize(
    "case",
    [
        {"a": [3], "b": [3], "bot": [3]},
        {"a": [3] * 40, "b": [3] * 40, "bot": [3] * 40},
        {"a": [1, 2], "b": [1, 2], "bot": []},
        {"a": [np.nan] * 3, "bot": [1, 2, "failed"]},
        {"a": [1, 2, np.nan], "b": [1, 2], "bot": [np.nan, np.nan, 3]},
        {"a": [1, 2, 3], "b": [1, 2, 3], "bot": [1e300, 2, 3]},
        {"a": [1, 2], "b": [1, 2], "bot": [1, 2], "columns": {"t": "no"}, "held_out": "t"},
        {"a": A[:20], "b": B[:20], "bot": BOT[:20], "columns": {"g": POSITION[:20]}, "group": "g"},
        {"a": A[:20] + 0.1, "b": B[:20], "bot": BOT[:20], "scale": {"low": 0, "high": 6}},
    ],
)
@pytest.mark.filterwarnings("error")
def test_thin_data_never_meets_and_still_makes_a_page(case):
    result = judged(**case)
    assert result.falls_short
    json.dumps(to_jsonable(result), allow_nan=False)
    page = Page("t", machine_answer([result]), machine_sections([result]))
    assert "bot" in page.answer.text
    assert "None" not in page.to_text()
    assert "<table" in page.to_html()
    assert page.to_frame("machine_reasons")["reason"][0].startswith(result.reason)
