"""A study from `init` to `verify`, composed from the features.

- commands/ has a module for each command, results.py what they return, and page.py how each
  result is shown. The sections of the report are listed in page_study.py.
- compute.py gathers a study's results, with protocol_checks.py and sample_mix.py.
- compared_scores.py lists the scores behind them, for the `pairs` view.
- publishing/ makes the reports folder, and compares one with its recomputation.
- status.py works out the next step, and preview.py what `inspect` shows.
"""
