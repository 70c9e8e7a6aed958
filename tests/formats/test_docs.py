"""A release that an earlier version built or published is still served."""

import pytest
import zstandard

from frontdesk.docs.app import docs_app
from frontdesk.docs.provider import LocalProvider, open_release
from tests.support.clients import Client
from tests.support.published import running_cloud
from tests.support.samples import BINARY, COMPRESSED, read


@pytest.fixture
def cloud(sample):
    with running_cloud() as running:
        for key, text in read(sample / "DocsBucket.json").items():
            body = text.encode(errors=BINARY)
            if key.startswith(COMPRESSED):
                body = zstandard.compress(body)
            running.s3.put_object(Bucket=running.name, Key=key, Body=body)
        yield running


def assert_serves_the_sample(client):
    [hit] = client.tool("search_docs", query="euros")
    assert (hit["route"], hit["section"]) == ("/guides/refunds", "Currencies")
    assert "A café is repaid in euros." in client.text("get_page", route="/guides/refunds#currencies")
    assert "Not listed" in client.text("get_page", route="/internal")
    assert [page["route"] for page in client.tool("list_pages")] == ["/", "/guides/refunds"]
    assert [page["route"] for page in client.tool("list_pages", filters={"status": "accepted"})] == ["/guides/refunds"]
    assert "/guides/refunds" in client.text("get_navigation")
    assert client.get("/llms.txt").text.startswith("# Acme")


def test_a_release_folder_is_served(sample):
    assert_serves_the_sample(Client(docs_app(LocalProvider(open_release(sample / "release")))))


def test_a_published_release_is_served_and_can_be_rolled_back_to(cloud, tmp_path):
    assert_serves_the_sample(cloud.function())
    (tmp_path / "index.md").write_text("# Later\n", encoding="utf-8")
    cloud.succeed("publish", tmp_path)
    assert [page["title"] for page in cloud.function().tool("list_pages")] == ["Later"]
    cloud.succeed("rollback")
    assert_serves_the_sample(cloud.function())
