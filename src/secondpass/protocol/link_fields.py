"""`input.links`: where another tool's share link keeps its item and its scores."""

from pydantic import Field

from secondpass.protocol.settings import Name, Settings


class LinkFields(Settings):
    """Paths into the payload, such as `state.clip.id` or `scores.0`. Those left out are looked for.

    `scores` is the object that holds a score under each category's name. `categories` gives the
    path of each score instead, and a path that leads nowhere switches a field off.
    """

    item: Name | None = None
    scores: Name | None = None
    categories: dict[Name, Name] = {}
    rater: Name | None = None
    pass_: Name | None = Field(None, alias="pass")
    scored_at: Name | None = None
    note: Name | None = None
