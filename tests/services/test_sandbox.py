"""The sandbox with the owner's own file, secrets and handlers."""

import os
import re
import subprocess

import pytest

from tests.support.capabilities import API, declaration
from tests.support.clients import Client, run_cli
from tests.support.processes import FRONTDESK, free_port, running
from tests.support.services import description, operation, write_service

HANDLER = """
from greeting import WORD

def greet(event, context):
    return {"status": "SUCCEEDED", "result": [WORD, context.function_name]}
"""


def test_one_command_serves_the_owners_file_and_the_docs_point_to_the_gateway(server, tmp_path):
    (tmp_path / "docs").mkdir()
    for name, text in {"docs/index.md": "# Home\n", "app.py": HANDLER, "greeting.py": "WORD = 'hi'\n"}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    document = description({"/a": {"get": operation("ping")}})
    own = {"capabilities": [declaration("greet")]}
    path = write_service(tmp_path, document, url=server.url, secret="frontdesk-backend-shop", top_level=own)
    port = free_port()
    command = [*FRONTDESK, "serve", "docs", "--port", port, "--sandbox", "--capabilities", path]
    command += ["--secret", "frontdesk-backend-shop=key=value", "--handler", "frontdesk-backend-greet=app.py:greet"]
    environment = os.environ | {"XDG_STATE_HOME": str(tmp_path)}
    with running(command, port, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True) as sandbox:
        key = next(found[0] for line in sandbox.stdout if (found := re.search(r"sk-frontdesk-[\w-]+", line)))
        client = Client(f"http://127.0.0.1:{port}", key=key)
        results = [
            client.post(f"{API}/capabilities/{name}/execute").json()["result"] for name in ("greet", "shop.ping")
        ]
        documents = ["/", "/llms.txt", "/.well-known/api-catalog", "/.well-known/ai-catalog.json"]
        texts = [client.get(document).text for document in documents]
    assert [f"{API}/openapi.json" in text for text in texts] == [True] * 4
    assert [text for text in texts if "shop." in text or "greet" in text] == []
    assert results == [["hi", "frontdesk-backend-greet"], {"ok": True}]
    assert server.requests[0].headers["Authorization"] == "Bearer key=value"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--capabilities", "a.yaml"], "need --sandbox"),
        (["--sandbox", "--secret", "hunter2"], "starts with a name such as"),
        (["--sandbox", "--secret", "frontdesk-backend-x"], "Set $FRONTDESK_BACKEND_X"),
        (["--sandbox", "--handler", "frontdesk-backend-x=gone.py"], "a Python file that exists"),
    ],
)
def test_a_wrong_option_says_why(options, message):
    run = run_cli("serve", *options)
    assert (run.status, message in run.err, "hunter2" in run.err) == (1, True, False)
