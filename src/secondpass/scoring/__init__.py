"""Blind pages on which raters give their scores."""
