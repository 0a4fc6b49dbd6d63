"""What valid data is: the pandera schemas, and the SQL for tables, views and migrations.

`ratings`, `items`, `key` and `rejects` each describe one kind of row, and `checks` has what they
share. They see typed columns only, because pandera's own coercion would turn a score of 2.5 into 2.
"""
