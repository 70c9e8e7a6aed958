import io
import itertools
import json
import time

import pytest

from frontdesk_cli.data import erase, storage
from tests.access.support import outcome, ping, put_record, succeed
from tests.support.capabilities import succeeded
from tests.support.samples import MOMENT, SAMPLES, load_stores, read
from tests.usage.support import add_customer, everything


@pytest.fixture
def job(gateway, offer):
    """A capability of the organisation acme, on a stack whose owner has turned on versioning."""
    bucket = gateway.services.settings.data_bucket
    gateway.services.client("s3").put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    return offer(mode="async")


def erase_and_compare(gateway, org, others):
    """Erase, and check that exactly `others` and one audit record are left."""
    run = gateway.cli("org", "erase", org, "--yes")
    assert (run.status, run.err) == (0, "")
    left = everything(gateway)
    [added] = left - others
    assert '"org.erase"' in added
    assert others <= left


def lines(folder, section):
    return [json.loads(line) for line in (folder / f"{section}.jsonl").read_bytes().splitlines()]


def test_erasing_leaves_nothing_and_touches_no_name_that_is_a_prefix_or_longer(gateway, job):
    neighbours = [add_customer(gateway, org) for org in ("acme", "acme-eu-2")]
    gateway.work()
    others = everything(gateway)
    client = add_customer(gateway, "acme-eu")
    erase_and_compare(gateway, "acme-eu", others)
    assert [outcome(ping(each)) for each in (client, *neighbours)] == [(401, "KEY_INVALID"), 200, 200]


def test_files_are_erased_after_the_items_and_audit_records_that_named_them_are_gone(gateway, job, clock):
    gateway.sweep()
    others = everything(gateway)
    add_customer(gateway, "globex")
    clock.advance(3601)
    gateway.sweep()
    for table in (gateway.services.work_table, gateway.services.audit.table):
        items = map(storage.plain, list(storage.stored_items(table)))
        storage.delete_items(table, [item for item in items if "ttl" in item and "globex" in str(item)])
    erase_and_compare(gateway, "globex", others)


def test_an_erasure_that_is_killed_again_and_again_finishes_when_rerun(gateway, job, monkeypatch):
    others = everything(gateway)
    client = add_customer(gateway, "globex")
    monkeypatch.setattr(storage, "MAX_BATCH_WRITES", 7)
    write_batch, batches = storage._write_batch, itertools.count()

    def write_and_die(table, writes):
        write_batch(table, writes)
        if next(batches) % 2 == 0:
            raise KeyboardInterrupt

    monkeypatch.setattr(storage, "_write_batch", write_and_die)
    for attempt in range(20):
        if gateway.cli("org", "erase", "globex", "--yes").status == 0:
            break
        assert ping(client).status_code in {401, 403}, attempt
    assert attempt > 2
    [added] = everything(gateway) ^ others
    assert '"org.erase"' in added


def test_a_job_that_ends_after_the_erasure_stores_nothing(gateway, offer):
    def erase_then_finish(event):
        succeed(gateway, "org", "erase", "acme", "--yes")
        return succeeded("x" * 100_000)

    job = offer(erase_then_finish, mode="async")
    job.start()
    gateway.work()
    [left] = [entry for entry in everything(gateway) if "acme" in entry or "Bucket" in entry]
    assert '"org.erase"' in left


@pytest.mark.parametrize("typed", ["", "yes\n", "acm\n"])
def test_erasing_asks_for_the_name_first(gateway, monkeypatch, typed):
    gateway.key()
    before = everything(gateway)
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    assert "Nothing was erased" in gateway.cli("org", "erase", "acme").err
    assert everything(gateway) == before
    monkeypatch.setattr("sys.stdin", io.StringIO("acme\n"))
    assert "Erased the organisation acme" in succeed(gateway, "org", "erase", "acme")


def test_on_a_deployed_stack_erasing_waits_for_requests_that_are_under_way(gateway, monkeypatch):
    client, seen = gateway.client(), []
    vars(gateway.admin).update(name="owner", sandbox=False)
    monkeypatch.setattr(time, "sleep", lambda seconds: seen.append((seconds, outcome(ping(client)))))
    erase.erase_organisation(gateway.admin, "acme", print)
    assert seen == [(30, (403, "SUSPENDED"))]


def test_an_export_has_all_of_one_organisations_data_and_no_secret(gateway, job, tmp_path):
    add_customer(gateway, "globex-eu")
    client = add_customer(gateway, "globex")
    put_record(client, key="../é\n", value=None)
    folder = tmp_path / "export"
    succeed(gateway, "org", "export", "globex", "--out", folder)

    assert {record["value"] for record in lines(folder, "records")} >= {"globex note", "kept"}
    [asset] = lines(folder, "assets")
    assert (asset["fileName"].endswith("kept.txt"), (folder / asset["file"]).read_bytes()) == (True, b"hi")
    assert [path.read_bytes() for path in folder.glob("old-versions/assets/*")] == [b"gone"]
    finished, waiting = sorted(lines(folder, "tasks"), key=lambda task: "input" in task)
    assert (read(folder / finished["resultFile"]), waiting["input"]) == (
        {"text": "globex" * 50_000},
        {"text": "waiting"},
    )
    assert {upload["state"] for upload in lines(folder, "uploads")} == {"OPEN", "COMPLETED", "DISCARDED"}
    assert {holder["name"] for holder in lines(folder, "holders")} == {"globex", "web", "ada"}
    assert [row["succeeded"] for row in lines(folder, "usage") if row["capabilityKey"] == "job"] == [1]
    assert lines(folder, "audit")[-1]["action"] == "org.export"
    assert read(folder / "manifest.json")["counts"]["keys"] == 3

    text = "".join(path.read_text(encoding="utf-8") for path in folder.rglob("*") if path.is_file())
    digests = [key.digest for key in gateway.admin.keyring.of_organisation("globex")]
    assert [word for word in ("globex-eu", "acme", "frontdesk-backend-", *digests) if word in text] == []
    assert "not an empty folder" in gateway.cli("org", "export", "globex", "--out", folder).err


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_what_an_earlier_release_stored_is_exported_and_erased(gateway, sample, tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: MOMENT + 1)
    load_stores(gateway, sample)

    succeed(gateway, "org", "export", "acme", "--out", tmp_path)
    counts = read(tmp_path / "manifest.json")["counts"]
    assert [counts[section] for section in ("keys", "records", "assets", "tasks", "files")] == [5, 1, 1, 2, 1]
    shared = ("globex", '"S": "audit#*"', '"pk": {"S": "capabilities"}', '"S": "capabilities#catalog"')
    erase_and_compare(gateway, "acme", {entry for entry in everything(gateway) if any(map(entry.count, shared))})


def test_a_file_whose_owner_is_not_recorded_is_named_and_left(gateway):
    gateway.key()
    location = {"Bucket": gateway.services.settings.data_bucket, "Key": "assets/upload_old"}
    gateway.services.client("s3").put_object(**location, Body=b"?")
    assert "assets/upload_old" in gateway.cli("org", "erase", "acme", "--yes").err
    assert gateway.services.client("s3").get_object(**location)["Body"].read() == b"?"
