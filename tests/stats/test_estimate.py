import math

import pytest

from secondpass.stats.estimate import t_quantile


@pytest.mark.parametrize(
    ("tail", "degrees", "tabled"),
    [
        (0.025, 1, 12.706),
        (0.025, 2, 4.303),
        (0.025, 11, 2.201),
        (0.025, 30, 2.042),
        (0.001, 5, 5.893),
    ],
)
def test_students_t_is_as_in_the_printed_tables(tail, degrees, tabled):
    assert t_quantile(tail, degrees) == pytest.approx(tabled, abs=5e-4)


@pytest.mark.parametrize("degrees", [0, -1])
def test_students_t_needs_a_degree_of_freedom(degrees):
    assert math.isnan(t_quantile(0.025, degrees))
