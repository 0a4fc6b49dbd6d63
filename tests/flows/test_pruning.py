"""`serve` deletes its own older idle runs, and no other run."""

import asyncio

import pytest

from secondpass.server.idle import prune_idle_runs

pytestmark = pytest.mark.xdist_group("flows")


def test_only_the_older_idle_runs_that_serve_started_are_pruned(api, tmp_path):
    flow = api.post("/flows/", name="pruned")["id"]
    ours, theirs = (api.post("/deployments/", name=name, flow_id=flow)["id"] for name in "ab")

    def add_run(name, tags=("idle", "auto-scheduled"), to=ours, study=tmp_path, end="COMPLETED"):
        settings = {"name": name, "tags": tags, "parameters": {"study": str(study)}}
        run = api.post(f"/deployments/{to}/create_flow_run", **settings)
        for state in ("RUNNING", end):
            api.post(f"/flow_runs/{run['id']}/set_state", state={"type": state}, force=True)

    add_run("busy", tags=["auto-scheduled"])
    add_run("by hand", tags=["idle"])
    add_run("another deployment's", to=theirs)
    add_run("another study's", study=tmp_path / "other")
    add_run("crashed", end="CRASHED")
    add_run("idle 0", tags=["idle", "catch-up"])
    for number in range(1, 5):
        add_run(f"idle {number}")

    def names():
        runs = api.post("/flow_runs/filter", flows={"id": {"any_": [flow]}})
        return {run["name"] for run in runs}

    before = names()
    asyncio.run(prune_idle_runs(ours, tmp_path))
    assert before - names() == {"idle 0", "idle 1"}
