"""Turns links, sheets and exports into ratings and rejects."""
