"""Syncing a service, signing in, and reporting, exporting and erasing an organisation, at two sizes.

The size is the number of the service's operations, of the organisation's records, and of its usage items.
The sandbox is in another process, so the CPU time here is Frontdesk's, with botocore's and the HTTP client's.
"""

import argparse
import json
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from botocore.client import BaseClient

from benchmarks.gateway import record_durations, sandbox
from frontdesk.gateway.app import gateway_app
from frontdesk.web.paths import GATEWAY_MCP
from frontdesk_cli.data.storage import put_items, stored_items
from frontdesk_cli.sandbox.serving import DEMO_APP
from frontdesk_cli.sandbox.sign_in import local_sign_in
from tests.access.support import ping, put_record
from tests.signin.support import Flow
from tests.support.clients import Client, run_cli
from tests.support.services import description, operation, write_service

REPEATS = 10
ORDER = {"type": "object", "properties": {"item": {"type": "string"}}}


def cost(aws_calls, action, repeats=1):
    """Return the mean cost of an action. Each call to AWS appends to the list `aws_calls`."""
    aws_calls.clear()
    started = time.process_time()
    for _ in range(repeats):
        action()
    seconds = time.process_time() - started
    return {"cpu_ms": round(seconds * 1000 / repeats), "aws_calls": round(len(aws_calls) / repeats)}


def command(*arguments):
    run = run_cli(*arguments, "--sandbox")
    if run.status:
        raise RuntimeError(run.err)


def fill_organisation(services, client, size):
    """Copy a real record and a real usage item, since making each through the gateway would take minutes."""
    put_record(client).raise_for_status()
    record = next(item for item in stored_items(services.work_table) if item["pk"]["S"].startswith("records#"))
    put_items(services.work_table, (record | {"sk": {"S": f"note{number}"}} for number in range(size - 1)))

    usage = next(item for item in stored_items(services.ledger.table) if item["pk"]["S"].startswith("ledger#"))
    day, _, rest = usage["sk"]["S"].partition("#")
    earlier_days = (date.fromisoformat(day) - timedelta(days) for days in range(1, size))
    put_items(services.ledger.table, (usage | {"sk": {"S": f"{earlier}#{rest}"}} for earlier in earlier_days))


def service_file(folder, size):
    paths = {f"/things/{number}": {"post": operation(f"make{number}", body=ORDER)} for number in range(size)}
    return write_service(folder, description(paths), url="http://127.0.0.1:9")  # A sync never calls the service.


def measure(size, folder, aws_calls):
    with sandbox() as (admin, _):
        url = admin.services.settings.public_url
        gateway = gateway_app(admin.services)
        key = admin.keyring.issue(DEMO_APP).secret
        with_key = Client(gateway, base_url=url, key=key)
        fill_organisation(admin.services, with_key, size)
        service = service_file(folder, size)
        browser = Client(local_sign_in(admin, None, None), base_url=url)

        def sign_in():
            return Flow(browser, url + GATEWAY_MCP).tokens(key)["access_token"]

        with_token = Client(gateway, base_url=url, key=sign_in())
        ping(with_token).raise_for_status()
        command("org", "list")  # This loads what all the commands share.
        organisation = DEMO_APP.organisation
        return {
            "Signing in, from registration to a token": cost(aws_calls, sign_in, REPEATS),
            "A ping with a token": cost(aws_calls, lambda: ping(with_token).raise_for_status(), REPEATS),
            "A ping with a key": cost(aws_calls, lambda: ping(with_key).raise_for_status(), REPEATS),
            "`usage`": cost(aws_calls, lambda: command("usage")),
            "`org export`": cost(aws_calls, lambda: command("org", "export", organisation, "--out", folder / "export")),
            "`org erase`": cost(aws_calls, lambda: command("org", "erase", organisation, "--yes")),
            "`capability sync`, the first": cost(aws_calls, lambda: command("capability", "sync", service)),
            "`capability sync`, with no change": cost(aws_calls, lambda: command("capability", "sync", service)),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[50, 1_000])
    aws_calls = record_durations(BaseClient, "_make_api_call", time.process_time)
    figures = {}
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as folder:
            figures[size] = measure(size, Path(folder), aws_calls)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
