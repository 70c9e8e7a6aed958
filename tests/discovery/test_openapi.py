import subprocess
import sys
from pathlib import Path

import pytest
import schemathesis
from pydantic import Field

from frontdesk.models import Arguments, Model
from frontdesk.operations import Rest, operation
from frontdesk.web.openapi import openapi_document
from tests.discovery.sites import write_docs
from tests.support.processes import serving


class NoteArguments(Arguments):
    folder_id: str = Field(description="Where it goes.")
    text: str
    tags: list[str] | None = None


class Note(Model):
    note_id: str
    folder: str | None = None


@operation("Add a note", rest=Rest("POST", "/folders/{folderId}/notes", status=201))
def add_note(context: None, arguments: NoteArguments) -> Note:
    """Keep a note."""
    return Note(note_id="1")


def test_path_arguments_leave_the_body_of_a_keyed_operation():
    document = openapi_document("Notes", "", "https://example.com", [add_note], keyed=True)
    schemathesis.openapi.from_dict(document).validate()
    entry = document["paths"]["/folders/{folderId}/notes"]["post"]
    assert entry["parameters"] == [
        {
            "name": "folderId",
            "in": "path",
            "required": True,
            "description": "Where it goes.",
            "schema": {"type": "string"},
        }
    ]
    body = entry["requestBody"]["content"]["application/json"]["schema"]
    assert (list(body["properties"]), body["required"]) == (["text", "tags"], ["text"])
    assert list(entry["responses"]) == ["201", "default"]
    assert document["components"]["schemas"]["Note"]["required"] == ["noteId"]
    assert document["components"]["securitySchemes"] == {"key": {"type": "http", "scheme": "bearer"}}


def test_the_docs_document_is_valid_and_has_the_operations_that_clients_know(client):
    document = client.get("/openapi.json").json()
    schemathesis.openapi.from_dict(document).validate()
    entries = {entry["operationId"]: entry for item in document["paths"].values() for entry in item.values()}
    assert entries.keys() == {
        *("listPages", "getPage", "getNavigation", "searchDocs", "getPageMarkdown"),
        *("getLlmsTxt", "getLlmsFullTxt", "getAgentReadability", "mcp"),
    }
    search = {parameter["name"]: parameter for parameter in entries["searchDocs"]["parameters"]}
    assert search["q"]["required"]
    assert search["filters"]["style"] == "deepObject"


@pytest.mark.parametrize(
    ("path", "asked"),
    [
        ("/api/docs/pages.json", {}),
        ("/api/docs/navigation.json", {"query": {"depth": 1}}),
        ("/api/docs/pages/{route}.json", {"path_parameters": {"route": "rfcs/schemas"}}),
        ("/api/docs/search", {"query": {"q": "installer", "locale": "zh"}}),
    ],
)
def test_replies_with_content_match_their_schemas(client, path, asked):
    """Generated requests seldom name a page that exists."""
    described = schemathesis.openapi.from_dict(client.get("/openapi.json").json())[path]["GET"]
    reply = client.get(path.format(**asked.get("path_parameters", {})), params=asked.get("query"))
    assert reply.status_code == 200
    assert described.is_valid_response(reply)


@pytest.mark.services
def test_schemathesis_finds_nothing(tmp_path):
    # No schema can say which cursors are valid, and a made-up one is rightly refused. They have their own tests.
    (tmp_path / "schemathesis.toml").write_text('[parameters]\ncursor = ""', encoding="utf-8")
    with serving(write_docs(tmp_path / "docs")) as url:
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json", "--checks=all"]
        command += ["--max-examples=25", "--generation-deterministic", "--suppress-health-check=all"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Tested: 9" in run.stdout
