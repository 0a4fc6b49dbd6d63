"""Reading new anchors, and comparing them with the old."""

import pytest

from secondpass.rewrites.commands import rewrite
from support.rounds import logged, register, rewrite_error


def test_the_difference_marks_the_words(study):
    (change,) = rewrite(study, {"motion": {5: "Perfectly smooth."}}).changes
    assert change.difference == "[-Very-] {+Perfectly+} smooth."


def test_anchors_can_be_pasted_from_the_protocol_and_removed(study):
    round_ = register(study, "motion:\n  anchors:\n    1: null\n    2.0: Jerky, often.\n")
    assert round_["anchors"] == {"motion": {"2": "Jerky, often.", "5": "Very smooth."}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("moton:\n  1: x\n", '"moton" is not a category of the rubric. Did you mean "motion"?'),
        ("motion:\n  6: x\n", '"6" is not on the scale 1-5'),
        ("motion: {1: jerky, stiff}\n", "put quotes around text that holds a comma"),
        ("motion:\n  1: a\n  1.0: b\n", "level 1.0 is given twice"),
        ("motion: smooth\n", "line 1, motion: expected `key: value`"),
        ("motion: {label: M, anchors: {1: a}}", "changes anchors alone. Take out label"),
        ("", "has no anchors"),
        ("motion:\n  1: Broken.\n", "changes no anchor"),
    ],
)
def test_bad_anchors_are_refused_with_the_cause(study, text, message):
    assert message in rewrite_error(study, text)
    assert not logged(study, "rewrite")


def test_only_the_categories_that_change_are_tested(study):
    assert list(register(study, "motion: {1: Broken.}\nlight: {2: Dim.}\n")["anchors"]) == ["light"]
