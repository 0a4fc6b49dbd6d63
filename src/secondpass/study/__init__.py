"""A frozen study on disk. Commands reach it through `session.open_study`.

- The record: log.py (the hash chain), record.py (the manifest with the log applied), rounds.py,
  amendments.py, corrections.py and first_read.py.
- The files: folder.py, inbox.py, rosters.py, orders.py, unrecorded_edits.py and changes.py.
- The database: replay.py applies the log to it, with anchor_versions.py; mirror.py adds what
  SQL queries need.
- What the features compute from: data.py, with progress.py, timing.py and item_groups.py.
"""
