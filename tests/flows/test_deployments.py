"""prefect.yaml, deployed from this checkout to a real server with two real workers."""

import contextlib
import inspect
import re
import shutil
from datetime import datetime

import pytest
from ruamel.yaml import YAML

from secondpass.flows import study as flows
from secondpass.pipeline.commands.demo import copy_example
from secondpass.study.folder import Folder
from secondpass.study.session import locked
from support.prefect_server import CHECKOUT, background, finished, until
from support.studies import drop_pass, edit_protocol, make_study, manifest_of

WORKERS = ("north", "south")


@pytest.fixture(scope="module")
def deployed(server, tmp_path_factory):
    """The schedules are switched off, since they would run on the checkout's own demo."""
    logs = tmp_path_factory.mktemp("workers")
    server.post("/work_pools/", name="secondpass", type="process")
    done = finished(["prefect", "--no-prompt", "deploy", "--all"], server.env)
    assert done.returncode == 0, done.stdout + done.stderr
    for name in ("after-session/after-session", "daily/daily"):
        deployment = server.deployment(name)
        (schedule,) = deployment["schedules"]
        assert schedule["active"]
        path = f"/deployments/{deployment['id']}/schedules/{schedule['id']}"
        server.send("DELETE", path)
    with contextlib.ExitStack() as stack:
        for name in WORKERS:
            command = "prefect worker start --pool secondpass --type process --install-policy never"
            command = [*command.split(), "--limit", 1, "--name", name]
            stack.enter_context(background(command, server.env, logs / name, cwd=logs))
        server.worker_logs = logs
        yield server


def completed(api, deployment, **parameters):
    run = api.ended(api.start(f"{deployment}/{deployment}", **parameters))
    assert run["state_type"] == "COMPLETED", api.log(run)
    return run


def test_every_flow_has_a_deployment_and_none_takes_a_number():
    written = YAML(typ="safe").load(CHECKOUT / "prefect.yaml")["deployments"]
    found = dict(inspect.getmembers(flows, lambda each: isinstance(each, flows.Flow)))
    assert sorted(each["entrypoint"] for each in written) == [f"flows/study.py:{n}" for n in found]
    kinds = {p["type"] for flow in found.values() for p in flow.parameters.properties.values()}
    assert kinds == {"string"}


def test_a_scheduled_run_picks_up_a_new_file(deployed, tmp_path):
    study = make_study(tmp_path, frozen=False)
    frozen = deployed.artifacts(completed(deployed, "freeze", study=study))
    assert manifest_of(study)["digest"] in frozen["trial-frozen"]
    drop_pass(study, 1, [1, 2, 3, 4, 5, 3])
    completed(deployed, "ingest", study=study)
    drop_pass(study, 2, [1, 2, 3, 4, 5, 4])

    path = f"/deployments/{deployed.deployment('after-session/after-session')['id']}/schedules"
    often = {"schedule": {"interval": 5}, "parameters": {"study": str(study)}}
    (schedule,) = deployed.send("POST", path, [often])
    run = until(lambda: deployed.runs(study)[2:], "the schedule to start a run")[0]
    deployed.send("DELETE", f"{path}/{schedule['id']}")

    run = deployed.ended(run)
    assert (run["state_type"], run["auto_scheduled"]) == ("COMPLETED", True)
    assert "Read 1 file: 6 accepted" in deployed.log(run)
    artifacts = deployed.artifacts(run)
    assert set(artifacts) == {"trial-answer", "trial-agreement", "trial-plot", "trial-rejects"}
    assert artifacts["trial-agreement"][0]["Exact"] == "83%"
    assert (study / "reports" / "index.html").exists()


def test_studies_spread_over_two_workers_and_a_busy_one_holds_up_no_other(deployed, tmp_path):
    held, free = make_study(tmp_path / "held"), make_study(tmp_path / "free")
    edit_protocol(held, seed=8)
    drop_pass(free, 1, [1, 2, 3])
    with locked(Folder(held), "run"):
        waiting = deployed.start("ingest/ingest", study=held)
        until(lambda: deployed.runs(held), "the first run to begin")
        other = completed(deployed, "analyze", study=free)
        assert deployed.runs(held)[0]["state_type"] == "RUNNING"
    waiting = deployed.ended(waiting)
    logs = [(deployed.worker_logs / name).read_text() for name in WORKERS]
    # Both workers may ask for a run. Only the one that gets it logs its beginning.
    began = [f"Beginning flow run '{run['name']}'" for run in (waiting, other)]
    taken = [[line in log for log in logs] for line in began]
    assert sorted(taken) == [[False, True], [True, False]]
    ends = [datetime.fromisoformat(run["end_time"]) for run in (other, waiting)]
    assert ends == sorted(ends)

    # The edited protocol is bad input, which a worker reports as plainly as a terminal does.
    assert waiting["state_type"] == "FAILED"
    assert "seed: 7 -> 8" in waiting["state"]["message"]
    assert "Traceback" not in deployed.log(waiting) + "".join(logs)


def test_the_pilot_is_followed_through_a_rewrite(api, tmp_path):
    study = copy_example("pilot", tmp_path)
    flows.after_session(str(study))
    flows.split(str(study), "rewrite/anchors.yaml", "Speed and smoothness were mixed up")
    flows.validate(str(study))
    holdout = [each["item"] for each in manifest_of(study)["items"] if each["split"] == "holdout"]
    shown = str([(api.artifacts(run), api.log(run)) for run in api.runs(study)])
    assert "clip-pilot-rewrite" in shown
    assert holdout and not set(holdout) & set(re.findall(r"\w+", shown))

    shutil.copytree(study / "rewrite" / "v2", study / "inbox" / "v2", dirs_exist_ok=True)
    results = flows.after_session(str(study))
    assert [each.verdict for each in results.validation.categories] == ["validated"]
    assert "validated" in str(api.artifacts(api.runs(study)[-1])["clip-pilot-validation"])
