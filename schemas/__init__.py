"""The pandera models, and the SQL for tables, views and migrations."""
