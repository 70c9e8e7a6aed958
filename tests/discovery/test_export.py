import json
import re
import shlex
from urllib.parse import unquote

import pytest

from build_index import export as exporting
from tests.discovery.sites import PAGES, SETTINGS, SITE, urls_in, write_docs
from tests.support.clients import run_cli
from tests.support.docs import write_files
from tests.support.tools import ROOT

LIVE = "https://agents.acme.example"


@pytest.fixture
def docs(tmp_path):
    return write_docs(tmp_path / "docs", settings=f'site = "{SITE}"\n{SETTINGS}')


@pytest.fixture
def out(tmp_path):
    return tmp_path / "public"


def export(docs, out):
    run = run_cli("export", docs, "--out", out, "--url", LIVE)
    assert run.status == 0, run.err
    return run


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in files}


def test_the_manuals_command_writes_the_pages_as_served(docs, out, client, monkeypatch):
    manual = (ROOT / "docs/discovery.md").read_text(encoding="utf-8")
    monkeypatch.chdir(docs.parent)
    assert run_cli(*shlex.split(re.search(r"^frontdesk (export .*)", manual, re.MULTILINE)[1])).status == 0
    for name in ("index.md", "guides/install.md", "zh/guides/retries.md", "v1/guides/install.md", "unlisted.md"):
        assert contents(out)[name] == client.get(f"/{name}").text
    assert "unfinished.md" not in contents(out)


def test_documents_point_to_files_of_the_export_and_to_the_live_server(docs, out):
    export(docs, out)
    files = contents(out)
    urls = urls_in("\n".join(files.values()))
    files_named = {unquote(url.removeprefix(f"{SITE}/")) for url in urls if re.match(rf"{SITE}/.*\.", url)}
    assert len(files_named) > 15
    assert files_named <= files.keys()
    assert {url.removeprefix(LIVE) for url in urls if not url.startswith(SITE)} == {
        *("", "/", "/mcp", "/api/docs", "/api/docs/pages.json", "/api/docs/search")
    }
    assert json.loads(files[".well-known/agent-skills/index.json"])["skills"][0]["url"].startswith("/docs/.well-known/")
    assert "unlisted" not in "\n".join(files.values())


def test_links_between_pages_lead_to_the_files_and_code_stays_as_it_is(docs, out):
    code = "`[é](/guides)`\n\n```md\n[é](/guides)\n```"
    links = "[One](guides/install.md#on-linux), [two][home] and [three](/guides).\n\n[home]: index.md"
    export(write_files(docs, {"links.md": f"# Links\n\n{code}\n\n{links}"}), out)
    for name in ("links.md", "llms-full.txt"):
        assert (
            f"{code}\n\n[One]({SITE}/guides/install.md#on-linux), [two]({SITE}/index.md) and [three]({SITE}/guides.md)."
        ) in contents(out)[name]


def test_with_mcp_and_no_url_it_fails_before_reading_a_page(docs, out):
    (docs / "broken.md").write_text("---\ntitle: [\n---\n", encoding="utf-8")
    run = run_cli("export", docs, "--out", out)
    assert run.status == 1
    assert "MCP is enabled" in run.err
    assert "--url" in run.err
    assert not out.exists()


def test_with_no_server_and_no_site_it_names_neither(tmp_path, out):
    docs = write_docs(tmp_path / "docs", {"a.md": "# A"}, "[mcp]\nenabled = false")
    assert run_cli("export", docs, "--out", out).status == 0
    files = contents(out)
    assert "- [A](/a.md)" in files["llms.txt"]
    assert not re.findall("mcp|openapi|/api/|None", "\n".join([*files, *files.values()]), re.IGNORECASE)
    assert not urls_in("\n".join(files.values()))


@pytest.mark.parametrize("url", [f"{LIVE}/", f"{LIVE}/mcp", f" {LIVE}/mcp/"])
def test_the_url_may_be_given_as_agents_get_it(docs, out, url):
    run_cli("export", docs, "--out", out, "--url", url)
    assert json.loads(contents(out)[".well-known/mcp.json"])["servers"][0]["url"] == f"{LIVE}/mcp"


def test_a_url_with_no_scheme_is_refused(docs, out):
    assert "--url: write an address" in run_cli("export", docs, "--out", out, "--url", "acme.example").err


def test_a_page_at_the_servers_route_gives_a_warning_and_no_server(tmp_path, out):
    run = export(write_docs(tmp_path / "docs", {"mcp.md": "# About"}, f'site = "{LIVE}"'), out)
    assert f"A page is at {LIVE}/mcp" in run.err
    assert ".well-known/mcp.json" not in contents(out)


def test_a_page_that_is_withdrawn_leaves_the_folder(docs, out):
    export(docs, out)
    (docs / "rfcs/schemas.md").write_text("---\ndraft: true\n---\n# Schemas", encoding="utf-8")
    assert "removed 2" in export(docs, out).out  # The page, and its stand-in for Chinese readers.
    assert not (out / "rfcs").exists()
    assert "Every payload" not in "\n".join(contents(out).values())


def test_the_owners_files_are_never_replaced_or_removed(docs, out):
    own = {"robots.txt": "User-agent: *\nDisallow: /", "notes.md": "Mine", "index.html": "<p>Mine"}
    write_files(out, own)
    assert "robots.txt" in export(docs, out).err
    (out / "rfcs/schemas.md").write_text("Edited", encoding="utf-8")
    (docs / "rfcs/schemas.md").unlink()
    assert "schemas.md" in export(docs, out).err
    assert contents(out).items() >= (own | {"rfcs/schemas.md": "Edited"}).items()


def test_an_interrupted_export_can_be_run_again(docs, out, tmp_path, monkeypatch):
    export(docs, out)
    write_docs(docs, {name: f"{text}\n\nSecond." for name, text in PAGES.items()})
    write = exporting._write

    def until_the_disk_fills(path, content):
        if path.name == "retries.md":
            raise OSError("No space left on device")
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(exporting, "_write", until_the_disk_fills)
        assert run_cli("export", docs, "--out", out, "--url", LIVE).status == 1
    write_docs(docs, {name: f"{text}\n\nThird." for name, text in PAGES.items()})
    assert "stays as it is" not in export(docs, out).err
    export(docs, tmp_path / "clean")
    assert contents(out) == contents(tmp_path / "clean")


@pytest.mark.parametrize("inside", [".", "public"])
def test_it_will_not_write_among_the_sources(docs, inside):
    before = contents(docs)
    assert "which it reads" in run_cli("export", docs, "--out", docs / inside, "--url", LIVE).err
    assert contents(docs) == before


def test_it_follows_no_link_out_of_the_folder(docs, out, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    out.mkdir()
    (out / "guides").symlink_to(tmp_path / "elsewhere")
    assert "leads out of" in run_cli("export", docs, "--out", out, "--url", LIVE).err
    assert not contents(tmp_path / "elsewhere")


def test_a_newer_ledger_is_refused(docs, out):
    write_files(out, {".frontdesk-export.json": '{"format": 2}'})
    assert "format 2" in run_cli("export", docs, "--out", out, "--url", LIVE).err
