import shutil

import pytest

from support.rounds import scored_study


@pytest.fixture(scope="session")
def _original_study(tmp_path_factory):
    return scored_study(tmp_path_factory.mktemp("rewrites") / "study")


@pytest.fixture
def study(_original_study, tmp_path):
    """28 of 90 items, scored twice and badly, and not yet analyzed."""
    return shutil.copytree(_original_study, tmp_path / "study")
