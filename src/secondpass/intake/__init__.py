"""Turns links, sheets and exports into ratings and rejects. `read` is the way in.

Parsing works on one file at a time, in columns of text (`cells`): `sources` opens the file as
tables or `links`, `layouts` and `roles` decide what each column is, `melt` makes an entry of each
score, `filename_metadata` fills the gaps, and `prepare` spells the ids as the study does.

Validation works on many files at once: `convert` types the text, `validate` runs the schema in
`secondpass.schemas`, and `faults` words each failed check as a reject.
"""
