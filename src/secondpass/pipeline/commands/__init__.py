"""A module for each command: load the study, call the logic, save the outcome."""
