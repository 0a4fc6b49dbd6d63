import time

import pytest

from secondpass.files import InUseError, file_name, move_folder, remove, replacing, write
from support.windows import follow_windows_rules


@pytest.fixture
def held_open(monkeypatch):
    return follow_windows_rules(monkeypatch)


def is_read_only(path):
    return not path.stat().st_mode & 0o222


def test_a_read_only_file_is_replaced_and_removed(tmp_path, held_open):
    path = tmp_path / "folder" / "copy"
    for content in (b"first", b"second"):
        with replacing(path, read_only=True) as draft:
            draft.write_bytes(content)
        assert (path.read_bytes(), is_read_only(path)) == (content, True)
    remove(path.parent)
    assert list(tmp_path.iterdir()) == []


def test_an_open_file_is_named_and_left_as_it_was(tmp_path, held_open):
    path = tmp_path / "finals.csv"
    write(path, "first")
    path.chmod(0o444)
    held_open.add(path)
    with pytest.raises(InUseError, match=r"finals\.csv could not be replaced"):
        write(path, "second")
    assert (path.read_text(), is_read_only(path)) == ("first", True)
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_that_is_held_for_a_moment_is_waited_for(tmp_path, held_open, monkeypatch):
    path = tmp_path / "finals.csv"
    write(path, "first")
    held_open.add(path)
    monkeypatch.setattr(time, "sleep", lambda seconds: seconds and held_open.clear())
    write(path, "second")
    assert path.read_text() == "second"


def test_a_folder_that_cannot_move_names_the_open_file(tmp_path, held_open):
    for name in ("index.html", "tables/daily.csv"):
        write(tmp_path / "reports" / name, "text")
    held_open.add(tmp_path / "reports/tables/daily.csv")
    with pytest.raises(InUseError, match=r"daily\.csv") as refusal:
        move_folder(tmp_path / "reports", tmp_path / "retired")
    assert "index.html" not in str(refusal.value)


def test_removing_a_link_leaves_what_it_points_to(tmp_path):
    write(tmp_path / "folder" / "kept", "text")
    (tmp_path / "link").symlink_to(tmp_path / "folder")
    remove(tmp_path / "link")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["folder", "kept"]


@pytest.mark.parametrize("device", ["con", "nul", "aux", "prn", "com1", "lpt9"])
def test_no_file_is_named_as_a_windows_device(device):
    assert file_name(device) != device
    assert file_name(f"{device}ie") == f"{device}ie"
