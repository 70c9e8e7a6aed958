"""`python -m tests.formats.freeze NAME` adds a sample of what this version stores. An old one is never changed."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import zstandard

from frontdesk.access.caller import ASSET_SERVICE, DATA_SERVICE
from frontdesk.access.holders import HolderId
from frontdesk.search.index import INDEX_VERSION
from tests.formats.freeze_services import freeze_services
from tests.support.capabilities import EXECUTE, declaration, succeeded
from tests.support.clients import run_cli
from tests.support.gateway import open_gateway
from tests.support.published import running_cloud
from tests.support.samples import BINARY, COMPRESSED, KEYS, MOMENT, NO_INDEX, SAMPLES, SERVICES, save_stores, write

DOCS = {
    "frontdesk.toml": 'title = "Acme"\n[content.types.rfc]\nfacets = ["status"]\n',
    "index.md": "# Welcome\n\nStart with [refunds](guides/refunds.md).\n",
    "guides/refunds.md": "---\ntype: rfc\nstatus: accepted\n---\n# Refunds\n\nAsk within a month.\n\n"
    "## Currencies\n\nA café is repaid in euros.\n",
    "internal.md": "---\nhidden: true\n---\n# Internal\n\nNot listed, though euros are.\n",
}


def freeze_gateway(sample, scratch):
    with (
        mock.patch("time.time", return_value=MOMENT),
        mock.patch("getpass.getuser", return_value="owner"),
        mock.patch("frontdesk.access.keyring.new_secret", side_effect=KEYS.values()),
        open_gateway() as gateway,
    ):
        save_stores(gateway, sample, use_gateway(gateway, scratch))


def use_gateway(gateway, scratch):
    schema = {"type": "object", "required": ["text"], "properties": {"text": {"type": "string"}}}
    # A file with no name is recorded by its path on this machine.
    declared = {"name": "jobs", "capabilities": [declaration("shout", mode="async", inputSchema=schema)]}
    write(scratch / "jobs.yaml", declared)
    succeed(gateway.cli("capability", "sync", scratch / "jobs.yaml"))
    gateway.functions["frontdesk-backend-shout"] = lambda event, _: succeeded(event["input"]["text"].upper())
    keyring = gateway.admin.keyring
    app = gateway.client("shout", ASSET_SERVICE, label="Web shop", expires_at=MOMENT + 7200, limits={"month": 20})
    gateway.key(DATA_SERVICE, admin=True)
    keyring.revoke(keyring.get(gateway.key()))
    agent = gateway.client(DATA_SERVICE, agent="ada")
    agent.tool(EXECUTE, capabilityKey=DATA_SERVICE, input={"action": "put", "key": "diary", "value": {"café": 1.5}})
    keyring.rotate(keyring.get(KEYS["agent-before-rotation"]), overlap=600)
    gateway.admin.directory.grant(HolderId.of_organisation("acme"), [ASSET_SERVICE], MOMENT + 3600)
    gateway.admin.directory.suspend(gateway.admin.directory.create(HolderId.of_organisation("globex")).id)

    file = {"fileName": "hello.txt", "mimeType": "text/plain", "contentBase64": "aGVsbG8="}
    asset = app.tool("frontdesk_create_asset", title="Greeting", metadata={"take": 2}, **file)
    finished = app.tool(EXECUTE, capabilityKey="shout", input={"text": "done"}, idempotencyKey="order-1")
    gateway.work()
    queued = app.tool(EXECUTE, capabilityKey="shout", input={"text": "waiting"})
    return {"asset": asset["assetId"], "finished": finished["taskId"], "queued": queued["taskId"]}


def freeze_docs(sample, scratch):
    docs, release = scratch / "docs", scratch / "release"
    for name, text in DOCS.items():
        (docs / name).parent.mkdir(parents=True, exist_ok=True)
        (docs / name).write_bytes(text.encode())
    succeed(run_cli("build", docs, "--out", release))
    with running_cloud() as cloud:
        cloud.succeed("publish", release)
        state = cloud.state()
        index = {part["key"] for part in state["releases"][0]["parts"] if part["spans"][0][0].startswith("search/")}
        objects = {key: cloud.read(key) for key in cloud.stored() - index}
    texts = {key: zstandard.decompress(data) if key.startswith(COMPRESSED) else data for key, data in objects.items()}
    texts["live.json"] = without_index(texts["live.json"])
    write(sample / "DocsBucket.json", {key: text.decode(errors=BINARY) for key, text in texts.items()})
    shutil.copytree(release, sample / "release", ignore=shutil.ignore_patterns("search"))
    (sample / "release/manifest.json").write_bytes(without_index((release / "manifest.json").read_bytes()))


def without_index(manifest):
    return manifest.replace(INDEX_VERSION.encode(), NO_INDEX.encode())


def succeed(run):
    assert run.status == 0, run.err


if __name__ == "__main__":
    [name] = sys.argv[1:]
    with TemporaryDirectory() as folder:
        made = Path(folder, "sample")
        made.mkdir()
        freeze_gateway(made, Path(folder))
        freeze_services(made / SERVICES, Path(folder))
        freeze_docs(made, Path(folder))
        shutil.copytree(made, SAMPLES / name)
