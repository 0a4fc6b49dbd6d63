"""What Windows refuses to do to files, simulated. tests/whole_study.py runs on the real thing."""

import errno
import os
import time
from pathlib import Path


def follow_windows_rules(monkeypatch):
    """Returns a set. The paths that are put in it count as open in another program."""
    held_open = set()

    def refusing(change):
        def checked(*paths, **options):
            is_open = any(file.is_relative_to(path) for file in held_open for path in paths)
            try:
                mode = os.stat(paths[-1], dir_fd=options.get("dir_fd")).st_mode
            except FileNotFoundError:
                mode = 0o666
            if is_open or not (mode & 0o222 or Path(paths[0]) in map(Path, paths[1:])):
                error = PermissionError(errno.EACCES, "Access is denied")
                error.winerror = 5
                raise error
            return change(*paths, **options)

        return checked

    for name in ("rename", "replace", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    return held_open
