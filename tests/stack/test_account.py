"""The tests of `frontdesk check` that read the account."""

from types import SimpleNamespace

import pytest

from frontdesk_cli.checking import account
from frontdesk_cli.checking.findings import run_checks
from frontdesk_cli.stack import Stack


def finding(name, stack):
    [found] = run_checks({name: account.CHECKS[name]}, stack)
    return f"{found['status']} {found['detail']}"


@pytest.mark.parametrize(
    ("quota", "workers", "status"), [(10, 5, "FAIL"), (10, 2, "warn"), (1000, 500, "FAIL"), (1000, 100, "ok")]
)
def test_the_quota_is_compared_with_twice_the_workers(quota, workers, status):
    functions = SimpleNamespace(  # No emulator lets the quota be set.
        get_account_settings=lambda: {"AccountLimit": {"UnreservedConcurrentExecutions": quota}},
        list_event_source_mappings=lambda FunctionName: {  # noqa: N803
            "EventSourceMappings": [{"ScalingConfig": {"MaximumConcurrency": workers}}]
        },
    )
    stack = SimpleNamespace(outputs={"WorkerFunction": "worker"}, client=lambda service: functions)
    assert finding("concurrency", stack).startswith(
        f"{status} This account runs {quota} functions at once, and tasks can take {2 * workers}."
    )


@pytest.mark.parametrize(("grant", "mcp"), [("application-data-service", True), ("frontdesk-docs", False)])
def test_a_changed_namespace_fails_until_the_new_grants_are_given(gateway, grant, mcp):
    gateway.key(grant, mcp=mcp)
    stack = gateway.admin.stack
    private = stack.outputs | {"DocsAccess": "key"}
    assert finding("namespace", Stack(stack.name, private, stack.session)).startswith("ok")

    renamed = Stack(stack.name, private | {"Namespace": "shop"}, stack.session)
    assert finding("namespace", renamed).startswith(
        "FAIL Namespace is shop, but the organisation acme holds frontdesk-"
    )
    assert "Deploy with Namespace=frontdesk" in finding("namespace", renamed)
    gateway.key("shop-mcp-server", "shop-docs", mcp=False)
    assert finding("namespace", renamed).startswith("ok")
