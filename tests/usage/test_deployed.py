"""Usage, erasing and restoring on ministack, where the functions have the template's roles."""

import json
import os
import shutil

import httpx
import pytest

from frontdesk.access.caller import ASSET_SERVICE, DATA_SERVICE
from frontdesk_cli.data import erase
from tests.access.support import DOCS, RECORDS, outcome, put_record
from tests.support.capabilities import API
from tests.support.docs import HANDBOOK, write_files
from tests.support.manual import page

pytestmark = pytest.mark.services


def succeed(stack, *arguments):
    run = stack.cli(*arguments)
    assert run.status == 0, run.err
    return run.out


def test_a_customer_is_counted_restored_into_a_new_stack_and_erased_there(
    ministack, sam_project, deployment, tmp_path, monkeypatch
):
    key = deployment.key(DOCS, DATA_SERVICE, ASSET_SERVICE, org="billed", admin=True)
    succeed(deployment, "org", "limit", "billed", "--quota", "9/month")
    write_files(tmp_path / "docs", HANDBOOK)
    succeed(deployment, "publish", tmp_path / "docs")
    assert put_record(deployment.gateway(key)).json()["quotaRemaining"] == 8
    asset = deployment.gateway(key).tool("frontdesk_create_asset", contentBase64="aGk=", fileName="a.txt")
    hits = deployment.docs(key).tool("search_docs", query="scan a barcode")
    usage = deployment.gateway(key).get(f"{API}/usage").json()["usage"]
    assert [(row["succeeded"], row["docsCalls"], row["storedBytes"]) for row in usage] == [
        (1, 0, 6),
        (0, 1, 0),
        (0, 0, 2),
    ]

    assert "frontdesk restore old.json --stack frontdesk-2" in page("operating.md")
    described = deployment.client("cloudformation").describe_stacks(StackName=deployment.name)
    (tmp_path / "old.json").write_text(json.dumps(described, default=str), encoding="utf-8")
    project = shutil.copytree(sam_project, tmp_path / "project", copy_function=os.link)
    new = ministack.deploy(project, "frontdesk-2")
    try:
        succeed(new, "restore", tmp_path / "old.json")
        client = new.gateway(key)
        assert client.get(f"{API}/usage").json()["usage"] == usage
        record = client.post(RECORDS, json={"input": {"action": "get", "key": "note"}}).json()
        assert (record["result"]["value"], record["quotaRemaining"]) == ("kept", 5)
        download = client.tool("frontdesk_get_asset", assetId=asset["assetId"])["downloadUrl"]
        assert httpx.get(download, trust_env=False).text == "hi"
        assert len(new.docs(key).tool("search_docs", query="scan a barcode")) == len(hits) > 0

        monkeypatch.setattr(erase, "REQUEST_SECONDS", 0)
        assert "1 file" in succeed(new, "org", "erase", "billed", "--yes")
        assert outcome(put_record(client)) == (401, "KEY_INVALID")
        assert outcome(put_record(deployment.gateway(key))) == 200
    finally:
        # A second stack would change which one the commands of other tests choose.
        ministack.client("cloudformation").delete_stack(StackName=new.name)
        shutil.rmtree(project)
