"""The live scoring window."""
