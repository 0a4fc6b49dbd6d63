import shutil

import pytest

from support.rounds import first_read


@pytest.fixture(scope="session")
def _scored_study(tmp_path_factory):
    return first_read(tmp_path_factory.mktemp("rewrites") / "study")


@pytest.fixture
def study(_scored_study, tmp_path):
    """28 of 90 items, scored twice and badly, and not yet analyzed."""
    return shutil.copytree(_scored_study, tmp_path / "study")
