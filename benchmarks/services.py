"""The latency that the gateway adds in front of a service, beside ContextForge, and how it grows with capabilities.

Both gateways run as one process on uvicorn, check a credential on every call, and are called over MCP on a kept-alive
connection. Both front the same service on loopback. `added` is a call's time less that of calling the service directly.

Frontdesk's tables are on the sandbox's emulator, in another process. From each call we take out only the time that
the gateway's thread spends waiting inside botocore's HTTP send: that call's wall time less its CPU time. Building,
signing, sending and parsing all count as Frontdesk's. On AWS, each of `aws_calls` adds a round trip to DynamoDB.
"""

import argparse
import json
import os
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import httpx
import psutil
from botocore.httpsession import URLLib3Session

from benchmarks.gateway import record_durations, sandbox
from benchmarks.harness import CACHE, QUIET, Connection, milliseconds, run_quietly, tool_call
from frontdesk.gateway.app import gateway_app
from frontdesk.hosting.telemetry import log_as_json, record
from frontdesk.web.paths import GATEWAY_MCP
from frontdesk_cli.capabilities.sync import SyncPlan
from frontdesk_cli.sandbox.serving import DEMO_APP
from frontdesk_cli.server import claim_port, run_app, url_of
from tests.support.processes import free_port, running
from tests.support.services import description, operation, parameter, store_secret, write_service
from tests.support.tools import ROOT, tool

CONTEXTFORGE = "mcp-contextforge-gateway==1.1.0"
WARM_UP_CALLS = 20
ROUNDS = 5  # The products take turns, so that a change in the machine's load reaches both.
SERVICE = """
import threading
from tests.support.services import loopback_service

def answer(exchange):
    exchange.server.requests.clear()
    exchange.reply(200, {"id": 7, "status": "shipped"})

with loopback_service(answer) as server:
    print(server.url, flush=True)
    threading.Event().wait()
"""
ORDER = {"type": "object", "properties": {"item": {"type": "string"}}, "required": ["item"]}


class Subject:
    """One kind of call to time. `cpu` returns the CPU seconds that its server has used so far."""

    def __init__(self, send, cpu, waits=None):
        self.send, self.cpu = send, cpu
        self.waits = [] if waits is None else waits
        self.seconds, self.cpu_seconds, self.aws_calls = [], 0, 0
        for _ in range(WARM_UP_CALLS):
            answer = json.loads(send())
            if "error" in answer or answer.get("result", {}).get("isError"):
                raise RuntimeError(answer)

    def run(self, calls):
        cpu_before = self.cpu()
        for _ in range(calls):
            self.waits.clear()
            started = time.perf_counter()
            self.send()
            self.seconds.append(time.perf_counter() - started - sum(self.waits))
        self.cpu_seconds += self.cpu() - cpu_before
        self.aws_calls = len(self.waits)

    def figures(self):
        cpu_ms = round(self.cpu_seconds / len(self.seconds) * 1000, 2)
        return milliseconds(self.seconds) | {"cpu_ms": cpu_ms, "aws_calls": self.aws_calls}


def measure(subjects, calls):
    for _ in range(ROUNDS):
        for subject in subjects.values():
            subject.run(calls // ROUNDS)
    return {name: subject.figures() for name, subject in subjects.items()}


@contextmanager
def service():
    with running([sys.executable, "-c", SERVICE], cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        yield process.stdout.readline().strip()


def install_contextforge():
    folder = CACHE / "frontdesk-contextforge"
    if not (folder / "bin/mcpgateway").exists():
        run_quietly(["uv", "venv", "--clear", "--no-project", "--python", tool("python/bin/python3.13"), folder])
        run_quietly(["uv", "pip", "install", "--compile-bytecode", "--python", folder, CONTEXTFORGE])
    return folder


@contextmanager
def contextforge(service_url, folder):
    """Yields a function that makes the Subject for a tool. Each change to its defaults but the last spares it work."""
    python = install_contextforge() / "bin/python"
    password = f"Aa1!{secrets.token_urlsafe(24)}"
    environment = {name: secrets.token_urlsafe(48) for name in ("JWT_SECRET_KEY", "AUTH_ENCRYPTION_SECRET")}
    environment |= dict.fromkeys(["BASIC_AUTH_PASSWORD", "PLATFORM_ADMIN_PASSWORD", "DEFAULT_USER_PASSWORD"], password)
    environment |= {
        "HOME": str(folder),
        "DATABASE_URL": f"sqlite:///{folder}/contextforge.db",
        "AUTH_REQUIRED": "true",
        "CACHE_TYPE": "memory",
        "RATE_LIMITING_ENABLED": "false",  # It would look for Redis, and stop at 100 calls a minute.
        "MCPGATEWAY_CATALOG_ENABLED": "false",  # It would check servers on the internet.
        "SSRF_ALLOW_LOCALHOST": "true",
    }
    options = {"cwd": folder, "env": environment}
    make_token = [python, "-m", "mcpgateway.utils.create_jwt_token", "--username", "admin@example.com", "--admin"]
    token = subprocess.check_output(make_token, text=True, stderr=subprocess.DEVNULL, **options).split()[-1]
    port = free_port()
    command = [python, "-m", "uvicorn", "mcpgateway.main:app", "--host", "127.0.0.1", "--port", port, "--no-access-log"]
    with running([*command, "--timeout-keep-alive", 600], port, timeout=600, **options, **QUIET) as process:
        url = f"http://127.0.0.1:{port}"
        connection = Connection(url)
        if httpx.post(f"{url}/mcp/", json=tool_call("any"), trust_env=False).status_code != 401:
            raise RuntimeError("ContextForge answered without a token.")

        def subject(name, method):
            fields = {"name": name, "url": f"{service_url}/orders", "request_type": method, "input_schema": ORDER}
            fields |= {"integration_type": "REST", "auth_type": "bearer", "auth_token": "service-secret"}
            connection.send("/tools", {"tool": fields}, key=token)
            message = tool_call(name, item="book")
            cpu = psutil.Process(process.pid).cpu_times
            return Subject(lambda: connection.send("/mcp/", message, key=token), lambda: sum(cpu()[:2]))

        yield subject


class Frontdesk:
    """The gateway in a thread of this process, with its log line and audit record for each call."""

    def __init__(self, admin, service_url, folder):
        self.admin, self.service_url, self.folder = admin, service_url, folder
        self.secret = store_secret(admin.services, "service-secret")
        for holder in DEMO_APP.layers:
            admin.directory.grant(holder, ["shop.*"])
        self.key = admin.keyring.issue(DEMO_APP).secret
        self.waits = record_durations(URLLib3Session, "send", lambda: time.perf_counter() - time.thread_time())
        os.environ["STACK_NAME"] = "benchmark"
        log_as_json("gateway")
        listener = claim_port("127.0.0.1", 0)
        listener.listen()
        # The command's clients have longer timeouts than a function's, which the emulator needs for 1,000 items.
        app = gateway_app(admin.services, record=record)
        threading.Thread(target=run_app, args=(app, listener), daemon=True).start()
        self.url = url_of(listener)

    def sync(self, count):
        read = operation("read", parameter("item", required=True), summary="List orders")
        paths = {"/orders": {"get": read, "post": operation("write", body=ORDER, summary="Refund an order")}}
        for number in range(count - 2):
            paths[f"/things/{number}"] = {"post": operation(f"op{number}", body=ORDER, summary=f"Make part {number}")}
        path = write_service(self.folder, description(paths), url=self.service_url, secret=self.secret, tools=True)
        SyncPlan.of(path, self.admin).apply()

    def subject(self, name, **arguments):
        message = tool_call(name, **arguments)
        connection = Connection(self.url)
        # The client is this thread, so its time is taken out of the process's.
        return Subject(
            lambda: connection.send(GATEWAY_MCP, message, key=self.key),
            lambda: time.process_time() - time.thread_time(),
            self.waits,
        )


def beside_contextforge(frontdesk, peer, service_url, calls):
    direct = Connection(service_url)
    subjects = {
        "get": {
            "direct": Subject(lambda: direct.send("/orders?item=book"), lambda: 0),
            "frontdesk": frontdesk.subject("shop_read", item="book"),
            "contextforge": peer("read", "GET"),
        },
        "post": {
            "direct": Subject(lambda: direct.send("/orders", {"item": "book"}), lambda: 0),
            "frontdesk": frontdesk.subject("shop_write", body={"item": "book"}),
            "contextforge": peer("write", "POST"),
        },
    }
    results = {}
    for method, products in subjects.items():
        figures = measure(products, calls)
        added = {name: figures[name]["p50_ms"] - figures["direct"]["p50_ms"] for name in ("frontdesk", "contextforge")}
        for name, added_ms in added.items():
            figures[name]["added_ms"] = round(added_ms, 2)
        results[method] = figures | {"ratio": round(added["frontdesk"] / added["contextforge"], 2)}
    return results


def at_size(frontdesk, count, calls):
    frontdesk.sync(count)
    subjects = {
        "list_50": frontdesk.subject("frontdesk_list_open_capabilities"),
        "search": frontdesk.subject("frontdesk_list_open_capabilities", query="refund my order"),
        "call": frontdesk.subject("frontdesk_execute_open_capability", capabilityKey="shop.read", input={"item": "a"}),
    }
    return measure(subjects, calls)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=300, help="of each kind")
    calls = parser.parse_args().calls
    with (
        tempfile.TemporaryDirectory() as folder,
        service() as service_url,
        contextforge(service_url, Path(folder)) as peer,
        sandbox() as (admin, _),
        Path(os.devnull).open("w", encoding="utf-8") as log,
        redirect_stdout(log),
    ):
        frontdesk = Frontdesk(admin, service_url, Path(folder))
        frontdesk.sync(2)
        figures = beside_contextforge(frontdesk, peer, service_url, calls)
        figures["capabilities"] = {count: at_size(frontdesk, count, calls // 3) for count in (50, 1000)}
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
