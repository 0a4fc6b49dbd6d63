"""What `join` shows."""

from secondpass.errors import counted
from secondpass.pipeline.results import Joined
from secondpass.report.blocks import Bullets, Section, Text
from secondpass.report.page import Page


def join_page(joined: Joined) -> Page:
    entries = counted(joined.entries, "entry", "entries")
    if joined.histories == 1:
        return Page(joined.study, Text(f"The log has all that its copies have: {entries}."))
    answer = Text(f"Joined {joined.histories} histories into one log of {entries}.", "good")
    left_out = [
        Text(f"Not carried over, so do it again if it is still wanted: {act}.", "warn")
        for act in joined.left_out
    ]
    advice = Text(
        "Run `ingest`, which lists any scores that now conflict or came after closing. Then commit "
        "or sync log.jsonl and .secondpass/inputs. Conflict copies may be deleted."
    )
    return Page(joined.study, answer, [Section("", [Bullets(left_out), advice], terminal=True)])
