import runpy
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_example_pilot_is_what_its_generator_writes(tmp_path):
    runpy.run_path(str(ROOT / "data/generators/make_pilot.py"))["main"](tmp_path)
    written = [path.relative_to(tmp_path) for path in tmp_path.rglob("*") if path.is_file()]
    assert len(written) == 6
    for path in written:
        assert (ROOT / "data/pilot" / path).read_text() == (tmp_path / path).read_text(), (
            f"{path} is stale: run python data/generators/make_pilot.py"
        )
