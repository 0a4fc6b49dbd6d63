import copy
import pickle
from typing import get_args

from secondpass.protocol.designs import DESIGNS, DesignName


def test_every_name_has_a_design_that_survives_copying():
    assert tuple(DESIGNS) == get_args(DesignName)
    for design in DESIGNS.values():
        assert copy.deepcopy(design) is design
        assert pickle.loads(pickle.dumps(design)) is design
