import csv
import io
import time
from datetime import datetime

import pytest

from frontdesk.access.caller import ASSET_SERVICE, DATA_SERVICE
from frontdesk.access.keys import id_of
from frontdesk.access.ledger import ExecutionOutcome
from frontdesk.capabilities.owner import TaskOwner
from tests.access.support import as_json, outcome, put_record, succeed
from tests.support.capabilities import API
from tests.usage.support import outcomes

ZEROS = dict.fromkeys(["succeeded", "failed", "notRun", "outcomeUnknown", "docsCalls", "storedBytes"], 0)


@pytest.fixture
def keys(gateway, monkeypatch):
    """Three keys of acme and one of acme-2 each put a record of 6 bytes, on the last day of May and again in June."""
    holders = [{"app": "web"}, {"agent": "ada"}, {"agent": "ada"}, {"org": "acme-2"}]
    keys = [gateway.key(DATA_SERVICE, ASSET_SERVICE, **holder) for holder in holders]
    for moment in ("2040-05-31T23:59:59Z", "2040-06-01T00:00:00Z"):
        monkeypatch.setattr(time, "time", datetime.fromisoformat(moment).timestamp)
        for key in keys:
            put_record(gateway.client_with(key)).raise_for_status()
    gateway.client_with(keys[0]).tool("frontdesk_create_asset", contentBase64="aGk=", fileName="a.txt")
    return keys


def row(capability_key, organisation="acme", **fields):
    return {"organisation": organisation, "capabilityKey": capability_key} | ZEROS | fields


def test_usage_is_reported_by_organisation_holder_key_or_day_and_outlives_the_audit_trail(gateway, keys, monkeypatch):
    monkeypatch.setattr(time, "time", datetime.fromisoformat("2050-01-01T00:00Z").timestamp)
    assert gateway.audit() == []
    assert as_json(gateway, "usage") == [
        row(DATA_SERVICE, succeeded=6, storedBytes=18),
        row(ASSET_SERVICE, storedBytes=2),
        row(DATA_SERVICE, "acme-2", succeeded=2, storedBytes=6),
    ]

    def executions(by, column):
        rows = as_json(gateway, "usage", "--org", "acme", "--by", by)
        return {row[column]: row["succeeded"] for row in rows if row["succeeded"]}

    assert executions("holder", "holder") == {"ada": 4, "web": 2}
    assert executions("key", "keyId") == {id_of(key): 2 for key in keys[:3]}
    assert executions("day", "day") == {"2040-05-31": 3, "2040-06-01": 3}
    assert succeed(gateway, "usage").split()[:4] == ["ORGANISATION", "CAPABILITY", "KEY", "SUCCEEDED"]


def test_periods_that_meet_count_each_day_once(gateway, keys):
    assert outcomes(gateway, "--since", "2040-05-01", "--until", "2040-06-01") == {"succeeded": 4}
    assert outcomes(gateway, "--since", "2040-06-01", "--until", "2040-07-01") == {"succeeded": 4}
    assert outcomes(gateway, "--since", "2040-06-02") == {}
    assert "start of 2040-05-31" in gateway.cli("usage", "--since", "2h").err
    assert "must be later" in gateway.cli("usage", "--since", "2040-06-01", "--until", "2040-06-01").err
    assert "no organisation acm" in gateway.cli("usage", "--org", "acm").err


def test_only_an_admin_key_reads_usage_and_only_its_own_organisations(gateway, keys):
    admin = gateway.client(org="acme-2", admin=True)
    reply = admin.get(f"{API}/usage", params={"since": "2040-06-01"})
    assert reply.json() == {"usage": [row(DATA_SERVICE, "acme-2", succeeded=1, storedBytes=6)]}
    assert outcome(gateway.client_with(keys[0]).get(f"{API}/usage")) == (403, "ADMIN_KEY_NEEDED")
    for query in ("organisation=acme", "by=week", "since=May", "since=2040-06-01&until=2040-05-01"):
        assert outcome(admin.get(f"{API}/usage?{query}")) == (400, "INVALID_ARGUMENTS")


def test_a_name_stays_text_in_a_spreadsheet(gateway):
    gateway.key()
    names = ['=HYPERLINK("x","y")', " +1", "@ada", "-2;=3", "\t=1", "Zoë, the second"]
    for number, name in enumerate(names):
        fields = {"organisation": "acme", "key_id": "k", "kind": "TEAM_APP_KEY", "domain": f"acme/person/{number}"}
        gateway.services.ledger.add(TaskOwner(subject=name, **fields), f"job{number}", ExecutionOutcome.SUCCEEDED, 1)
    rows = list(csv.DictReader(io.StringIO(succeed(gateway, "usage", "--by", "holder", "--csv"))))
    assert [row["holder"] for row in rows] == [*(f"'{name}" for name in names[:4]), "\\t=1", names[5]]
    assert {(row["holderKind"], row["succeeded"]) for row in rows} == {("person", "1")}


def test_an_empty_report_still_has_its_headings(gateway):
    assert succeed(gateway, "usage", "--csv").startswith('"organisation","capabilityKey","succeeded"')
