"""`frontdesk searches`, on the lines that the docs function logs, in moto's CloudWatch Logs."""

import json
import os
import time

import pytest
from moto.moto_server.werkzeug_app import create_backend_app

from frontdesk import aws
from frontdesk.docs.app import docs_app
from frontdesk.docs.provider import LocalProvider
from frontdesk.hosting import telemetry
from frontdesk_cli.samconfig import FRONTDESK_MARKER
from frontdesk_cli.sandbox.emulator import serving
from tests.support.clients import Client, run_cli
from tests.support.published import running_cloud

UNCOVERED = "rotate the signing certificate of a gecko \x1b[2J"


@pytest.fixture
def stack(monkeypatch):
    with running_cloud() as cloud, serving(create_backend_app("logs")) as logs_url:
        os.environ |= {"AWS_ENDPOINT_URL_CLOUDWATCH_LOGS": logs_url, "STACK_NAME": cloud.name}
        name = f"{cloud.name}-logged"
        outputs = {output: {"Value": name} for output in (FRONTDESK_MARKER, "FunctionLogs")}
        cloud.cloudformation.create_stack(
            StackName=name, TemplateBody=json.dumps({"Resources": {}, "Outputs": outputs})
        )
        aws.client("logs").create_log_group(logGroupName=name)
        aws.client("logs").create_log_stream(logGroupName=name, logStreamName="docs")
        yield name


@pytest.fixture
def ask(stack, built_site, capsys, monkeypatch):
    """Searches, and sends what the function printed to the stack's log group, as Lambda would."""
    for name in ("handlers", "propagate", "level"):
        monkeypatch.setattr(telemetry.logger, name, getattr(telemetry.logger, name))
    docs = Client(docs_app(LocalProvider(built_site), record=telemetry.record))

    def ask(*queries, logging="on", hours_ago=0):
        os.environ["QUERY_LOGGING"] = logging
        telemetry.log_as_json("docs")
        for query in queries:
            docs.call("search_docs", query=query)
        docs.call("search_docs", wrong="argument")
        lines = [*capsys.readouterr().out.splitlines(), 'Not JSON, but it names "search_docs"']
        events = [{"timestamp": int(time.time() - hours_ago * 3600) * 1000, "message": line} for line in lines]
        aws.client("logs").put_log_events(logGroupName=stack, logStreamName="docs", logEvents=events)

    return ask


def counts(stack, *flags):
    rows = json.loads(run_cli("searches", "--stack", stack, "--json", *flags).out)
    return [(row["query"], row["searches"], row["weak"]) for row in rows]


def test_searches_are_grouped_and_counted(stack, ask):
    ask("okapi", "zzzzqqqq", hours_ago=5)
    ask("Tarball?", " tarball ", "tarball", UNCOVERED, UNCOVERED)
    ask("narwhal", logging="off")
    table = run_cli("searches", "--stack", stack, "--limit", 2)

    assert counts(stack) == [("tarball", 3, 0), (UNCOVERED, 2, 2), ("okapi", 1, 0), ("zzzzqqqq", 1, 1)]
    assert counts(stack, "--weak") == [(UNCOVERED, 2, 2), ("zzzzqqqq", 1, 1)]
    assert counts(stack, "--since", "2h") == [("tarball", 3, 0), (UNCOVERED, 2, 2)]
    assert "gecko \\x1b[2J" in table.out
    assert "There are 2 more" in table.err
    assert "Not counted: 1" in table.err


def test_without_query_logging_the_command_says_how_to_turn_it_on(stack, ask):
    assert "No searches were logged" in run_cli("searches", "--stack", stack).out
    ask("tarball", logging="off")
    refused = run_cli("searches", "--stack", stack)
    assert (refused.status, "QueryLogging=on" in refused.err) == (1, True)
