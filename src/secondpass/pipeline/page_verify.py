"""What `verify` shows."""

from secondpass.errors import counted
from secondpass.pipeline.results import Verification
from secondpass.report.blocks import Block, Bullets, Section, Text
from secondpass.report.page import Page

WHAT_A_DIGEST_PROVES = (
    "A digest shows that nothing changed since it was made. It cannot show when that was: a copy "
    "of manifest.json that was committed or published before scoring began does."
)


def verify_page(result: Verification) -> Page:
    limits = {"Not compared": result.not_compared, "Taken as reported": result.as_reported}
    notes: list[Block] = [Text(note, "muted") for note in result.notes]
    for heading, entries in limits.items():
        if entries:
            notes += [Text(f"{heading}:", "warn"), Bullets([Text(entry) for entry in entries])]
    blocks: list[Block]
    if result.verified:
        proviso = " Wording and intervals were not compared." if result.not_compared else ""
        answer = Text(
            f"Verified: the draws follow from the seed, and {counted(result.figures, 'number')} "
            f"in {result.files} files follow from the {counted(result.ratings, 'rating')}."
            + proviso,
            "good",
        )
        blocks = [*notes, Text(f"Digest {result.digest}"), Text(WHAT_A_DIGEST_PROVES, "muted")]
    else:
        answer = Text("Not verified: these files are not as they were published.", "bad")
        blocks = [Bullets([Text(difference, "bad") for difference in result.differences]), *notes]
    return Page(result.study, answer, [Section("", blocks, terminal=True)])
