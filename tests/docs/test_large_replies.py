"""Replies that are too large for Lambda to return."""

import pytest

from frontdesk.docs.app import docs_app
from frontdesk.docs.provider import LocalProvider
from tests.support.clients import Client, rpc_message
from tests.support.docs import compiled_page, release_of

MARKDOWN = f"# Big\n\n{'= ' * 2_300_000}\n"
STORED_COPY = "https://bucket.example/copy?signature=1"
LARGE_PATHS = ["/big.md", "/llms-full.txt", "/api/docs/pages/big.json"]


class StoringProvider(LocalProvider):
    def store_large_reply(self, release, name, media_type, content):
        return STORED_COPY


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return release_of(tmp_path_factory.mktemp("large"), compiled_page("/big", MARKDOWN))


@pytest.fixture(scope="module")
def stack(release):
    return Client(docs_app(StoringProvider(release)))


@pytest.mark.parametrize("path", LARGE_PATHS)
def test_head_gives_the_headers_of_the_document_itself(release, stack, path):
    whole = Client(docs_app(LocalProvider(release), reply_limit=None)).get(path)

    head = stack.head(path)

    assert (head.status_code, head.content) == (200, b"")
    assert len(whole.content) >= len(MARKDOWN)
    for name in ("content-type", "content-length", "etag", "link"):
        assert head.headers.get(name) == whole.headers.get(name)


def test_head_gives_the_size_of_a_large_page(stack):
    assert stack.head("/big.md").headers["content-length"] == str(len(MARKDOWN))


@pytest.mark.parametrize("path", LARGE_PATHS)
def test_a_redirect_says_where_it_leads_and_to_send_no_key_there(stack, path):
    redirect = stack.get(path)

    assert (redirect.status_code, redirect.headers["location"]) == (307, STORED_COPY)
    assert redirect.json()["url"] == STORED_COPY
    assert "no Authorization header" in redirect.json()["resolution"]


def test_a_resource_too_large_to_send_is_a_json_rpc_error(stack):
    message = rpc_message("resources/read", {"uri": "/big"})

    reply = stack.post("/mcp", json=message, headers={"accept-encoding": "identity"}).json()

    assert reply["id"] == message["id"]
    assert "over 4,500,000 bytes" in reply["error"]["message"]


def test_a_large_resource_is_sent_if_gzip_makes_it_fit(stack):
    assert stack.rpc("resources/read", {"uri": "/big"})["result"]["contents"][0]["text"] == MARKDOWN
