"""The checks that need the owner's AWS credentials."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from botocore.exceptions import ClientError

from frontdesk.access.caller import docs_grant, entry_grant
from frontdesk.access.directory import HolderDirectory
from frontdesk.aws import error_code
from frontdesk.problems import StorageUnavailable, UserError
from frontdesk_cli.admin import Administration
from frontdesk_cli.checking.findings import CheckSkipped, CheckWarning, Failed
from frontdesk_cli.stack import Stack, frontdesk_stacks

MIN_SPARE_FUNCTIONS = 50
SWEEP_MINUTES = 5


def _docs_access(stack: Stack) -> str:
    try:
        stack.check_docs_access()
    except UserError as error:
        raise Failed(str(error)) from error
    return f"DocsAccess is {stack.outputs['DocsAccess']}."


def _concurrency(stack: Stack) -> str:
    quota = stack.client("lambda").get_account_settings()["AccountLimit"]["UnreservedConcurrentExecutions"]
    limits = [trigger.get("ScalingConfig", {}).get("MaximumConcurrency", 0) for trigger in _queue_triggers(stack)]
    used_by_tasks = 2 * sum(limits)  # A task with a Lambda backend runs the worker and the backend.
    summary = f"This account runs {quota} functions at once, and tasks can take {used_by_tasks}."
    if used_by_tasks >= quota:
        raise Failed(
            f"{summary} That leaves none for the docs, the gateway and the sweep. "
            "Lower WorkerConcurrency, or ask for more in Service Quotas."
        )
    if quota - used_by_tasks < MIN_SPARE_FUNCTIONS:
        raise CheckWarning(f"{summary} That leaves few for requests. Ask for more in Service Quotas.")
    return summary


def _queue(stack: Stack) -> str:
    if not any(trigger["State"] == "Enabled" for trigger in _queue_triggers(stack)):
        raise Failed("The worker's queue trigger is not enabled, so no task runs. Enable it in the Lambda console.")
    return "The worker is taking tasks."


def _queue_triggers(stack: Stack) -> Any:
    listing = stack.client("lambda").list_event_source_mappings(FunctionName=stack.outputs["WorkerFunction"])
    return listing["EventSourceMappings"]


def _namespace(stack: Stack) -> str:
    """The grants that open MCP and the docs are named for the namespace, so changing it leaves them without effect."""
    namespace = stack.outputs["Namespace"]
    services = Administration(stack).services
    holders = HolderDirectory(services.access_table, services.audit, admin="")  # It only reads, so it audits nothing.
    declared = {capability.capability_key for capability in services.capabilities.registry.all_declared()}
    grants_needed = [entry_grant]
    if stack.outputs["DocsAccess"] != "public":
        grants_needed.append(docs_grant)
    for organisation in holders.organisations():
        for grant_for in grants_needed:
            suffix = grant_for("")
            outdated = sorted(grant for grant in organisation.grants.keys() - declared if grant.endswith(suffix))
            if outdated and grant_for(namespace) not in organisation.grants:
                raise Failed(
                    f"Namespace is {namespace}, but the organisation {organisation.name} holds {outdated[0]} and not "
                    f"{grant_for(namespace)}, so its keys are refused. Deploy with "
                    f"Namespace={outdated[0].removesuffix(suffix)}, or give the new grants with `frontdesk grant add`."
                )
    return f"No organisation is locked out by a change of Namespace, which is {namespace}."


def _backends(stack: Stack) -> str:
    prefix = stack.outputs["BackendPrefix"]
    for name, outputs in frontdesk_stacks(stack.client("cloudformation")):
        other = outputs.get("BackendPrefix")
        if name != stack.name and other and (prefix.startswith(other) or other.startswith(prefix)):
            raise CheckWarning(
                f"This stack and {name} can use each other's backends and secrets, since their prefixes are {prefix} "
                f"and {other}. Give each a BackendPrefix that does not start with the other's."
            )
    return f"No other stack in this region uses backends under {prefix}."


def _sweep(stack: Stack) -> str:
    pages = stack.client("logs").get_paginator("filter_log_events")
    since = int((time.time() - SWEEP_MINUTES * 60) * 1000)
    found = pages.paginate(logGroupName=stack.outputs["FunctionLogs"], startTime=since, filterPattern="sweep")
    if not any(page["events"] for page in found):
        raise CheckWarning(
            f"No sweep was logged in {SWEEP_MINUTES} minutes. Unless the stack is new, enable its schedule."
        )
    return f"It ran in the last {SWEEP_MINUTES} minutes."


def _alarms(stack: Stack) -> str:
    names = _resources(stack, "AWS::CloudWatch::Alarm")
    alarms = stack.client("cloudwatch").describe_alarms(AlarmNames=names, StateValue="ALARM")["MetricAlarms"]
    if alarms:
        raise Failed(" ".join(alarm["AlarmDescription"] for alarm in alarms))
    return f"None of {len(names)} is ringing."


def _alarm_email(stack: Stack) -> str:
    for topic in _resources(stack, "AWS::SNS::Topic"):
        subscriptions = stack.client("sns").list_subscriptions_by_topic(TopicArn=topic)["Subscriptions"]
        if not any(subscription["SubscriptionArn"].startswith("arn:") for subscription in subscriptions):
            raise CheckWarning("AlarmEmail is not confirmed. Follow the link that AWS sent to it.")
        return "It is confirmed."
    raise CheckWarning("Alarms reach nobody. Set the parameter AlarmEmail.")


def _resources(stack: Stack, kind: str) -> list[str]:
    resources = stack.client("cloudformation").describe_stack_resources(StackName=stack.name)["StackResources"]
    return [resource["PhysicalResourceId"] for resource in resources if resource["ResourceType"] == kind]


def _if_allowed(check: Callable[[Stack], str], stack: Stack) -> str:
    """Run a check, and skip it if the user lacks the permission."""
    try:
        return check(stack)
    except (ClientError, StorageUnavailable) as error:
        cause = error.__cause__ if isinstance(error.__cause__, ClientError) else error
        if error_code(cause).startswith(("AccessDenied", "AuthorizationError")):
            raise CheckSkipped(str(cause)) from error
        raise Failed(str(cause)) from error


CHECKS: dict[str, Callable[[Stack], str]] = {
    "docs access": _docs_access,
    "concurrency": partial(_if_allowed, _concurrency),
    "queue": partial(_if_allowed, _queue),
    "namespace": partial(_if_allowed, _namespace),
    "backends": partial(_if_allowed, _backends),
    "sweep": partial(_if_allowed, _sweep),
    "alarms": partial(_if_allowed, _alarms),
    "alarm email": partial(_if_allowed, _alarm_email),
}
