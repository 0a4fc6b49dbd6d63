"""The `machines` section: which raters are machines, and the gates they must clear."""

from secondpass.protocol.settings import Name, Names, Settings


class Machines(Settings):
    names: Names = ()
    group: Name | None = None
    held_out: Name | None = None
