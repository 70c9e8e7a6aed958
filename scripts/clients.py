"""Connect real MCP clients to the docs route and the keyed gateway: python -m scripts.clients

The clients come from npm on the first run, so this is outside CI. They then run with no account, in a Linux
network namespace that has only loopback. Claude Code and Codex are set up by the very lines that Frontdesk prints.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from frontdesk.docs import connect
from frontdesk.web.paths import GATEWAY_MCP
from scripts.client_sign_in import OfflineSite, offline_site
from tests.support.clients import Client
from tests.support.processes import running, serving, wait_until
from tests.support.tools import TOOLS, tool

PACKAGES = [
    "@anthropic-ai/claude-code@2.1.358",
    "@openai/codex@0.177.4",
    "@modelcontextprotocol/inspector@2.19.0",
    "@modelcontextprotocol/client@2.6.0",
    "@modelcontextprotocol/sdk@1.32.3",
]
INSTALLED = TOOLS / "clients"
OFFLINE = "--offline"
TIMEOUT_SECONDS = 120


class Endpoint(NamedTuple):
    name: str
    url: str
    key: str | None
    tools: list[str]  # as a plain HTTP client sees them
    call: dict[str, object]


class ClientFailed(Exception):
    pass


def main() -> int:
    os.environ["PATH"] = os.pathsep.join([f"{INSTALLED}/node_modules/.bin", str(tool("node/bin")), os.environ["PATH"]])
    if OFFLINE not in sys.argv:
        subprocess.run(["npm", "install", "--silent", "--no-audit", "--prefix", INSTALLED, *PACKAGES], check=True)
        inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable, "-m", "scripts.clients", OFFLINE]
        return subprocess.run(["unshare", "--map-root-user", "--net", *inside], check=False).returncode

    with (
        tempfile.TemporaryDirectory() as scratch,
        Path(scratch, "welcome").open("w", encoding="utf-8") as welcome,
        serving("--sandbox", stdout=welcome, cwd=scratch) as url,
    ):
        key = wait_until(lambda: re.search(r"\bsk-\S+", Path(welcome.name).read_text(encoding="utf-8")))[0]
        endpoints = [
            describe_endpoint("docs", url + "/mcp", None, "search_docs", query="publish"),
            describe_endpoint("frontdesk", url + GATEWAY_MCP, key, "frontdesk_list_open_capabilities"),
        ]
        results = [
            passes(label, check, endpoint, Path(tempfile.mkdtemp(dir=scratch)))
            for label, check in CHECKS.items()
            for endpoint in endpoints
        ]
    results += sign_in_results()
    return 0 if all(results) else 1


def sign_in_results() -> list[bool]:
    """Give each client only a URL. With public docs, it must not be asked to sign in to them."""
    results = []
    for private in (True, False):
        with offline_site(private=private) as site:
            gateway = describe_endpoint("frontdesk", site.url + GATEWAY_MCP, site.key, "")._replace(key=None)
            docs = describe_endpoint("docs", site.url + "/mcp", site.key, "")._replace(key=None)
            for endpoint, is_keyed in [(docs, private), (gateway, True)]:
                for client in ("Claude Code", "Codex"):
                    label = f"{client}, sign-in" if is_keyed else f"{client}, no sign-in"
                    with tempfile.TemporaryDirectory() as home:
                        results.append(passes(label, partial(sign_in, client, site, is_keyed), endpoint, Path(home)))
    return results


def sign_in(client: str, site: OfflineSite, is_keyed: bool, endpoint: Endpoint, home: Path) -> None:
    if client == "Codex":
        printed = site.sign_in(["sh", "-c", connect.codex(endpoint.name, endpoint.url)], environment(home))
        if ("/authorize?" in printed) != is_keyed:
            raise ClientFailed(printed)
        expect_codex_tools("exec codex app-server", endpoint, home)
        return
    output(["sh", "-c", connect.claude_code(endpoint.name, endpoint.url)], home)
    if is_keyed:
        site.sign_in(["claude", "mcp", "login", "--no-browser", endpoint.name], environment(home))
    expect_claude_connected(home)


def passes(label: str, check: Callable[[Endpoint, Path], None], endpoint: Endpoint, home: Path) -> bool:
    try:
        check(endpoint, home)
    except (ClientFailed, subprocess.TimeoutExpired) as failure:
        print(f"FAILED  {label:<32} {endpoint.url}\n{failure}", flush=True)
        return False
    print(f"ok      {label:<32} {endpoint.url}", flush=True)
    return True


def describe_endpoint(name: str, url: str, key: str | None, tool_name: str, **arguments: str) -> Endpoint:
    listed = Client(url, mcp_route=url, key=key).rpc("tools/list")["result"]["tools"]
    return Endpoint(name, url, key, [entry["name"] for entry in listed], {"name": tool_name, "arguments": arguments})


def environment(home: Path) -> dict[str, str]:
    """Return an environment with none of the user's own settings or credentials."""
    quiet = {"DISABLE_AUTOUPDATER": "1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    return {"PATH": os.environ["PATH"], "HOME": str(home)} | quiet


def output(command: list[str], home: Path, cwd: Path | None = None) -> str:
    run = subprocess.run(
        command,
        env=environment(home),
        cwd=cwd or home,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
        check=False,
    )
    if run.returncode:
        raise ClientFailed(run.stdout + run.stderr)
    return run.stdout


def expect_tools(endpoint: Endpoint, names: list[str]) -> None:
    if sorted(names) != sorted(endpoint.tools):
        raise ClientFailed(f"It sees {names}, and the server lists {endpoint.tools}.")


def claude_code(endpoint: Endpoint, home: Path) -> None:
    output(["sh", "-c", connect.claude_code(endpoint.name, endpoint.url, endpoint.key)], home)
    expect_claude_connected(home)


def expect_claude_connected(home: Path) -> None:
    status = output(["claude", "mcp", "list"], home)
    if not re.search(r"\bConnected\s*$", status):  # It exits with 0 either way.
        raise ClientFailed(status)


def codex(flags: str, endpoint: Endpoint, home: Path) -> None:
    script = (
        f"{{ {connect.codex(endpoint.name, endpoint.url, endpoint.key)}; }} >/dev/null && exec codex {flags} app-server"
    )
    expect_codex_tools(script, endpoint, home)


def expect_codex_tools(script: str, endpoint: Endpoint, home: Path) -> None:
    """`codex mcp list` never speaks MCP, so `script` starts its app server, which is asked what it found."""
    messages = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "check", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "mcpServerStatus/list", "params": {}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with running(["timeout", TIMEOUT_SECONDS, "sh", "-c", script], env=environment(home), cwd=home, **pipes) as process:
        print(*map(json.dumps, messages), sep="\n", file=process.stdin, flush=True)
        reply = next((message for message in map(json.loads, process.stdout) if message.get("id") == 2), {})
    if "result" not in reply:
        raise ClientFailed(f"The app server answered {reply}.")
    expect_tools(endpoint, [entry["name"] for server in reply["result"]["data"] for entry in server["tools"].values()])


def inspector(era: str, endpoint: Endpoint, home: Path) -> None:
    """With --strict it also lints the tools' schemas."""
    command = ["mcp-inspector", "--cli", endpoint.url, "--transport", "http", "--protocol-era", era]
    if endpoint.key:
        command += ["--header", f"Authorization: Bearer {endpoint.key}"]
    listed = json.loads(output([*command, "--method", "tools/list", "--strict"], home))
    expect_tools(endpoint, [entry["name"] for entry in listed["tools"]])


def typescript(package: str, endpoint: Endpoint, home: Path) -> None:
    # Run from the folder of the packages, so that its imports find them.
    program = Path(__file__).with_name("client.mjs").read_text(encoding="utf-8")
    command = ["node", "--input-type=module", "--eval", program, package, json.dumps(endpoint._asdict())]
    seen = json.loads(output(command, home, cwd=INSTALLED))
    expect_tools(endpoint, seen["tools"])
    if seen["result"].get("isError") or not json.loads(seen["result"]["content"][0]["text"]):
        raise ClientFailed(seen["result"])


CHECKS: dict[str, Callable[[Endpoint, Path], None]] = {
    "Claude Code": claude_code,
    "Codex": partial(codex, ""),
    "Codex, 2026-07-28": partial(codex, "--enable mcp_2026_07_28"),
    "Inspector": partial(inspector, "legacy"),
    "Inspector, 2026-07-28": partial(inspector, "modern"),
    "TypeScript SDK 1": partial(typescript, "sdk"),
    "TypeScript client 2, 2026-07-28": partial(typescript, "client"),
}

if __name__ == "__main__":
    sys.exit(main())
