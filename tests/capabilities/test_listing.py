"""`frontdesk task list`."""

import json

from tests.support.capabilities import succeeded

DAY = 86_400


def listed(gateway, *options):
    run = gateway.cli("task", "list", "--org", "acme", "--json", *options)
    return [row["taskId"] for row in json.loads(run.out)]


def delete_items(gateway, table, prefix):
    dynamodb = gateway.services.dynamodb
    for item in dynamodb.scan(TableName=table)["Items"]:
        if item["pk"]["S"].startswith(prefix):
            dynamodb.delete_item(TableName=table, Key={"pk": item["pk"], "sk": item["sk"]})
    gateway.emulator.calls.clear()


def test_tasks_are_listed_after_their_audit_records_have_gone(gateway, offer):
    later, large = offer(mode="async"), offer(succeeded("x" * 30_000), key="large")
    tasks = [later.start(), large.start()]
    later.client = gateway.client("job", org="rival")
    later.start()
    delete_items(gateway, gateway.services.settings.audit_table, "audit#")
    assert listed(gateway) == tasks[::-1]


def test_tasks_without_an_index_entry_follow_the_others_and_cost_a_scan_only_when_needed(gateway, offer):
    job, other = offer(mode="async"), offer(key="other", mode="async")
    old = [job.start(), other.start(), job.start()]
    delete_items(gateway, gateway.services.settings.work_table, "tasks#")
    new = job.start()
    gateway.sweep()
    assert (listed(gateway, "--limit", "1"), "Scan" in gateway.emulator.calls) == ([new], False)
    assert listed(gateway) == [new, *old[::-1]]
    assert listed(gateway, "--capability", "other") == [old[1]]


def test_nothing_is_scanned_once_every_unindexed_task_has_expired(gateway, offer, clock):
    job = offer(mode="async")
    job.start(idempotencyKey="reused")
    gateway.work()
    gateway.sweep()
    clock.advance(10 * DAY)
    second = job.start(idempotencyKey="reused")
    assert listed(gateway) == [second]
    clock.advance(6 * DAY)
    gateway.emulator.calls.clear()
    assert (listed(gateway), "Scan" in gateway.emulator.calls) == ([second], False)
