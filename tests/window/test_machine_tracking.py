"""A machine followed through a window."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from secondpass.ratings import ratings_frame
from secondpass.report.blocks import Text
from secondpass.report.page import Page
from secondpass.window.machine_tracking import track_machines
from secondpass.window.page_machines import machine_sections
from support.machines import long, people, protocol_for
from support.studies import answer, cli, csv_text, drop, make_study

A, B, GOOD = people(1000, 3)
BOT = np.r_[GOOD[:900], people(1000, 3, noise=2.0)[2][900:]]


def tracked(*, timezone="UTC", dated=True):
    """A hundred responses a day at 23:00 UTC. The machine's own rows carry a later date."""
    frame = long(a=A, b=B, bot=BOT)
    day = np.where(frame["rater"] == "bot", 30, frame["item"].str[1:].astype(int) // 100)
    if dated:
        frame["scored_at"] = pd.Timestamp("2025-03-01 23:00Z") + pd.to_timedelta(day, "D")
    protocol = protocol_for().model_copy(update={"timezone": timezone})
    [track] = track_machines(protocol, ratings_frame(frame), None)
    return track


def test_a_day_has_its_own_responses_kappa():
    first = tracked().days[0]
    kappas = [cohen_kappa_score(BOT[:100], human[:100], weights="quadratic") for human in (A, B)]
    assert (first.day, first.n) == (date(2025, 3, 1), 100)
    assert first.machine_kappa.value == pytest.approx(np.mean(kappas))
    assert first.bias == pytest.approx(np.mean(BOT[:100] - (A + B)[:100] / 2))


def test_days_are_those_of_the_studys_time_zone():
    assert tracked(timezone="Asia/Tokyo").days[0].day == date(2025, 3, 2)


def test_a_bad_day_shows_while_the_figure_to_date_still_looks_well():
    track = tracked()
    assert track.to_date.verdict == "meets"
    assert [day.slipped for day in track.days] == [False] * 9 + [True]
    page = Page("t", Text(""), machine_sections([track]))
    assert "fell clearly under people on essay on 1 day: 2025-03-10" in page.to_text()
    assert "<svg" in page.to_html()
    assert len(page.to_frame("machine_days")) == 10


def test_undated_scores_still_count_to_date():
    track = tracked(dated=False)
    assert (track.days, track.to_date.n) == ((), 1000)


def test_monitor_tracks_a_machine_and_counts_its_failures(tmp_path):
    rubric = {"scale": [1, 2, 3, 4, 5], "categories": ["essay"]}
    study = make_study(
        tmp_path, items=None, design="window", rubric=rubric, machines={"names": ["bot"]}
    )
    start = pd.Timestamp.now("UTC")
    scores = {"ann": A, "ben": B, "bot": ["ERR"] * 20 + list(GOOD[20:])}
    rows = [
        (f"e{k}", rater, column[k], (start + pd.Timedelta(seconds=1)).isoformat())
        for rater, column in scores.items()
        for k in range(200)
    ]
    drop(study, "day.csv", csv_text("item,rater,essay,scored_at", rows))
    answer("ingest", study)
    outcome = cli("monitor", study, "--strict", "--json")
    [track] = outcome.json["machines"]
    assert (outcome.code, track["to_date"]["problems"]) == (1, ["fails to score"])
    assert [(day["n"], day["failure_rate"]) for day in track["days"]] == [(180, 0.1)]
