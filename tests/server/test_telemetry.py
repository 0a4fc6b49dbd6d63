"""Prefect reports its use from the moment it is imported, unless that is switched off first."""

import subprocess
import sys

import pytest

from support.prefect_server import environment

SWITCHES = ["DO_NOT_TRACK", "PREFECT_SERVER_ANALYTICS_ENABLED"]


@pytest.mark.parametrize("package", ["secondpass.flows", "secondpass.server"])
def test_telemetry_is_off_before_prefect_is_imported(package, tmp_path):
    code = (
        f"import os, sys, {package}; assert 'prefect' not in sys.modules;"
        "print([os.environ.get(name) for name in sys.argv[1:]])"
    )
    env = {name: value for name, value in environment(tmp_path).items() if name not in SWITCHES}
    printed = subprocess.check_output([sys.executable, "-c", code, *SWITCHES], env=env, text=True)
    assert printed == "['1', 'false']\n"
