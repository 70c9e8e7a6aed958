"""A release of format 1 has no blocks or links, and its outlines count characters."""

import json

import pytest

from build_index.export import export
from frontdesk.docs.app import docs_app
from frontdesk.docs.provider import LocalProvider, open_release
from frontdesk.docs.release import MANIFEST, OUTLINES, STRUCTURE
from tests.support.clients import Client
from tests.support.docs import compiled_page, release_of
from tests.support.samples import NO_INDEX, read, write

INTRO = "# Café\n\n猫也可以。See [the menu][menu] and [prices](/menu#prices), not `[this](/menu)`.\n\n"
CODE = "## Brewing\n\n```sh\ngrind\n\npour\n```\n\n"
REST = "## Déjà vu\n\nAn [okapi][] waits.\n\n[menu]: /menu\n[okapi]: https://zoo.example/quokka\n"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    pages = [compiled_page("/cafe", INTRO + CODE + REST), compiled_page("/menu", "# Menu\n")]
    release_of(folder, *pages)

    def in_characters(page):
        return [section._replace(start=len(page.markdown[: section.start].decode())) for section in page.outline]

    (folder / STRUCTURE).unlink()
    size = (folder / OUTLINES).write_bytes(b"\n".join(json.dumps(in_characters(page)).encode() for page in pages))
    manifest = read(folder / MANIFEST) | {"format": 1, "index_version": NO_INDEX}
    del manifest["files"][STRUCTURE]
    manifest["files"][OUTLINES]["size"] = size
    write(folder / MANIFEST, manifest)
    return open_release(folder)


@pytest.fixture(scope="module")
def client(release):
    return Client(docs_app(LocalProvider(release)))


def test_sections_are_placed_rightly_after_text_that_is_not_ascii(client):
    assert client.text("get_page", route="/cafe", section="Brewing") == CODE
    assert client.text("get_page", route="/cafe", section="Déjà vu") == REST


def test_a_window_does_not_end_inside_code(client):
    window = client.text("get_page", route="/cafe", maxChars=len(INTRO) + CODE.index("pour") + 2)
    assert window == INTRO


def test_it_is_indexed_again_without_its_link_definitions(client):
    [hit] = client.tool("search_docs", query="okapi")
    assert (hit["section"], hit["excerpt"]) == ("Déjà vu", "An okapi waits.")
    assert client.tool("search_docs", query="quokka") == []


def test_an_export_leads_links_and_definitions_to_files_and_leaves_code_alone(release, tmp_path):
    export(release, tmp_path, "https://agents.acme.example", release.files.folder)

    expected = INTRO.replace("/menu#", "/menu.md#") + CODE + REST.replace("]: /menu", "]: /menu.md")
    assert (tmp_path / "cafe.md").read_text(encoding="utf-8") == expected
