"""Access on ministack, where the functions have only the template's own roles and conditional writes are atomic."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.access.support import ENTRY, outcome, ping, put_record, succeed

pytestmark = pytest.mark.services

PAGE = "/api/docs/pages.json"


def docs_refusal(deployment, key):
    """Whether any docs are published is another test's business."""
    problem = deployment.docs(key).get(PAGE).json().get("code")
    return None if problem == "NOTHING_PUBLISHED" else problem


def test_one_command_gives_a_key_for_both_halves_and_one_takes_it_away(deployment):
    made = json.loads(succeed(deployment, "key", "create", "--org", "first-key", "--rate", "100/hour", "--json"))
    assert shlex.split(made["setup"][0])[-3] == f"{deployment.url}/api/open/v1/mcp"
    client = deployment.gateway(made["key"])
    assert (outcome(ping(client)), docs_refusal(deployment, made["key"])) == (200, None)

    succeed(deployment, "key", "revoke", made["id"])
    assert (outcome(ping(client)), docs_refusal(deployment, made["key"])) == ((401, "KEY_REVOKED"), "KEY_REVOKED")
    newest = json.loads(succeed(deployment, "audit", "--org", "first-key", "--json"))[0]
    assert (newest["action"], newest["actor"].startswith("admin:arn:aws:")) == ("key.revoke", True)


def test_both_functions_hold_a_key_to_what_it_names(deployment):
    create = ["key", "create", "--org", "restricted", "--json"]
    older = json.loads(succeed(deployment, *create))["key"]
    restricted = json.loads(succeed(deployment, *create, "--grant", ENTRY))["key"]
    assert outcome(ping(deployment.gateway(restricted))) == 200
    assert (docs_refusal(deployment, older), docs_refusal(deployment, restricted)) == (None, "ENTRY_NOT_GRANTED")
    assert "This key is restricted" in deployment.docs(restricted).rpc("ping")["error"]["message"]


def test_functions_that_race_cannot_pass_a_quota(deployment):
    key = deployment.key("application-data-service", org="racers", limits={"month": 4})
    with ThreadPoolExecutor(3) as pool:
        statuses = list(pool.map(lambda n: put_record(deployment.gateway(key), str(n)).status_code, range(9)))
    assert sorted(statuses) == [200] * 4 + [429] * 5
