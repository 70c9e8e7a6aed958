"""A stack that version 0.1.0 deployed and filled, and that today's code then updated."""

import json
import os
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from frontdesk.access.caller import ASSET_SERVICE, DATA_SERVICE
from tests.assets.support import PART, Upload, create, ok, random_bytes
from tests.support.capabilities import EXECUTE, GET_TASK, declaration, write_file
from tests.support.docs import write_files
from tests.support.processes import wait_until
from tests.support.sam import sam
from tests.upgrade.released import released_project

STACK = "upgraded"
LISTINGS = ["key list", "grant list", "app list", "agent list", "capability list", "task list", "releases", "audit"]

# Only today's worker names the stack in its events, so no job can end before the update.
BACKEND = """
import json

def handler(event, context):
    if event["action"] == "poll" and "stack" in event:
        return {"status": "SUCCEEDED", "result": event["task"]["state"]}
    if event["action"] == "poll" or event["input"]["how"] == "polled":
        return {"status": "RUNNING", "pollAfterSeconds": 2, "state": {"job": 7}, "message": "polled"}
    if event["input"]["how"] == "called back":
        shown = {name: event["task"][name] for name in ("callbackUrl", "token")}
        return {"status": "RUNNING", "message": json.dumps(shown)}
    return {"status": "SUCCEEDED", "result": {"stack": event.get("stack"), "input": event["input"]}}
"""


class ReleasedStack:
    """The stack as its owner and their callers used it before the update."""

    def __init__(self, ministack, project, scratch):
        self.project, self.scratch = project, scratch
        sam(project, "deploy", "--stack-name", STACK, AWS_ENDPOINT_URL=ministack.endpoint)
        self.stack = ministack.find(STACK)

    def cli(self, *arguments):
        command = [self.project / ".venv/bin/frontdesk", *arguments, "--stack", STACK]
        done = subprocess.run(
            command, cwd=self.scratch, env=self.stack.ministack.environment, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def key(self, *options):
        return json.loads(self.cli("key", "create", "--json", *options))["key"]

    def publish(self, edition):
        pages = {
            "index.md": f"# Acme\n\nThis is the {edition} edition.\n",
            "guides/refunds.md": f"# Refunds\n\nAsk at the café.\n\n## Euros\n\nThe {edition} payment is repaid.\n",
        }
        self.cli("publish", write_files(self.scratch / edition, pages))

    def offer_job(self):
        self.stack.add_backend("frontdesk-backend-old-job", BACKEND)
        self.cli("capability", "sync", write_file(self.scratch, declaration("old-job", mode="async")))


def let_worker_read_queue(stack, enabled):
    functions = stack.client("lambda")
    [trigger] = functions.list_event_source_mappings(FunctionName=stack.outputs["WorkerFunction"])[
        "EventSourceMappings"
    ]
    functions.update_event_source_mapping(UUID=trigger["UUID"], Enabled=enabled)


def leave_tasks(stack, client):
    """Returns a finished task, two running ones and a queued one, and leaves the worker paused."""

    def start(how):
        return client.tool(EXECUTE, capabilityKey="old-job", input={"how": how}, idempotencyKey=how)["taskId"]

    def read(task_id):
        return client.tool(GET_TASK, capabilityKey="old-job", taskId=task_id)

    ids = {how: start(how) for how in ["finished", "polled", "called back"]}
    wait_until(lambda: all(read(task_id).keys() & {"result", "message"} for task_id in ids.values()), every=1)
    let_worker_read_queue(stack, False)
    ids["queued"] = start("queued")
    tasks = {how: read(task_id) for how, task_id in ids.items()}
    assert [task["status"] for task in tasks.values()] == ["SUCCEEDED", "RUNNING", "RUNNING", "QUEUED"]
    return tasks


def fill(old):
    for edition in ["mistaken", "first", "second"]:
        old.publish(edition)
    old.offer_job()
    stack = old.stack
    app = stack.gateway(old.key("--app", "web", "--grant", "old-job", ASSET_SERVICE, "--rate", "9000/minute"))
    agent = stack.gateway(old.key("--agent", "ada", "--grant", DATA_SERVICE, "--with-org", "--expires", "90d"))
    docs_key = old.key("--app", "default", "--grant", "frontdesk-docs", "--with-org")
    limited = stack.docs(old.key("--app", "default", "--quota", "3/month", "--label", "Café"))

    for _ in range(2):
        limited.get("/index.md").raise_for_status()
    agent.tool(EXECUTE, capabilityKey=DATA_SERVICE, input={"action": "put", "key": "diary", "value": {"café": 1.5}})
    return SimpleNamespace(
        released=old,
        app=app,
        offered=app.tool("frontdesk_list_open_capabilities"),
        agent=agent,
        limited=limited,
        docs=stack.docs(docs_key),
        page=stack.docs(docs_key).get("/guides/refunds.md").raise_for_status().text,
        asset=ok(create(app, title="Greeting", metadata={"take": 2})),
        upload=Upload(app, random_bytes(PART + 100)).send(1),
        tasks=leave_tasks(stack, app),
        listings={listing: json.loads(old.cli(*listing.split(), "--json")) for listing in LISTINGS},
        outputs=stack.outputs,
    )


@pytest.fixture(scope="session")
def released():
    return released_project()


@pytest.fixture(scope="session")
def before(ministack, released, tmp_path_factory):
    """What version 0.1.0 stored and answered. Its clients go on using the same address and keys."""
    return fill(ReleasedStack(ministack, released, tmp_path_factory.mktemp("released")))


@pytest.fixture(scope="session")
def upgraded(before, ministack, sam_project, tmp_path_factory):
    project = shutil.copytree(sam_project, tmp_path_factory.mktemp("today") / "project", copy_function=os.link)
    stack = ministack.deploy(project, STACK)
    shutil.rmtree(project)
    let_worker_read_queue(stack, True)
    return stack
