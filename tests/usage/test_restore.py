import json
import os

import pytest

from frontdesk.access.caller import ASSET_SERVICE
from frontdesk_cli.data import restore
from tests.access.support import as_json, dynamodb_fails, outcome, ping, succeed
from tests.support.gateway import open_gateway
from tests.usage.support import add_customer, everything, outcomes


def describe(gateway, folder, **changes):
    outputs = [
        {"OutputKey": key, "OutputValue": value} for key, value in (gateway.admin.stack.outputs | changes).items()
    ]
    path = folder / "old.json"
    path.write_text(json.dumps({"Stacks": [{"Outputs": outputs}]}), encoding="utf-16")  # as PowerShell saves it
    return path


def test_a_restore_resumes_copies_everything_and_runs_no_unfinished_task(gateway, offer, tmp_path, clock):
    job = offer(mode="async")
    key = add_customer(gateway, "globex").headers["authorization"].removeprefix("Bearer ")
    before = everything(gateway)
    with open_gateway() as new:
        access_table = new.services.settings.access_table.encode()
        new.emulator.intercept = lambda action, request: (
            action == "BatchWriteItem" and access_table in request.get_data() and dynamodb_fails("AccessDenied")
        )
        assert new.cli("restore", describe(gateway, tmp_path)).status == 1
        new.emulator.intercept = None
        assert "OUTCOME_UNKNOWN" in succeed(new, "restore", describe(gateway, tmp_path))

        changed_by_aborting = ("Uploads", '"S": "OPEN"', '"S": "open#', '"S": "storage#')
        missing = [entry for entry in before - everything(new) if not any(map(entry.count, changed_by_aborting))]
        assert ["waiting" in entry for entry in missing] == [True]
        assert outcome(ping(new.client_with(key))) == 200
        stored = {row["capabilityKey"]: row["storedBytes"] for row in as_json(new, "usage", "--org", "globex")}
        assert stored[ASSET_SERVICE] == len("hi")
        clock.advance(3600)
        new.sweep()
        assert (new.work(), len(job.events)) == (0, 1)
        assert outcomes(new, "--org", "globex") == {"succeeded": 6, "outcomeUnknown": 1}
        assert "has data already" in new.cli("restore", describe(gateway, tmp_path)).err
    assert everything(gateway) == before


def test_an_unfinished_upload_is_aborted_so_that_its_caller_starts_again(gateway, tmp_path):
    key = gateway.key(ASSET_SERVICE)
    started = gateway.client_with(key).tool("frontdesk_start_upload", fileName="open.bin", size=10)
    with open_gateway() as new:
        succeed(new, "restore", describe(gateway, tmp_path))
        client = new.client_with(key)
        assert "Start a new upload" in client.tool_error("frontdesk_get_upload", uploadId=started["uploadId"])
        assert as_json(new, "usage") == []  # It holds no storage.


def test_an_object_too_large_for_one_copy_goes_in_parts(gateway, tmp_path, monkeypatch):
    monkeypatch.setattr(restore, "MAX_COPY_BYTES", 5 * 2**20)
    s3, content = gateway.services.client("s3"), os.urandom(5 * 2**20 + 3)
    s3.put_object(Bucket=gateway.services.settings.data_bucket, Key="assets/a", Body=content, Metadata={"kept": "yes"})
    with open_gateway() as new:
        succeed(new, "restore", describe(gateway, tmp_path))
        copy = s3.get_object(Bucket=new.services.settings.data_bucket, Key="assets/a")
        assert (copy["Body"].read() == content, copy["Metadata"]) == (True, {"kept": "yes"})


@pytest.mark.parametrize(
    ("changes", "message"), [({"Namespace": "acme"}, "Namespace=acme"), ({"WorkTable": "misspelt"}, "not found")]
)
def test_a_wrong_source_changes_nothing(gateway, tmp_path, changes, message):
    assert "that you are restoring into" in gateway.cli("restore", describe(gateway, tmp_path)).err
    with open_gateway() as new:
        assert message in new.cli("restore", describe(gateway, tmp_path, **changes)).err
        assert everything(new) == set()
