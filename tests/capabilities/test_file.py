"""The capabilities file and `frontdesk capability`."""

import json

import pytest

from tests.support.capabilities import declaration, write_file
from tests.support.clients import run_cli

GOOD = """\
capabilities:
  - capabilityKey: job
    displayName: Job
    description: Does a job.
    executor: {function: frontdesk-backend-job}
    inputSchema:
      type: object
"""


def check(tmp_path, content):
    path = tmp_path / "capabilities.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return run_cli("capability", "check", path, "--json")


def declared(gateway):
    rows = json.loads(gateway.cli("capability", "list", "--json").out)
    return {row["capabilityKey"]: row["displayName"] for row in rows if row["backend"] != "built in"}


def test_sync_adds_and_updates_and_removes_only_when_told(gateway, tmp_path):
    gateway.cli("capability", "sync", write_file(tmp_path, *map(declaration, "abc")))
    path = write_file(tmp_path, declaration("a"), declaration("b", displayName="New"), declaration("d"))
    preview = gateway.cli("capability", "sync", path, "--prune", "--dry-run").out.splitlines()
    assert dict(map(str.split, preview[1:5])) == {"a": "unchanged", "b": "updated", "c": "removed", "d": "added"}
    assert declared(gateway) == {"a": "A", "b": "B", "c": "C"}
    assert "--prune" in gateway.cli("capability", "sync", path).out
    assert declared(gateway) == {"a": "A", "b": "New", "c": "C", "d": "D"}
    gateway.cli("capability", "sync", path, "--prune")
    assert [*declared(gateway)] == ["a", "b", "d"]
    assert gateway.audit("*")[-1]["details"] == {"capability": "c", "change": "removed"}
    assert json.loads(gateway.cli("capability", "show", "b").out).items() >= declaration("b", displayName="New").items()


def test_a_bad_file_changes_nothing_and_every_fault_has_its_place(gateway, tmp_path):
    path = tmp_path / "bad.yaml"
    path.write_text(
        GOOD
        + """\
  - capabilityKey: frontdesk-mcp-server
    displayname: Two
    description: Two
    executor:
      function: someone-elses-function
    inputSchema:
      requried: [a]
      properties:
        a: {type: strng}
  - capabilityKey: job
    displayName: Three
    description: Three
    executor: {url: "http://backend.example/", secret: database-password}
    inputSchema: {}
""",
        encoding="utf-8",
    )
    run = gateway.cli("capability", "sync", path)
    expected = [
        "Nothing was synced: 9 errors.",
        ":8: frontdesk-mcp-server: displayName: Field required.",
        ":8: frontdesk-mcp-server: capabilityKey: This key is built in.",
        ":9: frontdesk-mcp-server: displayname: Unknown field. Did you mean displayName?",
        ":12: frontdesk-mcp-server: executor.function: The name must start with the stack's BackendPrefix",
        ":14: frontdesk-mcp-server: inputSchema.requried: Not a JSON Schema keyword. Did you mean required?",
        ":16: frontdesk-mcp-server: inputSchema.properties.a.type: Not a valid JSON Schema",
        ":17: job: capabilityKey: This key is declared twice.",
        ":20: job: executor.url: Must be an https:// URL.",
        ":20: job: executor.secret: The name must start with the stack's BackendPrefix",
    ]
    assert [part for part, line in zip(expected, run.err.splitlines(), strict=True) if part not in line] == []
    assert (run.status, declared(gateway)) == (1, {})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"timeoutSeconds": 26}, "at most 25"),
        ({"timeoutSeconds": True}, "valid integer"),
        ({"inputSchema": {"properties": {"a": {"format": "assetId"}}}}, "Did you mean asset-id?"),
        ({"inputSchema": {"properties": {"a": {"format": "url"}}}}, "Did you mean uri?"),
        ({"deadlineSeconds": 60}, "needs `mode: async`"),
        ({"mode": "async", "timeoutSeconds": 60, "deadlineSeconds": 30}, "at least timeoutSeconds"),
        ({"capabilityKey": "Has Space"}, "1 to 64"),
        ({"executor": "frontdesk-backend-job"}, "`function` or `url`"),
        ({"executor": {"function": "arn:aws:lambda:us-east-1:1:function:frontdesk-backend-job"}}, "not an ARN"),
        ({"executor": {"url": "https://user:password@backend.example/"}}, "no user"),
        ({"executor": {"url": "https://backend.example:port/"}}, "executor.url"),
        ({"executor": {"url": "https://backend.example/", "secret": "s", "header": "Host"}}, "executor.header"),
        ({"inputSchema": {"type": "string"}}, "Must be object"),
        ({"inputSchema": {"$ref": "other.json"}}, "Not a valid JSON Schema"),
        ({"inputSchema": {"properties": {"a": {"pattern": "(?=x)"}}}}, "look-around"),
        ({"inputSchema": {"properties": {"a": {"format": "asset-id"}}}}, "Assets need"),
        ({"inputSchema": {"description": "x" * 32_000}}, "over 32,000 bytes"),
    ],
)
def test_a_declaration_that_could_not_work_is_refused(tmp_path, fields, message):
    assert message in run_cli("capability", "check", write_file(tmp_path, declaration("job", **fields))).err


def test_a_schema_reads_nothing_outside_itself(tmp_path):
    other = tmp_path / "other.json"
    other.write_text("{}", encoding="utf-8")
    assert "Retrieval is disabled" in check(tmp_path, GOOD + f"      $ref: {other.as_uri()}\n").err


def test_values_mean_what_they_would_in_json(tmp_path):
    text = GOOD + "      properties:\n        on: &on {enum: [no, 12:30, 010, 2027-01-02, 1e3, '1', null]}\n"
    [capability] = json.loads(check(tmp_path, text + "        off: {<<: *on, title: Off}\n").out)
    values = {"enum": ["no", "12:30", "010", "2027-01-02", 1000, "1", None]}
    assert capability["inputSchema"]["properties"] == {"on": values, "off": values | {"title": "Off"}}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    assert check(tmp_path, GOOD.replace("\n", "\r\n").encode(encoding)) == check(tmp_path, GOOD)


def test_seconds_read_the_same_however_they_are_typed(tmp_path):
    runs = [check(tmp_path, f"{GOOD}    timeoutSeconds: {typed}\n") for typed in ("20", "20.0", "'20'")]
    assert [json.loads(run.out)[0]["timeoutSeconds"] for run in runs] == [20] * 3


def test_a_json_file_reads_as_json(tmp_path):
    schema = {"properties": {name: {"format": name} for name in ("int32", "double", "byte", "password", "date-time")}}
    job = declaration("job", displayName="歌词 🎵", description=r"\ud83c\udfb5 a/b", inputSchema=schema)
    [capability] = json.loads(check(tmp_path, json.dumps({"capabilities": [job]}, indent="\t")).out)
    assert capability.items() >= job.items()


BOMB = "x-0: &0 [a, a]\n" + "".join(f"x-{n + 1}: &{n + 1} [{', '.join([f'*{n}'] * 9)}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", ":1: The file must hold a list"),
        ("capabilities: [3]", "capability 1: Must be a mapping"),
        (GOOD + "      type: string\n", ":8: Not valid YAML: 'type' is set twice"),
        (GOOD + "      <<: 3\n", ":8: Not valid YAML: << takes a mapping"),
        (GOOD + "      [a]: 3\n", ":8: Not valid YAML: a key must be text"),
        (GOOD + "      title: 'open\n      enum: [1]\n", ":8: Not valid YAML"),
        (GOOD + "\tdescription: tab\n", ":8: Not valid YAML"),
        (GOOD + "      description: One, two\n      items: {title: One, two}\n", ":9: job: inputSchema.items.two"),
        (GOOD + "      title: !Ref Name\n", ":8: Not valid YAML: tags such as !Ref"),
        (GOOD + "      maximum: 1e999\n", "not finite"),
        (GOOD + "---\n" + GOOD, "more than one YAML document"),
        (GOOD.replace("Job", "Café").encode("cp1252"), ":3: Not UTF-8"),
        ("[" * 150 + "]" * 150, "levels deep"),
        ("[" * 100_000, "depth"),
        (BOMB + GOOD + "      default: *30\n", "holds more than"),
    ],
    ids=range(15),
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, content, message):
    run = check(tmp_path, content)
    assert (run.status, message in run.err) == (1, True), run.err
