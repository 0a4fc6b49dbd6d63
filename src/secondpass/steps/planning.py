"""`plan`: what a study of this size can and cannot decide."""

from secondpass.protocol.manifest import Manifest


def outlook(manifest: Manifest) -> str:
    """The plan in one line, for `freeze` to print."""
    return ""
