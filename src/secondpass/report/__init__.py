"""Formats results; never computes them."""
