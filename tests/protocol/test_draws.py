import hashlib
import random
from collections import Counter
from datetime import UTC, datetime
from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from secondpass.protocol.draws import draw, planned_quotas
from secondpass.protocol.manifest import build_manifest
from secondpass.protocol.study_yaml import Protocol

NOW = datetime(2025, 1, 1, tzinfo=UTC)


def freeze(pool, seed=1, **sample):
    rubric = {"scale": [1, 2], "categories": {"a": {}}}
    settings = {"name": "x", "seed": seed, "design": "retest", "rubric": rubric, "sample": sample}
    return build_manifest(Protocol.model_validate(settings), pool, frozen_at=NOW)


def crossed_pool(copies=3):
    rows = list(product("abcd", ["low", "high"], "xyz", range(copies)))
    return {
        "item": ["-".join(map(str, row)) for row in rows],
        **{
            name: [row[i] for row in rows] for i, name in enumerate(["maker", "quality", "subject"])
        },
    }


def test_a_plain_draw_and_its_order_can_be_redone_with_sha256_alone():
    items = [f"c{n}" for n in range(40)]

    def rank(purpose, names):
        return sorted(names, key=lambda n: hashlib.sha256(f"5:{purpose}:{n}".encode()).hexdigest())

    manifest = freeze({"item": items}, seed=5, size=10)
    assert sorted(manifest.splits) == sorted(rank("sample", items)[:10])
    assert manifest.document["orders"]["pass-2"] == rank("order:pass-2", manifest.splits)


@given(st.integers(0, 10**6), st.integers(4, 48))
def test_a_crossed_pool_meets_every_quota(seed, size):
    pool = crossed_pool()
    quotas = planned_quotas(pool, {"maker": {}, "quality": {}, "subject": {}}, size, seed=seed)
    drawn = draw(pool, size, quotas, seed=seed, purpose="sample")
    assert len(set(drawn)) == size
    for place, (column, levels) in enumerate([("maker", 4), ("quality", 2), ("subject", 3)]):
        counts = Counter(item.split("-")[place] for item in drawn)
        assert counts == +Counter(quotas[column])
        assert max(counts.values()) == -(-size // levels)


def test_written_shares_become_counts():
    manifest = freeze(crossed_pool(), size=20, mix={"quality": {"low": 0.25, "high": 0.75}})
    assert Counter(item.split("-")[1] for item in manifest.splits) == {"low": 5, "high": 15}


@given(st.integers(0, 10**6))
def test_row_order_changes_nothing(seed):
    pool, rows = crossed_pool(), list(range(72))
    random.Random(seed).shuffle(rows)
    shuffled = {column: [cells[row] for row in rows] for column, cells in pool.items()}
    sample = {"size": 28, "mix": ["maker", "quality"], "holdout": 0.35}
    assert freeze(pool, seed, **sample).digest == freeze(shuffled, seed, **sample).digest


def test_the_holdout_is_balanced_and_makes_thirty_with_the_reserve():
    manifest = freeze(crossed_pool(), size=28, mix=["maker", "quality"], holdout=0.35)
    holdout = [item for item, split in manifest.splits.items() if split == "holdout"]
    assert Counter(item.split("-")[1] for item in holdout) == {"low": 5, "high": 5}
    assert len(manifest.reserve) == 20
    assert not set(manifest.reserve) & set(manifest.splits)


def test_the_reserve_is_what_the_pool_has_left():
    assert len(freeze(crossed_pool(1), size=20, holdout=0.35).reserve) == 4
