"""What a task's token can do with assets, and the example that uses it."""

import gzip
import json
import runpy
from dataclasses import replace

import pytest
from werkzeug.wrappers import Response

from frontdesk.access.caller import ASSET_SERVICE
from tests.assets.support import (
    API,
    Upload,
    asset_client,
    audited,
    bytes_reserved,
    create,
    download,
    in_s3,
    listed,
    ok,
    over_http,
    refusal,
    start,
)
from tests.support.capabilities import succeeded
from tests.support.gateway_tools import call_tool
from tests.support.tools import ROOT

EXAMPLES = ROOT / "examples" / "capabilities"
GIB = 2**30
RETURNS_AN_ASSET = {"properties": {"assetId": {"type": "string", "format": "asset-id"}}}
TAKES_AN_ASSET = {"type": "object", "properties": {"source": {"type": "string", "format": "asset-id"}}}


@pytest.fixture
def job(gateway, offer):
    offered = offer({"status": "RUNNING"}, mode="async", inputSchema=TAKES_AN_ASSET)
    offered.client = gateway.client("job", ASSET_SERVICE)
    return offered


def backend_of(job, **given):
    """Start a task. Returns a client with its token, and its callback path."""
    task_id = job.start(given)
    job.gateway.work()
    return job.gateway.client_with(job.events[-1]["task"]["token"]), f"{API}/callbacks/{task_id}"


def test_a_backend_reads_its_inputs_and_uploads_into_the_callers_domain(gateway, client, job):
    source = ok(create(client))["assetId"]
    backend, base = backend_of(job, source=source)

    assert download(ok(backend.get(f"{base}/assets/{source}"))) == b"hello"
    large = ok(Upload(backend, b"result", base).send().complete())["assetId"]
    small = ok(backend.post(f"{base}/assets", files={"file": ("log.txt", b"done")}))["assetId"]
    assert [asset["assetId"] for asset in listed(client)] == [small, large, source]
    assert [record["details"].get("taskId") for record in audited(gateway)] == [None, *[base.rpartition("/")[2]] * 2]


def test_a_token_can_do_nothing_else(client, job):
    source, private = (ok(create(client))["assetId"] for _ in range(2))
    sibling, sibling_base = backend_of(job)
    backend, base = backend_of(job, source=source, note=private)

    assert refusal(backend.get(f"{base}/assets/{private}")) == (404, "ASSET_NOT_FOUND")
    assert backend.get(f"{base}/assets").status_code == backend.delete(f"{base}/assets/{source}").status_code == 405
    assert backend.get(f"{API}/assets/{source}").status_code == start(backend, 1, sibling_base).status_code == 401
    assert client.get(f"{base}/assets/{source}").status_code == 401
    for upload in (Upload(client, b"theirs").send(), Upload(sibling, b"theirs", sibling_base).send()):
        route = f"{base}/uploads/{upload.id}"
        signing = backend.post(f"{route}/parts", json={"checksums": ["0" * 64]})
        for reply in (backend.get(route), signing, backend.post(f"{route}/complete"), backend.delete(route)):
            assert refusal(reply) == (404, "UPLOAD_NOT_FOUND")


def test_a_token_ends_with_its_task(client, job):
    source = ok(create(client))["assetId"]
    backend, base = backend_of(job, source=source)
    upload = Upload(backend, b"late", base).send()
    job.cancel(base.rpartition("/")[2])

    assert backend.get(f"{base}/assets/{source}").status_code == upload.complete().status_code == 409
    assert len(listed(client)) == 1


@pytest.mark.parametrize(
    "command",
    [
        ["key", "revoke", "KEY"],
        ["org", "suspend", "acme"],
        ["app", "suspend", "web", "--org", "acme"],
        ["grant", "revoke", ASSET_SERVICE, "--org", "acme", "--app", "web"],
        ["grant", "revoke", "job", "--org", "acme"],
    ],
)
def test_a_token_loses_what_its_caller_loses_but_can_still_report(gateway, client, job, command):
    source = ok(create(client))["assetId"]
    backend, base = backend_of(job, source=source)
    upload = Upload(backend, b"result", base).send()
    key = job.client.headers["authorization"].removeprefix("Bearer ")
    assert gateway.cli(*[key if word == "KEY" else word for word in command]).status == 0

    form = backend.post(f"{base}/assets", files={"file": ("log.txt", b"done")})
    for reply in (backend.get(f"{base}/assets/{source}"), start(backend, 1, base), upload.complete(), form):
        assert refusal(reply) == (403, "NOT_GRANTED")
    assert ok(backend.post(base, json={"status": "FAILED"}))["status"] == "FAILED"
    assert bytes_reserved(gateway) == len(b"hello")


def test_a_token_outlasts_a_rotation_and_comes_back_with_a_resumed_organisation(gateway, job):
    backend, base = backend_of(job)
    key = job.client.headers["authorization"].removeprefix("Bearer ")
    for command in (["key", "rotate", key], ["org", "suspend", "acme"], ["org", "resume", "acme"]):
        assert gateway.cli(*command).status == 0
    assert start(backend, 1, base).status_code == 201


def test_a_job_that_returns_assets_is_refused_before_it_starts_without_the_asset_grant(gateway, offer):
    job = offer({"status": "RUNNING"}, mode="async", outputSchema=RETURNS_AN_ASSET)
    is_error, text = call_tool(gateway.app, job.client, "execute_open_capability", capabilityKey="job")
    assert (is_error, ASSET_SERVICE in text, gateway.work()) == (True, True, 0)

    job.client = gateway.client("job", ASSET_SERVICE)
    task_id = job.start()
    gateway.cli("grant", "revoke", ASSET_SERVICE, "--org", "acme")
    gateway.work()
    assert (job.outcome(task_id), job.events) == ("NOT_GRANTED", [])


def test_a_job_that_does_not_declare_its_assets_still_cannot_store_what_its_caller_could_not_read(gateway, offer):
    backend, base = backend_of(offer({"status": "RUNNING"}, mode="async"))
    reply = backend.post(f"{base}/assets", files={"file": ("log.txt", b"done")})
    assert (refusal(reply), ASSET_SERVICE in reply.json()["detail"]) == ((403, "NOT_GRANTED"), True)
    assert in_s3(gateway) == []


@pytest.mark.parametrize("schemas", [{"outputSchema": RETURNS_AN_ASSET}, {"inputSchema": TAKES_AN_ASSET}])
def test_granting_a_capability_that_needs_assets_alone_says_so(gateway, offer, schemas):
    offer(mode="async", **schemas)
    holder = ["--org", "acme", "--app", "web"]
    for command in (["grant", "add", "job", *holder], ["key", "create", *holder, "--grant", "job"]):
        run = gateway.cli(*command)
        assert f"until {ASSET_SERVICE} is granted too" in run.out + run.err
    run = gateway.cli("grant", "add", "job", ASSET_SERVICE, *holder, "--with-org")
    assert "granted too" not in run.out + run.err


@pytest.mark.parametrize("ending", ["cancelled", "cancelled by the owner", "succeeded", "past its deadline"])
def test_a_tasks_unfinished_uploads_end_with_it(gateway, client, job, clock, ending):
    backend, base = backend_of(job)
    clock.advance(1800)
    sibling, sibling_base = backend_of(job)
    kept = [Upload(client, b"mine").send().id, Upload(sibling, b"four", sibling_base).send().id]
    ok(start(backend, 90 * GIB, base, partSize=None))
    Upload(backend, b"result", base).send()
    task_id = base.rpartition("/")[2]
    assert len(ok(client.get(f"{API}/uploads"))["uploads"]) == 4

    if ending == "cancelled":
        call_tool(gateway.app, job.client, "cancel_open_capability_task", capabilityKey="job", taskId=task_id)
    elif ending == "cancelled by the owner":
        gateway.cli("task", "cancel", task_id)
    elif ending == "succeeded":
        ok(backend.post(base, json=succeeded(None)))
    else:
        clock.advance(1802)
        gateway.sweep()

    uploads = json.loads(call_tool(gateway.app, client, "list_uploads")[1])["uploads"]
    assert {upload["uploadId"] for upload in uploads} == set(kept)
    assert (bytes_reserved(gateway), len(in_s3(gateway))) == (8, 2)


def test_a_missing_asset_points_to_start_upload(gateway, job):
    given = {"capabilityKey": "job", "input": {"source": "./song.mp3"}}
    for is_error, text in [
        call_tool(gateway.app, job.client, "execute_open_capability", **given),
        call_tool(gateway.app, job.client, "get_asset", assetId="./song.mp3"),
    ]:
        assert (is_error, "start_upload" in text) == (True, True)


def test_a_task_cannot_name_an_asset_that_its_caller_cannot_read(gateway, client, job):
    foreign = ok(create(asset_client(gateway, app="other")))["assetId"]
    assert job.post({"source": foreign}).status_code == 400
    job.client = gateway.client("job", app="ungranted")
    assert refusal(job.post({"source": foreign})) == (403, "CAPABILITY_NOT_GRANTED")
    assert gateway.work() == 0


def test_the_example_turns_an_asset_into_another(gateway):
    assert gateway.cli("capability", "sync", EXAMPLES / "capabilities.yaml").status == 0
    gateway.functions["frontdesk-backend-gzip-asset"] = runpy.run_path(EXAMPLES / "gzip_asset" / "app.py")["handler"]
    client, content = gateway.client("gzip-asset", ASSET_SERVICE), b"hello " * 10_000
    route = f"{API}/capabilities/gzip-asset"
    sources = [create(client, content), create(client, url="https://a.example", contentBase64=None)]
    tasks = [ok(client.post(f"{route}/execute", json={"input": {"assetId": ok(each)["assetId"]}})) for each in sources]
    busy = [Response("<Error><Code>Busy</Code></Error>", 400)]
    gateway.emulator.intercept = lambda _, request: (
        busy.pop() if busy and request.method == "POST" and "uploadId" in request.args else None
    )
    with over_http(gateway) as url:
        services = gateway.services
        vars(gateway.admin)["services"] = replace(services, settings=replace(services.settings, public_url=url))
        gateway.work()
    packed, refused = (ok(client.get(f"{route}/tasks/{task['taskId']}")) for task in tasks)
    asset = ok(client.get(f"{API}/assets/{packed['result']['assetId']}"))

    assert (asset["fileName"], gzip.decompress(download(asset))) == ("hello.txt.gz", content)
    assert busy == []
    assert "is a URL" in refused["error"]["message"]
