"""The simulated example studies, copied to where a user can run and change them."""

import os
import time
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from secondpass.errors import InputError
from secondpass.files import holds, write

_BESIDE = {"pilot": {"rewrite": "pilot-rewrite"}}
_KNOWN_BY = ("manifest.json", "study.yaml")
# Ingesting waits on a file that was modified a moment ago, in case it is still growing.
_AGE_SECONDS = 60


def copy_example(name: str, directory: Path) -> Path:
    """Fill an empty or new folder. Of an earlier copy, every file that is there stays as it is."""
    target, examples = directory.expanduser(), files("secondpass.examples")
    contents = dict(_walk(examples / name, target))
    for place, source in _BESIDE.get(name, {}).items():
        contents |= _walk(examples / source, target / place)
    marks = [target / mark for mark in _KNOWN_BY if target / mark in contents]
    taken = target.exists() and (not target.is_dir() or any(target.iterdir()))
    if taken and not holds(marks[0], contents[marks[0]]):
        raise InputError(
            f"{target} is in use and is not a copy of the {name} example, so it was left alone. "
            "Name a new or empty folder: `secondpass demo DIR`."
        )
    written = time.time() - _AGE_SECONDS
    # The marks go first, so that a copy that was cut short is recognised and completed.
    for path in (*marks, *contents):
        if not os.path.lexists(path):
            write(path, contents[path])
            os.utime(path, (written, written))
    return target


def _walk(source: Traversable, target: Path) -> Iterator[tuple[Path, bytes]]:
    for entry in source.iterdir():
        if entry.name.startswith((".", "__")):
            continue
        if entry.is_dir():
            yield from _walk(entry, target / entry.name)
        else:
            yield target / entry.name, entry.read_bytes()
