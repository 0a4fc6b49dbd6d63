"""Which responses a machine is judged on."""

import numpy as np
import pytest

from secondpass.errors import InputError
from support.machines import judged, people

N = 1000
A, B, BOT = people(N, 3)
POSITION = np.arange(N)


@pytest.mark.parametrize(
    "words", [("yes", "no"), ("TRUE", "false"), ("Test", "train"), (1, 0), ("x", "")]
)
def test_only_held_out_responses_count(words):
    test = POSITION >= 700
    bot = np.where(test, people(N, 3, noise=1.0)[2], A)
    result = judged(a=A, b=B, bot=bot, columns={"t": np.where(test, *words)}, held_out="t")
    assert (result.n, result.verdict, result.held_out) == (300, "fails", True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"held_out": "kind"}, 'held-out column "kind" holds maybe'),
        ({"group": "kinds"}, 'no column "kinds". Did you mean "kind"'),
        ({"group": "item"}, "1,000 values, and the limit is 200"),
    ],
)
def test_a_column_that_cannot_serve_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        judged(a=A, b=B, bot=BOT, columns={"kind": "maybe"}, **options)
