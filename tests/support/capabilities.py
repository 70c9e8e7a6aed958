"""Declaring capabilities, and following their tasks, through the public routes."""

import json

import pytest
import yaml

from tests.support.clients import Client

API = "/api/open/v1"
EXECUTE = "frontdesk_execute_open_capability"
GET_TASK = "frontdesk_get_open_capability_task"
CANCEL = "frontdesk_cancel_open_capability_task"


def declaration(key, **fields):
    return {
        "capabilityKey": key,
        "displayName": key.title(),
        "description": f"Does {key}.",
        "inputSchema": {"type": "object"},
        "executor": {"function": f"frontdesk-backend-{key}"},
    } | fields


def write_file(folder, *declarations):
    path = folder / "capabilities.yaml"
    path.write_text(yaml.safe_dump({"capabilities": list(declarations)}, allow_unicode=True), encoding="utf-8")
    return path


def succeeded(result):
    return {"status": "SUCCEEDED", "result": result}


def echo(event):
    return succeeded(event["input"])


def crash(event):
    raise RuntimeError("password=hunter2 in /var/task/app.py")


class Offered:
    """A synced capability with a client that is granted it. Its backend gives `replies` in turn, the last for ever."""

    def __init__(self, gateway, key, replies):
        self.gateway, self.key, self.replies, self.events = gateway, key, list(replies), []
        self.client = gateway.client(key)
        self.path = f"{API}/capabilities/{key}"
        gateway.functions[f"frontdesk-backend-{key}"] = self.backend

    def backend(self, event, context):
        self.events.append(event)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        return reply(event) if callable(reply) else reply

    @property
    def actions(self):
        return [event["action"] for event in self.events]

    def execute(self, value=None, **arguments):
        return self.client.tool(EXECUTE, capabilityKey=self.key, input=value or {}, **arguments)

    def post(self, value=None, headers=None, **arguments):
        return self.client.post(f"{self.path}/execute", json={"input": value or {}, **arguments}, headers=headers)

    def start(self, value=None, **arguments):
        return self.execute(value, **arguments)["taskId"]

    def task(self, task_id, **arguments):
        return self.client.tool(GET_TASK, capabilityKey=self.key, taskId=task_id, **arguments)

    def outcome(self, task_id):
        """The status, or for a failed task its error's code."""
        task = self.task(task_id)
        return task["error"]["code"] if task["status"] == "FAILED" else task["status"]

    def cancel(self, task_id):
        return self.client.tool(CANCEL, capabilityKey=self.key, taskId=task_id)

    def call_back(self, event, report, token=None):
        backend = Client(self.gateway.app, key=token or event["task"]["token"])
        return backend.post(event["task"]["callbackUrl"], content=json.dumps(report))


@pytest.fixture
def offer(gateway, tmp_path):
    def sync(*replies, key="job", **fields):
        run = gateway.cli("capability", "sync", write_file(tmp_path, declaration(key, **fields)))
        assert run.status == 0, run.err
        return Offered(gateway, key, replies or [echo])

    return sync
