"""Uploads in parts, and the storage that they hold."""

import hashlib
import json
import threading
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

from werkzeug.wrappers import Response

from frontdesk.assets import completion
from tests.assets.support import (
    API,
    HOUR,
    MIB,
    PART,
    Upload,
    asset_client,
    bytes_reserved,
    create,
    download,
    in_s3,
    left_behind,
    listed,
    ok,
    random_bytes,
    refusal,
    start,
)
from tests.support.gateway import open_gateway

CONTENT = random_bytes(2 * PART + 100)


def is_complete(request):
    return request.method == "POST" and "uploadId" in request.args


def test_an_upload_is_listed_only_when_whole(client):
    upload = Upload(client, CONTENT, metadata={"take": 2}).send(2)
    status = upload.status()

    assert status["missingParts"] == [{"first": 1, "last": 1}, {"first": 3, "last": 3}]
    assert status["arrivedBytes"] == PART
    assert upload.complete().json()["detail"] == "These parts have not arrived: 1, 3."
    assert upload.send(3, 1).status()["missingParts"] == listed(client) == []
    asset = ok(upload.complete())
    assert (asset["type"], asset["size"], asset["metadata"]) == ("VIDEO", len(CONTENT), {"take": 2})
    assert download(asset) == CONTENT


def test_a_completed_upload_stays_the_same_asset_until_that_is_deleted(gateway, client, clock):
    upload = Upload(client, b"hello").send()
    asset_id = ok(upload.complete())["assetId"]
    clock.advance(100 * HOUR)
    gateway.sweep()

    assert upload.status() == {"uploadId": upload.id, "status": "COMPLETED", "assetId": asset_id}
    assert refusal(upload.abort()) == (409, "UPLOAD_COMPLETED")
    assert refusal(client.post(f"{upload.route}/parts", json={"checksums": ["0" * 64]})) == (409, "UPLOAD_COMPLETED")
    assert ok(upload.complete())["assetId"] == asset_id
    assert download(ok(upload.complete())) == b"hello"
    ok(client.delete(f"{API}/assets/{asset_id}"))
    assert refusal(upload.complete()) == (404, "UPLOAD_NOT_FOUND")


def test_checksums_are_read_as_tools_print_them(client):
    upload, digest = Upload(client, b"hello"), hashlib.sha256(b"hello")
    in_hex, in_base64 = digest.hexdigest(), b64encode(digest.digest()).decode()
    for text in [in_hex.upper(), f"{in_hex}  -\n", f"SHA2-256(stdin)= {in_hex}", f"{in_base64}\n"]:
        [part] = client.tool("frontdesk_sign_upload_parts", uploadId=upload.id, checksums=[text])["parts"]
        assert part["headers"] == {"x-amz-checksum-sha256": in_base64}
    for checksums, code in [
        ([in_hex[:32]], "INVALID_CHECKSUM"),
        ([f"{in_hex}\n{in_hex}"], "INVALID_CHECKSUM"),
        ([hashlib.sha256().hexdigest()], "INVALID_CHECKSUM"),
        ([in_hex, in_hex], "NO_SUCH_PART"),
        ([], "INVALID_ARGUMENTS"),
    ]:
        assert refusal(client.post(f"{upload.route}/parts", json={"checksums": checksums})) == (400, code)


def test_sizes_that_s3_would_refuse_are_refused_at_the_start(gateway, client):
    assert refusal(start(client, 2**40 + 1)) == (413, "FILE_TOO_LARGE")
    assert refusal(start(client, 10_000 * PART + 1)) == (400, "TOO_MANY_PARTS")
    assert refusal(start(client, 10, partSize=PART - 1)) == refusal(start(client, -1)) == (400, "INVALID_ARGUMENTS")
    assert left_behind(gateway) == []


def test_replies_stay_small_with_ten_thousand_parts_in_pages(gateway, client):
    def every_other_part(action, request):
        if request.method != "GET" or "uploadId" not in request.args:
            return None
        after = int(request.args.get("part-number-marker", 0))
        numbers = range(after + 2, after + 2001, 2)
        parts = "".join(f"<Part><PartNumber>{n}</PartNumber><Size>{PART}</Size></Part>" for n in numbers)
        more = f"<IsTruncated>true</IsTruncated><NextPartNumberMarker>{numbers[-1]}</NextPartNumberMarker>"
        return Response(f"<ListPartsResult>{more * (numbers[-1] < 10_000)}{parts}</ListPartsResult>")

    upload_id = ok(start(client, 10_000 * PART))["uploadId"]
    gateway.emulator.intercept = every_other_part
    status = client.text("frontdesk_get_upload", uploadId=upload_id)

    assert json.loads(status)["arrivedBytes"] == 5_000 * PART
    assert len(status) < 2_000
    assert len(client.tool_error("frontdesk_complete_upload", uploadId=upload_id)) < 400


def test_another_domain_cannot_touch_an_upload(gateway, client):
    upload = Upload(client, b"hello").send()
    upload.client = other = asset_client(gateway, app="other")
    signing = other.post(f"{upload.route}/parts", json={"checksums": ["0" * 64]})
    for reply in (other.get(upload.route), signing, upload.complete(), upload.abort()):
        assert refusal(reply) == (404, "UPLOAD_NOT_FOUND")


def test_parallel_uploads_of_one_organisation_cannot_pass_its_limit():
    with open_gateway(storage_limit_bytes=10 * MIB) as gateway, ThreadPoolExecutor(8) as pool:
        clients = [asset_client(gateway, app=app) for app in ("web", "ios")]
        replies = list(pool.map(lambda client: start(client, 3 * MIB), clients * 4))

        assert sorted(reply.status_code for reply in replies) == [201] * 3 + [409] * 5
        assert refusal(create(clients[0], bytes(MIB + 1))) == (409, "STORAGE_LIMIT_REACHED")
        ok(create(clients[0], bytes(MIB)))
        rival = asset_client(gateway, org="rival")
        assert refusal(start(rival, 10 * MIB + 1)) == (409, "STORAGE_LIMIT_REACHED")
        ok(start(rival, 10 * MIB))


def test_racing_aborts_and_deletions_give_storage_back_once(gateway, client):
    ok(create(client, b"kept"))
    routes = [Upload(client, b"hello").send().route, f"{API}/assets/{ok(create(client))['assetId']}"]
    with ThreadPoolExecutor(8) as pool:
        assert {reply.status_code for reply in pool.map(client.delete, routes * 4)} <= {200, 404}
    assert (bytes_reserved(gateway), len(in_s3(gateway))) == (4, 1)


def test_an_unused_upload_expires_in_an_hour_and_an_idle_one_in_three_days(gateway, client, clock):
    def after(hours):
        clock.advance(hours * HOUR + 1)
        gateway.sweep()
        return [client.get(upload.route).status_code for upload in (unused, idle)], bytes_reserved(gateway)

    unused, idle = Upload(client, b"a"), Upload(client, b"hello").send()
    assert after(0.9) == ([200, 200], 6)
    assert after(0.1) == after(70) == ([404, 200], 5)
    idle.sign(1)
    assert after(71) == ([404, 200], 5)
    assert after(1) == after(1) == ([404, 404], 0)
    assert left_behind(gateway) == []
    assert gateway.emulator.calls.count("Scan") == 7  # All are this test's own.


def test_a_slow_complete_answers_in_time_and_finishes_on_a_later_call(gateway, client, monkeypatch):
    upload, finish = Upload(client, b"hello").send(), threading.Event()
    gateway.emulator.intercept = lambda action, request: finish.wait() and None if is_complete(request) else None
    with monkeypatch.context() as patch:
        patch.setattr(completion, "JOIN_TIMEOUT_SECONDS", 0.05)
        reply = upload.complete()
    finish.set()

    assert (*refusal(reply), reply.headers["retry-after"]) == (503, "UPLOAD_COMPLETING", "3")
    assert download(ok(upload.complete())) == b"hello"
    assert len(listed(client)) == 1


def test_an_error_inside_a_200_from_complete_makes_no_asset(gateway, client):
    upload, error = Upload(client, b"hello").send(), "  <Error><Code>InternalError</Code><Message>x</Message></Error>"
    gateway.emulator.intercept = lambda action, request: Response(error) if is_complete(request) else None

    assert refusal(upload.complete()) == (503, "STORAGE_UNAVAILABLE")
    assert listed(client) == []
    gateway.emulator.intercept = None
    assert download(ok(upload.complete())) == b"hello"
