"""The study's DuckDB database. Its tables, views and longer statements are in schemas/sql.

`database` opens and publishes it, `scores` settles and loads ratings, `ledger` accounts for the
log, the files and their rejects, and `format_1` reads what the first release stored. `pairs` keeps
the scores that are compared, and `completeness` counts those that a design requires.
"""
