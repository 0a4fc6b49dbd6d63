"""A study folder: its lock, its record and its amendments."""
