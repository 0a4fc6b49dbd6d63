"""A study from `init` to `verify`, composed from the features.

- commands/ has a module for each command, results.py what they return, and page.py how each
  result is shown. The sections of the report are listed in page_study.py.
- compute.py gathers a study's results, with protocol_checks.py and sample_mix.py.
- compared_scores.py lists the scores behind them, for the `pairs` view.
- public_data.py and public_record.py make the copy of a study that is published, with
  stand_ins.py and redaction.py. reports_folder.py and dataset.py turn it into files, which
  reports_swap.py puts in place, and compare_files.py and compare_wording.py check.
- status.py works out the next step, and preview.py what `inspect` shows.
"""
