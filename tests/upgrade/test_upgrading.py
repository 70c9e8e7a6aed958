"""What version 0.1.0 left in a stack, and what its manual says, after an update to today's code.

The tests share one stack. Each leaves the second edition of the docs live.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from string import Template

import httpx
import pytest

from frontdesk.access.caller import ASSET_SERVICE, DATA_SERVICE
from tests.assets.support import download, listed, ok, refusal
from tests.support.capabilities import API, EXECUTE, GET_TASK
from tests.support.clients import run_cli
from tests.support.processes import wait_until

pytestmark = pytest.mark.services

# These fields of a task move on as soon as the worker runs again.
MOVING = {"status", "updatedAt", "attempts"}


def succeed(run):
    assert run.status == 0, run.out + run.err
    return run.out


def rows(stack, *command):
    return json.loads(succeed(stack.cli(*command, "--json")))


def wait_for_edition(docs, edition):
    wait_until(lambda: f"the {edition} edition" in docs.get("/index.md").text, every=1)
    [hit] = docs.tool("search_docs", query="repaid")
    assert (hit["section"], hit["excerpt"]) == ("Euros", f"The {edition} payment is repaid.")


def test_the_address_and_every_store_stay_the_same(before, upgraded):
    assert before.outputs.items() <= upgraded.outputs.items()


def test_the_commands_list_all_that_they_listed_before(before, upgraded):
    for listing, old_rows in before.listings.items():
        assert old_rows, listing
        new_rows = rows(upgraded, *listing.split())
        for old_row in old_rows:
            kept = {name: value for name, value in old_row.items() if listing != "task list" or name not in MOVING}
            assert any(kept.items() <= row.items() for row in new_rows), (listing, kept, new_rows)


def test_keys_keep_their_grants_and_their_counts(before, upgraded):
    for offered in [before.offered, before.app.tool("frontdesk_list_open_capabilities")]:
        assert [capability["capabilityKey"] for capability in offered["capabilities"]] == [ASSET_SERVICE, "old-job"]
    assert before.agent.post(f"{API}/capabilities/old-job/execute", json={}).status_code == 403
    assert upgraded.docs().get("/index.md").status_code == 401
    assert before.limited.get("/index.md").is_success
    assert refusal(before.limited.get("/index.md")) == (429, "QUOTA_EXCEEDED")


def test_a_record_is_read_and_written_at_its_version(before, upgraded):
    def data(**action):
        return before.agent.tool(EXECUTE, capabilityKey=DATA_SERVICE, input={"key": "diary", **action})["result"]

    assert data(action="get")["value"] == {"café": 1.5}
    assert data(action="put", value=2, ifVersion=1)["version"] == 2


def test_an_asset_is_downloaded_and_an_open_upload_is_finished(before, upgraded):
    [asset] = listed(before.app)
    assert asset.items() <= before.asset.items()
    assert download(ok(before.app.get(f"{API}/assets/{asset['assetId']}"))) == b"hello"
    assert download(ok(before.upload.send(2).complete())) == b"".join(before.upload.pieces)


def test_tasks_finish_and_keep_their_idempotency_keys(before, upgraded):
    def read(how):
        return before.app.tool(GET_TASK, capabilityKey="old-job", taskId=before.tasks[how]["taskId"])

    shown = json.loads(before.tasks["called back"]["message"])
    report = {"status": "SUCCEEDED", "result": "reported"}
    ok(upgraded.gateway(shown["token"]).post(shown["callbackUrl"], json=report))
    wait_until(lambda: all(read(how)["status"] not in {"QUEUED", "RUNNING"} for how in before.tasks), every=1)

    assert read("finished") == before.tasks["finished"]
    assert {how: read(how).get("result") for how in before.tasks} == {
        "finished": {"stack": None, "input": {"how": "finished"}},
        "polled": {"job": 7},
        "called back": "reported",
        "queued": {"stack": upgraded.name, "input": {"how": "queued"}},
    }
    for how, task in before.tasks.items():
        again = before.app.tool(EXECUTE, capabilityKey="old-job", input={"how": how}, idempotencyKey=how)
        assert again["taskId"] == task["taskId"]


def test_the_live_release_is_served_and_the_one_before_it_is_rolled_back_to(before, upgraded):
    assert before.docs.get("/guides/refunds.md").text == before.page
    wait_for_edition(before.docs, "second")
    succeed(upgraded.cli("rollback"))
    wait_for_edition(before.docs, "first")
    succeed(upgraded.cli("rollback", before.listings["releases"][0]["id"]))
    wait_for_edition(before.docs, "second")


def test_a_workflow_that_still_has_the_old_command_publishes_and_harms_no_newer_release(before, upgraded, tmp_path):
    (tmp_path / "index.md").write_text("# Acme\n\nThis is the third edition.\n", encoding="utf-8")
    succeed(upgraded.cli("publish", tmp_path))
    before.released.publish("fourth")
    wait_for_edition(before.docs, "fourth")
    succeed(upgraded.cli("rollback"))
    wait_until(lambda: "the third edition" in before.docs.get("/index.md").text, every=1)
    succeed(upgraded.cli("rollback", before.listings["releases"][0]["id"]))
    wait_for_edition(before.docs, "second")


class OldManual:
    """Runs the shell blocks of the manual of 0.1.0 with today's command."""

    def __init__(self, project, stack):
        self.docs, self.stack = project / "docs", stack
        self.variables = {"URL": stack.url, "FRONTDESK_URL": stack.url}

    def blocks(self, page):
        return re.findall(
            r"^```sh\n(.*?)^```", (self.docs / page).read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
        )

    def commands(self, page):
        lines = [line for block in self.blocks(page) for line in block.splitlines()]
        return [line for line in lines if line.startswith("frontdesk ")]

    def frontdesk(self, line):
        _, *words = shlex.split(Template(line).substitute(self.variables), comments=True)
        words = [word for word in words if word != "--sandbox"]
        if words[0] in {"build", "search", "eval", "export"}:
            return run_cli(*words)
        return self.stack.cli(*words)

    def shell(self, script):
        environment = os.environ | self.variables | {"no_proxy": "*"}
        return subprocess.check_output(["bash", "-ec", script], env=environment, encoding="utf-8", timeout=300)


@pytest.fixture
def manual(released, upgraded, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ["docs", "examples"]:
        shutil.copytree(released / folder, folder)
    return OldManual(released, upgraded)


def key_in(printed):
    return re.search(r"sk-frontdesk-\w+", printed)[0]


def test_the_old_manuals_commands_for_docs_run(manual, before, upgraded):
    Path("queries.jsonl").write_text('{"query": "roll back a release", "relevant": ["/publishing"]}', encoding="utf-8")
    for page in ["writing-docs.md", "search.md", "discovery.md"]:
        for line in manual.commands(page):
            succeed(manual.frontdesk(line))

    publish, releases, rollback, purge = manual.commands("publishing.md")
    succeed(manual.frontdesk(publish))
    wait_until(lambda: before.docs.get("/tools-and-api.md").is_success, every=1)
    manual.variables["AUTHORIZATION"] = before.docs.headers["Authorization"]
    with_key = 'curl() { command curl --fail -H "Authorization: $AUTHORIZATION" "$@"; }\n'
    printed = manual.shell(with_key + "".join(manual.blocks("tools-and-api.md")))
    for expected in [r"\"route\":\"/publishing\"", '"route":"/keys-and-grants"', "# Tools and API"]:
        assert expected in printed
    for line in [manual.commands("deploying.md")[2], *manual.commands("operating.md")]:
        succeed(manual.frontdesk(line))

    mistaken = before.listings["releases"][-1]["id"]
    succeed(manual.frontdesk(rollback))
    succeed(manual.frontdesk(purge.replace("3f9c2a", mistaken)))
    assert mistaken not in succeed(manual.frontdesk(releases))
    wait_for_edition(before.docs, "second")


def test_the_old_manuals_commands_for_the_gateway_run(manual, ministack, upgraded, monkeypatch):
    assert ministack.examples.is_dir()
    _, first_key, sync, task_key = manual.commands("index.md")
    succeed(manual.frontdesk(first_key))
    succeed(manual.frontdesk(sync))

    # The changelog names this one: the new grant would have widened the app's other keys.
    assert "frontdesk grant add count-primes" in manual.frontdesk(task_key).err
    key = key_in(
        succeed(manual.frontdesk(f"{task_key} --app primes --grant count-primes {ASSET_SERVICE} {DATA_SERVICE}"))
    )
    manual.variables |= {"KEY": key, "FRONTDESK_KEY": key}

    task = json.loads(manual.shell(manual.blocks("tasks.md")[0]))
    assert task["result"] == {"below": 30_000_000, "count": 1_857_859}
    manual.variables["TASK"] = task["taskId"]
    for line in manual.commands("tasks.md"):
        assert task["taskId"] in succeed(manual.frontdesk(line))
    assert json.loads(manual.shell(*manual.blocks("data-service.md")))["result"]["version"] == 1

    for name in ["cover.png", "talk.mp4"]:
        Path(name).write_bytes(b"content")
    upload, *scripts = manual.blocks("assets.md")
    manual.shell("".join(scripts))
    for name, value in (ministack.environment | manual.variables | {"XDG_STATE_HOME": str(Path.cwd())}).items():
        monkeypatch.setenv(name, value)
    asset = json.loads(succeed(run_cli(*shlex.split(upload)[1:])))
    assert httpx.get(asset["downloadUrl"], trust_env=False).content == b"content"
    assert len(listed(upgraded.gateway(key))) == 5

    _, customer_key, *others = manual.commands("keys-and-grants.md")
    succeed(manual.frontdesk(customer_key))
    [customer] = rows(upgraded, "key", "list", "--org", "acme")
    for line in others:
        succeed(manual.frontdesk(line.replace("KEY_ID", customer["id"])))
