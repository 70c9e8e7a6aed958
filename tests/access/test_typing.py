"""What people type at the admin commands, typos included."""

import shlex
import time

import pytest

from frontdesk.access.caller import DATA_SERVICE
from frontdesk.wording import timestamp
from tests.access.support import DOCS, ENTRY, as_json, stored_items
from tests.support.gateway import open_gateway

NOW = 2_200_000_000  # 3,200 s before 2039-09-19


@pytest.fixture(scope="module")
def gateway():
    with open_gateway() as opened:
        opened.key(org="acme")
        opened.key(org="globex")
        yield opened


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("key create --org acmee", "Did you mean acme?"),
        ("key create --org acme --app webb", "Did you mean web?"),
        ("key create --org 'Acme Corp'", "lower-case letters"),
        ("key create --org newco --app a/b", "cannot be a name"),
        ("key create --org newco --app ''", "cannot be a name"),
        ("key create --org newco --grant docs", f"Did you mean {DOCS}?"),
        (f"key create --org acme --app mobile --grant {DATA_SERVICE}", "--with-org"),
        ("key create --org acme --grant ''", "at least one"),
        ("key create", "Say which organisation"),
        ("key create --org acme --label 'two\nlines'", "one line"),
        ("key create --org acme --expires 2020-01-01", "not in the future"),
        ("key create --org acme --expires 6m", "not a length of time"),
        ("key create --org acme --expires 90", "not a time"),
        ("key create --org acme --expires 01/02/2040", "not a time"),
        ("key create --org acme --expires 999999999y", "too long"),
        ("key create --org acme --rate 60", "such as 60/minute"),
        ("key create --org acme --rate 0/minute", "such as 60/minute"),
        ("key create --org acme --quota 1,5/day", "such as 10000/month"),
        ("key revoke 0123456789abcdef", "no such key"),
        ("key revoke ''", "no such key"),
        ("grant add lyrics --org acme", "capability sync"),
        (f"grant add {DATA_SERVICE} --org acme --app web", "its grants cap"),
        (f"grant add {DATA_SERVICE} --org acme --agent web", "There is no agent acme/web. There are: none yet."),
        ("grant add , --org acme", "at least one"),
        (f"grant revoke {ENTRY} frontdesk-mcp-servr --org acme", "Nothing was revoked"),
        ("org create acme", "exists already"),
        ("org suspend acne", "There are: acme, globex."),
        ("org suspend \udcff", "There is no organisation"),
        ("app create web --org initech", "There is no organisation initech"),
        ("audit --org initech", "There is no organisation initech"),
        ("audit --limit -1", "--limit"),
    ],
)
def test_a_mistake_gets_a_helpful_message_and_changes_nothing(gateway, command, message):
    before = stored_items(gateway)
    run = gateway.cli(*shlex.split(command))
    assert run.status != 0
    assert message in run.err
    assert stored_items(gateway) == before


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [
        ("90d", 90 * 86_400),
        ("2 Weeks", 14 * 86_400),
        ("15min", 900),
        ("12hrs", 43_200),
        ("2039-09-19", 3200),
        ("2039-09-19 02:00+02:00", 3200),
        ("2039-09-19T00:00:00Z", 3200),
    ],
)
def test_times_are_read_as_people_write_them(gateway, monkeypatch, typed, seconds):
    monkeypatch.setattr(time, "time", lambda: NOW)
    made = as_json(gateway, "key", "create", "--org", "acme", "--app", "web", "--expires", typed)
    assert made["expiresAt"] == timestamp(NOW + seconds)


def test_limits_are_read_as_people_write_them(gateway):
    limits = ["--rate", "60 per min", "--quota", "10,000/Month"]
    assert as_json(gateway, "key", "create", "--org", "acme", *limits)["limits"] == ["60/minute", "10000/month"]
