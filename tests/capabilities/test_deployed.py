"""Tasks on a deployed stack, where the functions have only the template's rights."""

import json

import pytest

from frontdesk.access.caller import ASSET_SERVICE
from tests.assets.support import API, ok, refusal, start
from tests.support.capabilities import declaration, write_file
from tests.support.processes import free_port, wait_until

pytestmark = pytest.mark.services

# It shows the test its event as the task's progress message, and leaves the job running.
BACKEND = """
import json

def handler(event, context):
    shown = {"stack": event["stack"], "token": event["task"]["token"]}
    return {"status": "RUNNING", "message": json.dumps(shown), "progress": 100}
"""


def sync(deployment, folder, *declarations):
    run = deployment.cli("capability", "sync", write_file(folder, *declarations))
    assert run.status == 0, run.err


def test_a_token_follows_its_callers_grants_and_its_uploads_end_with_its_task(deployment, tmp_path):
    deployment.add_backend("frontdesk-backend-render", BACKEND)
    sync(deployment, tmp_path, declaration("render", mode="async"))
    client = deployment.gateway(deployment.key("render", ASSET_SERVICE, org="studio"))
    task_id = ok(client.post(f"{API}/capabilities/render/execute", json={}))["taskId"]
    route, base = f"{API}/capabilities/render/tasks/{task_id}", f"{API}/callbacks/{task_id}"
    wait_until(lambda: "message" in ok(client.get(route)), every=0.5)
    shown = json.loads(ok(client.get(route))["message"])
    backend = deployment.gateway(shown["token"])
    assert shown["stack"] == deployment.name

    ok(start(backend, 90 * 2**30, base, partSize=None))
    assert [upload["taskId"] for upload in ok(client.get(f"{API}/uploads"))["uploads"]] == [task_id]
    assert deployment.cli("org", "suspend", "studio").status == 0
    assert refusal(start(backend, 1, base)) == (403, "NOT_GRANTED")
    assert deployment.cli("org", "resume", "studio").status == 0

    assert ok(client.post(f"{route}/cancel"))["status"] == "CANCELLED"
    assert ok(client.get(f"{API}/uploads"))["uploads"] == []
    ok(start(client, 90 * 2**30, partSize=None))
    [row] = json.loads(deployment.cli("task", "list", "--org", "studio", "--json").out)
    assert (row["taskId"], row["status"]) == (task_id, "CANCELLED")


def test_a_backend_that_is_down_counts_toward_the_faults_metric(deployment, tmp_path):
    down = {"url": f"https://127.0.0.1:{free_port()}/"}
    sync(deployment, tmp_path, *(declaration(f"down-{mode}", mode=mode, executor=down) for mode in ("sync", "async")))
    client = deployment.gateway(deployment.key("down-sync", "down-async", org="outage"))
    assert refusal(client.post(f"{API}/capabilities/down-sync/execute", json={})) == (503, "BACKEND_UNAVAILABLE")
    task_id = ok(client.post(f"{API}/capabilities/down-async/execute", json={}))["taskId"]

    def faults():
        lines = [line for line in deployment.logs() if line.get("organisation") == "outage" and "Faults" in line]
        return {(line["function"], line["capability"], line.get("outcome")) for line in lines}

    wait_until(lambda: len(faults()) == 2, every=0.5)
    assert faults() == {("gateway", "down-sync", None), ("worker", "down-async", "QUEUED")}
    assert deployment.cli("task", "cancel", task_id).status == 0
