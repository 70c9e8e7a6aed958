"""The command as users install it: from a clone, a wheel or a git URL."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from frontdesk_cli.main import COMMANDS
from frontdesk_cli.suggestions import COMMANDS_WITHOUT_STACK
from tests.support.clients import Client
from tests.support.docs import write_files
from tests.support.processes import free_port, running
from tests.support.tools import ROOT

pytestmark = pytest.mark.services

BUILT_SITE = {
    "index.html": '<title>Acme</title><main><h1>Acme</h1><p>Read about <a href="refunds/">returns</a>.</p></main>',
    "refunds/index.html": '<title>Refunds</title><main><h1>Refunds</h1><h2 id="euro">Euros</h2>'
    "<p>A purchase is repaid within a month.</p></main>",
}
NOT_FOR_SERVING = {"botocore", "cryptography", "moto", "numpy", "onnxruntime", "opensearch-py", "playwright", "pytest"}


@pytest.fixture(autouse=True)
def new_shell(monkeypatch):
    """Hides the uv that runs the tests, and its choice of environment."""
    for name in ["UV", "UV_DEV", "UV_NO_SYNC", "UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV"]:
        monkeypatch.delenv(name, raising=False)


def uv(folder, *arguments):
    return subprocess.check_output(["uv", *map(str, arguments)], cwd=folder, text=True)


def installed(folder):
    return {line.partition("==")[0] for line in uv(folder, "pip", "list", "--format=freeze").splitlines()}


@contextmanager
def server(folder, *command):
    port = free_port()
    with running(
        [*command, "--port", port], port, timeout=300, cwd=folder, stdout=subprocess.PIPE, text=True
    ) as process:
        yield f"http://127.0.0.1:{port}", process.stdout


def assert_serves_a_built_site(folder, *frontdesk):
    with server(folder, *frontdesk, "serve", write_files(folder / "public", BUILT_SITE)) as (url, _):
        [hit] = Client(url).tool("search_docs", query="repaid")
    assert (hit["route"], hit["section"]) == ("/refunds", "Euros")
    assert installed(folder) & NOT_FOR_SERVING == set()


def assert_runs_the_sandbox(folder, *frontdesk):
    with server(folder, *frontdesk, "serve", "--sandbox") as (url, printed):
        client = Client(url, key=next(line.strip() for line in printed if line.strip().startswith("sk-")))
        compared = client.post(
            "/api/open/v1/capabilities/compare-texts/execute", json={"input": {"before": "a", "after": "b"}}
        )
        assert client.tool("search_docs", query="revoke a key")[0]["route"] == "/keys-and-grants"
        assert "Connect to MCP" in client.get("/").text
        assert compared.json()["status"] == "SUCCEEDED"


def assert_commands_load(folder, names):
    modules = ", ".join(f"frontdesk_cli.commands.{name}" for name in names)
    subprocess.run([folder / ".venv/bin/python", "-P", "-c", f"import {modules}"], check=True)


def test_a_clone_installs_each_extra_when_a_command_first_needs_it(tmp_path):
    for name in filter(None, subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT).split(b"\0")):
        copy = tmp_path / os.fsdecode(name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / os.fsdecode(name), copy)

    assert_serves_a_built_site(tmp_path, "uv", "run", "frontdesk")
    assert_commands_load(tmp_path, COMMANDS_WITHOUT_STACK)

    assert "--stack" in uv(tmp_path, "run", "frontdesk", "publish", "--help")
    assert installed(tmp_path) & NOT_FOR_SERVING == {"botocore"}
    assert_commands_load(tmp_path, COMMANDS)

    assert_runs_the_sandbox(tmp_path, "uv", "run", "frontdesk")


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_works_when_installed_outside_the_checkout(origin, tmp_path):
    source = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        uv(tmp_path, "build", "--quiet", ROOT, "--out-dir", tmp_path)
        (source,) = tmp_path.glob("*.whl")
    uv(tmp_path, "venv", "--no-project")
    uv(tmp_path, "pip", "install", "--quiet", source)
    frontdesk = tmp_path / ".venv/bin/frontdesk"
    assert_serves_a_built_site(tmp_path, frontdesk)

    for extra, command in {"aws": ["releases"], "sandbox": ["serve", "--sandbox"]}.items():
        refused = subprocess.run([frontdesk, *command], capture_output=True, text=True)
        assert refused.returncode == 1
        assert f"'frontdesk[{extra}] @ SOURCE'" in refused.stderr
    uv(tmp_path, "pip", "install", "--quiet", f"frontdesk[sandbox] @ {source}")
    assert_runs_the_sandbox(tmp_path, frontdesk)
