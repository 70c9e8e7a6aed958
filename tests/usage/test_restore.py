import json
import os

import pytest

from frontdesk_cli.data import restore
from tests.access.support import dynamodb_fails, outcome, ping, succeed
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

        missing = [entry for entry in before - everything(new) if "Uploads" not in entry]
        assert ["waiting" in entry for entry in missing] == [True]
        assert outcome(ping(new.client_with(key))) == 200
        clock.advance(3600)
        new.sweep()
        assert (new.work(), len(job.events)) == (0, 1)
        assert outcomes(new, "--org", "globex") == {"succeeded": 4, "outcomeUnknown": 1}
        assert "has data already" in new.cli("restore", describe(gateway, tmp_path)).err
    assert everything(gateway) == before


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
