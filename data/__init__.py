"""Example studies. Every score in them is simulated."""
