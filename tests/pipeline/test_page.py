"""Prefect and notebooks pickle results, and may show them in a process that did not make them."""

import json
import pickle
import subprocess
import sys

import secondpass
from support.studies import drop_pass, make_study

SHOW = """
import json, pickle, sys
results = pickle.loads(sys.stdin.buffer.read())
print(json.dumps([[str(r), r.to_html(), r.to_frame().to_csv()] for r in results]))
"""


def test_unpickled_results_can_be_shown_in_a_fresh_process(tmp_path):
    study = secondpass.Study(make_study(tmp_path, frozen=False))
    frozen = study.freeze()
    drop_pass(tmp_path, 1, [1, 1, 2, 2, 5, 5])
    drop_pass(tmp_path, 2, [1, 2, 1, 5, 2, 5])
    results = [
        frozen,
        study.ingest(),
        study.status(),
        study.analyze(),
        study.report(),
        study.verify(),
        secondpass.agree(tmp_path / "inbox"),
    ]
    child = subprocess.run(
        [sys.executable, "-c", SHOW], input=pickle.dumps(results), capture_output=True, check=False
    )
    assert child.returncode == 0, child.stderr.decode()
    assert json.loads(child.stdout) == [
        [str(result), result.to_html(), result.to_frame().to_csv()] for result in results
    ]
