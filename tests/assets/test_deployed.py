"""Assets on a deployed stack, where the functions and the URLs that they sign have only the template's rights."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from frontdesk.access.caller import ASSET_SERVICE
from frontdesk.assets.items import upload_key
from frontdesk.tables import Update
from tests.assets.support import (
    API,
    MIB,
    PART,
    Upload,
    create,
    download,
    in_s3,
    listed,
    ok,
    random_bytes,
    refusal,
    start,
)
from tests.support.clients import run_cli
from tests.support.processes import wait_until

pytestmark = pytest.mark.services


def test_the_gateways_role_can_take_an_asset_through_its_life(deployment, tmp_path):
    key, before = deployment.key(ASSET_SERVICE, org="lifecycle"), in_s3(deployment.admin)
    client = deployment.gateway(key)
    (tmp_path / "a.mp4").write_bytes(content := random_bytes(16 * MIB + 1))
    run = run_cli("upload", tmp_path / "a.mp4", "--url", deployment.url, "--key", key)
    form = client.post(f"{API}/assets", files={"file": ("封面.png", content[: 4 * MIB])})

    assert download(json.loads(run.out)) == content
    assert download(ok(form)) == content[: 4 * MIB]
    unfinished = Upload(client, content[: PART + 1]).send(2)
    assert refusal(unfinished.complete()) == (409, "PARTS_MISSING")
    ok(unfinished.abort())
    for asset in listed(client):
        ok(client.delete(f"{API}/assets/{asset['assetId']}"))
    assert set(in_s3(deployment.admin)) <= set(before)


def test_racing_uploads_cannot_pass_the_default_limit(deployment):
    client = deployment.gateway(deployment.key(ASSET_SERVICE, org="racing"))
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda _: start(client, 40 * 2**30), range(3)))
    assert sorted(reply.status_code for reply in replies) == [201, 201, 409]


def test_the_workers_role_can_settle_abandoned_uploads(deployment):
    client, services = deployment.gateway(deployment.key(ASSET_SERVICE, org="sweeping")), deployment.admin.services
    abandoned, joined = Upload(client, b"abandoned").send(), Upload(client, b"joined").send()
    # What a function leaves when it dies just after S3 has joined the parts.
    s3, place = deployment.client("s3"), {"Bucket": deployment.outputs["DataBucket"], "Key": f"assets/{joined.id}"}
    s3.put_object(**place, Body=b"joined")
    keys = [upload_key("sweeping/app/web", upload.id) for upload in (abandoned, joined)]
    for due in (keys, keys[:1]):
        for key in due:
            services.work_table.update(Update(key, {"dueAt": 1}))
        event = json.dumps({"source": "aws.events", "detail-type": "Scheduled Event"})
        reply = deployment.client("lambda").invoke(FunctionName=deployment.outputs["WorkerFunction"], Payload=event)
        assert "FunctionError" not in reply

    assert services.work_table.get(keys[0]) is None
    assert f"assets/{abandoned.id}" not in in_s3(deployment.admin)
    assert [asset["size"] for asset in listed(client)] == [len(b"joined")]


def test_the_deployed_example_turns_an_asset_into_another(deployment):
    assert deployment.cli("capability", "sync", deployment.ministack.examples / "capabilities.yaml").status == 0
    client = deployment.gateway(deployment.key(ASSET_SERVICE, "gzip-asset", org="packing"))
    route, given = f"{API}/capabilities/gzip-asset", {"assetId": ok(create(client))["assetId"]}
    task_route = f"{route}/tasks/{ok(client.post(f'{route}/execute', json={'input': given}))['taskId']}"
    wait_until(lambda: ok(client.get(task_route))["status"] not in {"QUEUED", "RUNNING"}, every=0.5)
    asset_id = ok(client.get(task_route))["result"]["assetId"]

    assert gzip.decompress(download(ok(client.get(f"{API}/assets/{asset_id}")))) == b"hello"
