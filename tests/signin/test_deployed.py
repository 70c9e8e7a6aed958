"""Sign-in on ministack, where the functions have only the template's own roles and conditional writes are atomic."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from botocore.exceptions import ClientError

from frontdesk.aws import error_code
from frontdesk.web.paths import GATEWAY_MCP
from tests.access.support import outcome, ping, succeed
from tests.signin import official_clients
from tests.signin.official_clients import CALLS
from tests.signin.support import DOCS_GRANT, Flow
from tests.support.docs import HANDBOOK, write_files
from tests.support.processes import wait_until

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def key(deployment, tmp_path_factory):
    succeed(deployment, "publish", write_files(tmp_path_factory.mktemp("handbook"), HANDBOOK))
    key = deployment.key(DOCS_GRANT, org="signers")
    wait_until(lambda: deployment.docs(key).get("/llms.txt").status_code == 200, every=0.5)
    return key


@pytest.fixture
def flow(deployment):
    return Flow(deployment.docs(), deployment.url + GATEWAY_MCP)


@pytest.mark.parametrize("route", CALLS)
def test_the_official_clients_sign_in_call_a_tool_and_refresh(deployment, key, route):
    official_clients.check_python_client(deployment.url, route, key)
    official_clients.check_typescript_client(deployment.url, route, key, "client")


def test_one_of_two_racing_exchanges_wins_and_every_racing_refresh_does(deployment, key, flow):
    code, tokens = flow.code(key), flow.tokens(key)
    with ThreadPoolExecutor(3) as pool:
        assert sorted(reply.status_code for reply in pool.map(flow.exchange, [code] * 2)) == [200, 400]
        refreshed = [reply.json() for reply in pool.map(flow.refresh, [tokens] * 3)]
    assert [outcome(ping(deployment.gateway(pair["access_token"]))) for pair in refreshed] == [200] * 3


def test_an_owner_ends_a_sign_in_and_no_log_has_its_secrets(deployment, key, flow):
    code = flow.code(key)
    tokens = flow.exchange(code).json()
    client = deployment.gateway(tokens["access_token"])
    assert outcome(ping(client)) == 200
    succeed(deployment, "signin", "end", "--all", "--org", "signers")
    assert outcome(ping(client)) == (401, "TOKEN_INVALID")

    wait_until(lambda: "TOKEN_INVALID" in json.dumps(deployment.logs()), every=0.5)
    logs = json.dumps(deployment.logs())
    assert '"function": "signin"' in logs
    assert [secret for secret in (key, code, tokens["access_token"], tokens["refresh_token"]) if secret in logs] == []


@pytest.mark.parametrize(
    ("function", "table"),
    [
        ("SignInFunction", "AccessTable"),
        ("SignInFunction", "WorkTable"),
        ("DocsFunction", "SignInTable"),
        ("GatewayFunction", "SignInTable"),
        ("WorkerFunction", "SignInTable"),
    ],
)
def test_sign_in_cannot_change_a_key_or_a_rule_and_nothing_else_can_make_a_token(deployment, function, table):
    item = {"pk": {"S": "rules"}, "sk": {"S": "rule#forged"}}
    with pytest.raises(ClientError) as refusal:
        deployment.client_as(function, "dynamodb").put_item(TableName=deployment.outputs[table], Item=item)
    assert "AccessDenied" in error_code(refusal.value)
