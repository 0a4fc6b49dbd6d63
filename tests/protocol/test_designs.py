import copy
import pickle
from typing import get_args

import numpy as np
import pandas as pd

from secondpass.protocol.designs import DESIGNS, RATERS, RETEST, Coverage, DesignName


def test_every_name_has_a_design_that_survives_copying():
    assert tuple(DESIGNS) == get_args(DesignName)
    for design in DESIGNS.values():
        assert copy.deepcopy(design) is design
        assert pickle.loads(pickle.dumps(design)) is design


def test_a_retest_needs_one_rater_twice_and_a_raters_study_needs_two():
    # Ann scored cell 0 in both passes. Cell 1 has her first pass and Ben's second.
    raters = pd.Categorical(["ann", "ann", "ann", "ben"])
    ratings = pd.DataFrame({"rater": raters, "pass": [1, 2, 1, 2]})
    coverage = Coverage(ratings, cell=np.array([0, 0, 1, 1]), cells=3)

    def complete(design):
        return np.all(list(design.required_scores(coverage, (), (1, 2)).values()), axis=0).tolist()

    assert complete(RETEST) == [True, False, False]
    assert complete(RATERS) == [False, True, False]
