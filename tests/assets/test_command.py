"""frontdesk upload"""

import json
import os
import subprocess
import sys
import threading
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

import pytest
import urllib3
from werkzeug.wrappers import Response

from frontdesk.access.caller import ASSET_SERVICE
from frontdesk_cli.state import state_folder
from frontdesk_cli.upload import client as calls
from frontdesk_cli.upload import local_file, sending
from frontdesk_cli.upload.journal import Journal
from tests.assets.support import HOUR, MIB, PART, bytes_reserved, download, in_s3, listed, over_http, random_bytes
from tests.support.clients import run_cli
from tests.support.processes import FRONTDESK, free_port, running, wait_until
from tests.support.published import s3_error
from tests.support.servers import http_server

CONTENT = random_bytes(2 * PART + 100)


class Storage:
    """Watches the parts that reach S3. `before(number)` can answer in its place."""

    def __init__(self):
        self.parts, self.requests, self.before = [], [], lambda number: None

    def __call__(self, action, request):
        if request.method != "PUT" or "partNumber" not in request.args:
            return None
        self.parts.append(number := int(request.args["partNumber"]))
        self.requests.append(f"{request.url} {request.headers}")
        if instead := self.before(number):
            request.get_data()
        return instead


@pytest.fixture
def storage(gateway, monkeypatch):
    monkeypatch.setattr(local_file, "USUAL_PART_BYTES", PART)
    monkeypatch.setattr(sending, "PAUSES_SECONDS", (0, 0))
    monkeypatch.setattr(calls, "PAUSES_SECONDS", (0, 0))
    gateway.emulator.intercept = watcher = Storage()
    with over_http(gateway) as url:
        os.environ.update(FRONTDESK_URL=url, FRONTDESK_KEY=gateway.key(ASSET_SERVICE))  # The gateway restores it.
        yield watcher


@pytest.fixture
def file(tmp_path):
    (tmp_path / "talk.mp4").write_bytes(CONTENT)
    return tmp_path / "talk.mp4"


def upload(*arguments):
    run = run_cli("upload", *arguments)
    assert run.status == 0, run.err
    return json.loads(run.out)


@contextmanager
def forward_proxy():
    """Yields its address, and the method and login of each request that it passes on."""
    seen = []

    class Forward(BaseHTTPRequestHandler):
        def forward(self):
            seen.append((self.command, self.headers["Proxy-Authorization"]))
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = urllib3.request(self.command, self.path, body=body, headers=dict(self.headers))
            self.send_response_only(reply.status)
            self.send_header("Content-Type", reply.headers.get("Content-Type", ""))
            self.end_headers()
            self.wfile.write(reply.data)

    for method in ("GET", "POST", "PUT"):
        setattr(Forward, f"do_{method}", Forward.forward)
    with http_server(Forward) as server:
        yield f"127.0.0.1:{server.server_port}", seen


def stop_before_the_last_part(gateway, storage, file):
    s3, bucket = gateway.services.client("s3"), gateway.services.settings.data_bucket

    def others_arrived():
        [started] = s3.list_multipart_uploads(Bucket=bucket)["Uploads"]
        return len(s3.list_parts(Bucket=bucket, Key=started["Key"], UploadId=started["UploadId"]).get("Parts", [])) == 2

    storage.before = lambda number: number == 3 and wait_until(others_arrived) and s3_error(500, "InternalError")
    run = run_cli("upload", file)
    assert run.status == 1
    assert "part 3: 500 InternalError" in run.err
    assert "same command" in run.err
    storage.before, storage.parts = lambda number: None, []


def overwrite_first_byte(file):
    """As a tool that keeps the size and the modification time would."""
    before = file.stat()
    with file.open("r+b") as opened:
        opened.write(b"!")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_parts_go_in_parallel_and_storage_never_sees_the_key(storage, file):
    together = threading.Barrier(3, timeout=60)
    storage.before = lambda number: together.wait() and None
    url, key = os.environ.pop("FRONTDESK_URL"), os.environ.pop("FRONTDESK_KEY")
    options = ["--url", f"{url}/api/open/v1/mcp", "--key", f"{key}\n", "--metadata", '{"take": 2}', "--title", "Talk"]
    asset = upload(file, *options)

    assert (asset["type"], asset["title"], asset["metadata"]) == ("VIDEO", "Talk", {"take": 2})
    assert download(asset) == CONTENT
    assert sorted(storage.parts) == [1, 2, 3]
    assert not any(key in request or "Authorization" in request for request in storage.requests)
    assert list((state_folder() / "uploads").glob("*.json")) == []


@pytest.mark.parametrize(("name", "shown"), [("空 'file'", "空 'file'"), (os.fsdecode(b"caf\xe9"), "caf\ufffd")])
def test_an_empty_file_of_any_name_uploads(storage, tmp_path, name, shown):
    (tmp_path / name).touch()
    asset = upload(tmp_path / name)
    assert (asset["fileName"], asset["size"], download(asset)) == (shown, 0, b"")


def test_a_failed_or_expired_part_is_sent_again_to_a_fresh_url(gateway, storage, file):
    failures = [s3_error(503, "SlowDown"), s3_error(403, "AccessDenied")]
    storage.before = lambda number: failures.pop() if number == 3 and failures else None

    assert download(upload(file)) == CONTENT
    assert sorted(storage.parts) == [1, 2, 3, 3, 3]
    assert [facts.get("operation") for facts in gateway.log].count("sign_upload_parts") == 3


def test_a_gateway_that_fails_for_a_moment_is_called_again(gateway, storage, tmp_path):
    failures = [Response('{"__type": "AccessDeniedException"}', 400)]
    gateway.emulator.intercept = lambda action, _: failures.pop() if action == "GetItem" and failures else None
    (tmp_path / "a").write_bytes(b"hello")

    assert download(upload(tmp_path / "a")) == b"hello"
    assert 503 in [facts["status"] for facts in gateway.log]


def test_a_killed_upload_resumes_and_sends_no_finished_part_again(gateway, client, storage, file):
    file.write_bytes(content := random_bytes(16 * MIB + 100))
    killed = threading.Event()
    storage.before = lambda number: number == 2 and killed.wait() and s3_error(500, "InternalError")
    with running([*FRONTDESK, "upload", file]) as process:
        wait_until(lambda: len(storage.parts) == 2)
        route = f"/api/open/v1/uploads/{in_s3(gateway)[0].removeprefix('assets/')}"
        wait_until(lambda: client.get(route).json()["arrivedBytes"])
        process.kill()
    killed.set()
    storage.before, storage.parts = lambda number: None, []
    command = [sys.executable, "-X", "importtime", "-m", "frontdesk_cli", "upload", file]
    resumed = subprocess.run(command, capture_output=True, text=True, check=True)

    assert storage.parts == [2]
    assert download(json.loads(resumed.stdout)) == content
    assert "botocore" not in resumed.stderr
    assert "pydantic" not in resumed.stderr


@pytest.mark.parametrize("options", [[], ["--title", "Second"]])
def test_a_second_upload_of_a_file_is_refused_until_the_first_has_ended(storage, file, options):
    second_has_run = threading.Event()
    storage.before = lambda number: second_has_run.wait(60) and None
    with ThreadPoolExecutor(1) as pool:
        command = [*FRONTDESK, "upload", file, "--title", "First"]
        first = pool.submit(subprocess.run, command, capture_output=True, text=True)
        wait_until(lambda: storage.parts)
        second = run_cli("upload", file, *options)
        second_has_run.set()

    assert (second.status, "Another command is uploading" in second.err) == (1, True)
    asset = json.loads(first.result().stdout)
    assert (asset["title"], download(asset)) == ("First", CONTENT)
    assert upload(file, *options)["assetId"] != asset["assetId"]


def test_a_file_that_was_only_touched_still_resumes(gateway, storage, file):
    stop_before_the_last_part(gateway, storage, file)
    file.touch()
    assert download(upload(file)) == CONTENT
    assert storage.parts == [3]


def test_a_file_that_changed_between_runs_starts_again(gateway, storage, file):
    stop_before_the_last_part(gateway, storage, file)
    overwrite_first_byte(file)
    assert download(upload(file)) == b"!" + CONTENT[1:]
    assert (bytes_reserved(gateway), len(in_s3(gateway))) == (len(CONTENT), 1)


def test_an_upload_that_expired_between_runs_starts_again(gateway, storage, file, clock):
    stop_before_the_last_part(gateway, storage, file)
    clock.advance(73 * HOUR)
    gateway.sweep()
    assert download(upload(file)) == CONTENT


@pytest.mark.parametrize("change", [overwrite_first_byte, lambda file: os.truncate(file, 10 * PART)])
def test_a_file_that_changes_while_it_is_sent_makes_no_asset(gateway, client, storage, file, change):
    storage.before = lambda number: change(file) if number == 3 else None
    run = run_cli("upload", file)

    assert (run.status, "changed while it was being sent" in run.err) == (1, True)
    assert (listed(client), in_s3(gateway), bytes_reserved(gateway)) == ([], [], 0)


def test_an_upload_works_where_no_journal_can_be_written(storage, tmp_path):
    (tmp_path / "a").write_bytes(b"hello")
    os.environ["XDG_STATE_HOME"] = str(tmp_path / "a")
    run = run_cli("upload", tmp_path / "a")
    assert (download(json.loads(run.out)), run.err.count("cannot be resumed")) == (b"hello", 1)


def test_a_damaged_journal_starts_again_and_a_newer_one_is_refused(storage, tmp_path):
    (file := tmp_path / "a").write_bytes(b"hello")
    journal = Journal(os.environ["FRONTDESK_URL"], file).path
    journal.parent.mkdir(parents=True, exist_ok=True)
    for text in ["", "{}", '{"format": 1}']:
        journal.write_text(text)
        assert download(upload(file)) == b"hello"
    journal.write_text('{"format": 2}')
    assert "newer Frontdesk" in run_cli("upload", file).err


def test_the_address_of_the_docs_server_also_names_the_stack(storage, tmp_path):
    (tmp_path / "a").write_bytes(b"hello")
    assert download(upload(tmp_path / "a", "--url", f"{os.environ['FRONTDESK_URL']}/mcp")) == b"hello"


def test_a_proxy_carries_the_calls_and_the_parts_unless_no_proxy_names_the_host(storage, tmp_path, monkeypatch):
    (tmp_path / "a").write_bytes(b"hello")
    with forward_proxy() as (address, seen):
        monkeypatch.setenv("http_proxy", f"http://ada:p%40ss@{address}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        upload(tmp_path / "a")
        assert seen == []
        monkeypatch.setenv("no_proxy", "")
        asset = upload(tmp_path / "a")

    assert download(asset) == b"hello"
    assert set(seen) == {(method, f"Basic {b64encode(b'ada:p@ss').decode()}") for method in ("GET", "POST", "PUT")}


def test_mistakes_get_a_plain_message(gateway, storage, file):
    for arguments, words in [
        ([file.parent], "not a regular file"),
        ([file.parent / "absent"], "No such file"),
        ([file, "--key", "sk-frontdesk-wrong"], "key"),
        ([file, "--key", "sk-ключ"], "characters"),
        ([file, "--key", gateway.key(app="other")], "not granted"),
        ([file, "--url", "127.0.0.1"], "must look like"),
        ([file, "--url", "http://127.0.0.1:port"], "Cannot reach"),
        ([file, "--url", f"http://127.0.0.1:{free_port()}"], "Cannot reach"),
        ([file, "--url", gateway.emulator.endpoint], "Check the URL"),
        ([file, "--metadata", "[]"], "JSON object"),
    ]:
        run = run_cli("upload", *arguments)
        assert (run.status, words in run.err, "partSize" in run.err) == (1, True, False), run.err
    del os.environ["FRONTDESK_KEY"]
    assert "FRONTDESK_KEY" in run_cli("upload", file).err
    assert bytes_reserved(gateway) == 0
