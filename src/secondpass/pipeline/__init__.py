"""A study from `init` to `verify`, composed from the features.

- commands/ has a module for each command, results.py what they return, and page.py how each
  result is shown. The sections of the report are listed in page_study.py.
- compute.py gathers a study's results, with protocol_checks.py and sample_mix.py.
- compared_scores.py lists the scores behind them, for the `pairs` view.
- reports_folder.py and dataset.py make the published files, and compare_files.py checks them.
- status.py works out the next step, and preview.py what `inspect` shows.
"""
