"""The `input` section: how files are read. It stays editable after freezing."""

from pydantic import Field

from secondpass.protocol.link_fields import LinkFields
from secondpass.protocol.settings import Name, Settings


class InputSettings(Settings):
    links: LinkFields = Field(default_factory=LinkFields)
    columns: dict[Name, Name] = {}
    aliases: dict[Name, Name] = {}
