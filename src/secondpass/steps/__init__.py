"""Load, call, save: what the flows, the command line and `Study` all call."""
