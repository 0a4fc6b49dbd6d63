"""`input.links`: where a foreign share link keeps its item and its scores."""

from secondpass.protocol.settings import Name, Settings


class LinkFields(Settings):
    item: Name | None = None
    scores: Name | None = None
