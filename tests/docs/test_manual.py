"""The manual, as Frontdesk serves it."""

import os
import re
import subprocess

import pytest

from tests.support.clients import Client
from tests.support.manual import page
from tests.support.processes import serving
from tests.support.tools import ROOT


@pytest.fixture(scope="module")
def url():
    with serving() as url:
        yield url


def test_every_link_in_the_manual_and_the_readme_opens(url):
    client = Client(url)
    texts = [client.get(item["markdownUrl"]).text for item in client.get("/api/docs/pages.json").json()["pages"]]
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    links = {
        link for text in texts for link in re.findall(r"\]\((?!http)([^)]+)\)", re.sub(r"(?s)(`+).*?\1", "", text))
    }
    links |= set(re.findall(r"\]\(docs/([^)]+)\)", readme))
    images = {link for link in links if link.startswith("images/")}
    links -= images

    assert [image for image in images if not (ROOT / "docs" / image).is_file()] == []
    assert len(texts) == len(list((ROOT / "docs").glob("*.md")))
    assert [
        link
        for link in sorted(links)
        if re.search("No (page|heading)", str(client.call("get_page", route=link)["content"][-1]))
    ] == []


def test_the_api_pages_commands_answer(url):
    script = "".join(
        re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tools-and-api.md").read_text(encoding="utf-8"), re.DOTALL)
    )
    printed = subprocess.check_output(["sh", "-ec", script], env=os.environ | {"URL": url}, text=True)

    for expected in (r"\"route\":\"/publishing\"", '"route":"/keys-and-grants"', '"total":1,', "# Tools and API"):
        assert expected in printed


def test_the_sidebar_starts_with_the_guides_in_their_order(url):
    guides = re.findall(r"^\d\. \[(.+?)\]", page("index.md"), re.MULTILINE)
    labels = [node["label"] for node in Client(url).get("/api/docs/navigation.json").json()["sidebar"]]

    assert len(guides) == 7
    assert labels[:8] == ["Getting started", *guides]
    assert labels[-2:] == ["Architecture", "Performance"]
