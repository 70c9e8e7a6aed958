"""The gateway's own time for each kind of call, through the Lambda handler and over HTTP, and its cold start.

The sandbox stands in for AWS and the backend, in a process of its own. `own` leaves out each call to it, whole.
`with_botocore` leaves out only the time from sending a request to having its reply, so it also counts what the AWS
client spends on building, signing and parsing.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from base64 import b64decode
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from botocore.client import BaseClient
from botocore.httpsession import URLLib3Session

from benchmarks.harness import QUIET, Connection, milliseconds, tool_call
from frontdesk.gateway.app import gateway_app
from frontdesk.gateway.services import Services
from frontdesk.web.paths import GATEWAY_API, GATEWAY_MCP
from frontdesk_cli.admin import Administration
from frontdesk_cli.sandbox.serving import DEMO_APP
from frontdesk_cli.server import claim_port, run_app, url_of
from frontdesk_cli.stack import open_sandbox_stack
from tests.support.clients import lambda_event, rpc_message
from tests.support.processes import serving
from tests.support.tools import ROOT

TEXTS = {"before": "one\ntwo\n", "after": "one\nthree\n"}
COLD_START = """
import json, sys, time
sys.modules["awscrt"] = None  # Only the command has it, and botocore would import it.
started = time.perf_counter()
from functions.gateway.gateway_function import handler
imported = time.perf_counter()
assert handler(json.loads(sys.argv[1]), None)["statusCode"] == 200
answered, peak = time.perf_counter(), open("/proc/self/status").read().partition("VmHWM:")[2].split()[0]
print(imported - started, answered - started, time.process_time(), peak)
"""


def record_durations(owner, name, clock):
    """Patch a method, and return a list to which each call appends its duration."""
    durations = []
    method = getattr(owner, name)

    def timed(*arguments):
        started = clock()
        try:
            return method(*arguments)
        finally:
            durations.append(clock() - started)

    setattr(owner, name, timed)
    return durations


@contextmanager
def sandbox():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        started = time.perf_counter()
        with serving("--sandbox", cwd=folder, **QUIET):
            ready = time.perf_counter() - started
            yield Administration(open_sandbox_stack(None), sandbox=True), ready


def through_lambda(key, path, message):
    from functions.gateway.gateway_function import handler  # It is imported late, since it takes over the log.

    reply = handler(lambda_event("POST" if message else "GET", path, message, {"Authorization": f"Bearer {key}"}), None)
    if reply["statusCode"] != 200:
        raise RuntimeError(reply)
    return b64decode(reply["body"])


def over_http():
    listener = claim_port("127.0.0.1", 0)
    listener.listen()
    threading.Thread(target=run_app, args=(gateway_app(Services.from_environment()), listener), daemon=True).start()
    connection = Connection(url_of(listener))
    return lambda key, path, message: connection.send(path, message, key=key)


def kinds_of_call(admin):
    key = admin.keyring.issue(DEMO_APP).secret
    limited = admin.keyring.issue(DEMO_APP, limits={"minute": 10**6, "month": 10**9}).secret

    def tool(name, **arguments):
        return key, GATEWAY_MCP, tool_call(f"frontdesk_{name}", **arguments)

    def execute(capability, **value):
        return tool("execute_open_capability", capabilityKey=capability, input=value)

    task_id = re.search(rb"task_\w+", through_lambda(*execute("count-primes", below=100)))[0].decode()
    for number in range(20):
        through_lambda(*tool("create_asset", url=f"https://example.com/{number}.png"))
    return {
        "ping": (key, GATEWAY_MCP, rpc_message("ping")),
        "ping_with_limits": (limited, GATEWAY_MCP, rpc_message("ping")),
        "list_tools": (key, GATEWAY_MCP, rpc_message("tools/list")),
        "list_capabilities": tool("list_open_capabilities"),
        "get_capability": tool("get_open_capability", capabilityKey="compare-texts"),
        "execute": execute("compare-texts", **TEXTS),
        "execute_rest": (key, f"{GATEWAY_API}/capabilities/compare-texts/execute", {"input": TEXTS}),
        "put_record": execute("application-data-service", action="put", key="note", value=TEXTS),
        "get_task": tool("get_open_capability_task", capabilityKey="count-primes", taskId=task_id),
        "list_20_assets": tool("list_assets", limit=20),
        "start_task": execute("count-primes", below=100),
    }


def own_time(send, call, calls, clock, aws_durations):
    """Time a call many times, less the time that each list in `aws_durations` records for it."""
    answer = json.loads(send(*call))
    if "error" in answer or answer.get("result", {}).get("isError"):
        raise RuntimeError(answer)
    seconds = {name: [] for name in aws_durations}
    for _ in range(calls):
        for durations in aws_durations.values():
            durations.clear()
        started = clock()
        send(*call)
        whole = clock() - started
        for name, durations in aws_durations.items():
            seconds[name].append(whole - sum(durations))
    return {name: milliseconds(times) for name, times in seconds.items()} | {"aws_calls": len(aws_durations["own"])}


def cold_start(key, runs):
    """Time new processes from the first import to the first answer, which includes the sandbox's two replies."""
    event = lambda_event("POST", GATEWAY_MCP, rpc_message("tools/list"), {"Authorization": f"Bearer {key}"})
    command = [sys.executable, "-c", COLD_START, json.dumps(event)]
    lines = [subprocess.check_output(command, cwd=ROOT, text=True).splitlines()[-1] for _ in range(runs)]
    imports, answers, cpu, kilobytes = (
        statistics.median(map(float, row)) for row in zip(*map(str.split, lines), strict=True)
    )
    return {
        "import_ms": round(imports * 1000),
        "first_answer_ms": round(answers * 1000),
        "process_cpu_ms": round(cpu * 1000),
        "mb": round(kilobytes / 1024),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=100, help="of each kind, through each transport")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a machine that is busy")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu else time.perf_counter
    with sandbox() as (admin, ready), Path(os.devnull).open("w", encoding="utf-8") as log, redirect_stdout(log):
        os.environ.update(admin.environment, STACK_NAME="benchmark")
        kinds = kinds_of_call(admin)
        aws_durations = {
            "own": record_durations(BaseClient, "_make_api_call", clock),
            "with_botocore": record_durations(URLLib3Session, "send", clock),
        }
        figures = {"sandbox_start_s": round(ready, 2), "cold_start": cold_start(kinds["ping"][0], runs=5)}
        transports = {"lambda": through_lambda, "http": over_http()}
        for kind, call in kinds.items():
            figures[kind] = {
                name: own_time(send, call, arguments.calls, clock, aws_durations) for name, send in transports.items()
            }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
