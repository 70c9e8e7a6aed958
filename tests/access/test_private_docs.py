import pytest

from frontdesk.access.caller import DATA_SERVICE
from frontdesk.access.docs_guard import docs_guard
from frontdesk.docs import api, discovery, home
from frontdesk.docs.app import docs_app
from frontdesk.docs.context import DocsContext
from frontdesk.docs.published.layout import STATE_KEY, BucketState, PublishedRelease
from frontdesk_cli.access.key_output import servers_for
from tests.access.support import ACME, DOCS, dynamodb_fails, outcome, put_record
from tests.support.clients import Client, rpc_message
from tests.support.docs import provider_of

FILES = {
    "frontdesk.toml": 'title = "Quokka"\nallowed_origins = ["https://intranet.example"]\n'
    '[mcp]\ninstructions = "Ask about the quokka."\n',
    "index.md": "# Quokka plans\n\nAll about the quokka.\n",
    "quokka/launch.md": "---\ndescription: A quokka.\n---\n# Quokka launch\n\nThe quokka ships in May.\n",
}
HOW_TO_CONNECT = {"/", home.SCRIPT, "/mcp/server-card", "/.well-known/mcp/server-card.json"}
SEARCH = rpc_message("tools/call", {"name": "search_docs", "arguments": {"query": "launch"}})


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    return provider_of(tmp_path_factory.mktemp("private"), FILES)


@pytest.fixture
def docs(gateway, provider):
    app = docs_app(provider, guard=docs_guard(gateway.admin.environment))
    return lambda key: Client(app, key=key)


@pytest.fixture
def paths(provider):
    routes = [*api.ROUTES, *discovery.routes(DocsContext(provider.release, "http://localhost", private=True))]
    fixed = [route.path for route in routes if "{" not in route.path]
    return [*fixed, "/index.md", "/api/docs/search?q=launch", "/api/docs/pages/index.json"]


def test_without_the_grant_no_route_says_a_word_about_the_content(gateway, docs, paths):
    reader = docs(gateway.key(DOCS, app="reader"))
    tags = {path: reader.get(path).headers.get("etag", "*") for path in paths}
    for client in (docs(None), docs(gateway.key())):
        replies = [client.get(path, headers={"If-None-Match": tag}) for path, tag in tags.items()]
        replies += [client.get("/", headers={"Accept": kind}) for kind in ("text/html", "text/markdown")]
        replies += [client.post("/mcp", json=message) for message in (SEARCH, rpc_message("initialize"))]
        for reply in replies:
            said = f"{reply.headers} {reply.text}".replace(reply.url.path[1:], "")  # A problem repeats the path.
            assert "quokka" not in said.lower(), reply.url
            assert reply.is_client_error or reply.url.path in HOW_TO_CONNECT, reply.url


def test_a_page_that_exists_is_refused_like_one_that_does_not(docs):
    assert {outcome(docs(None).get(path)) for path in ("/quokka/launch.md", "/nothing.md")} == {(401, "KEY_MISSING")}


def test_the_grant_opens_every_route_and_no_shared_cache_may_keep_a_reply(gateway, docs, paths):
    client = docs(gateway.key(DOCS, mcp=False))
    assert "ships in May" in client.post("/mcp", json=SEARCH).text
    for path in paths:
        reply = client.get(path)
        assert reply.status_code not in {401, 403}, path
        assert "no-store" in reply.headers["cache-control"], path


def test_the_docs_close_on_the_call_after_the_grant_goes_or_dynamodb_fails(gateway, docs):
    client = docs(gateway.key(DOCS))
    assert outcome(client.get("/index.md")) == 200
    gateway.emulator.intercept = lambda action, _: dynamodb_fails("ResourceNotFoundException")
    assert outcome(client.get("/index.md")) == (503, "STORAGE_UNAVAILABLE")
    gateway.emulator.intercept = None
    gateway.admin.directory.withdraw(ACME, [DOCS])
    assert outcome(client.get("/index.md")) == (403, "ENTRY_NOT_GRANTED")


def test_one_quota_covers_the_docs_and_the_gateway(gateway, docs):
    key = gateway.key(DOCS, DATA_SERVICE, limits={"month": 1})
    assert outcome(put_record(gateway.client_with(key))) == 200
    assert outcome(docs(key).get("/index.md")) == (429, "QUOTA_EXCEEDED")


def test_a_new_key_comes_with_the_line_for_the_docs_as_they_are_published(gateway, tmp_path):
    files = FILES | {"frontdesk.toml": 'title = "Quokka"\n[mcp]\nroute = "/agents"\n'}
    manifest, stack = provider_of(tmp_path, files).release.manifest, gateway.admin.stack
    state = BucketState(
        releases=[PublishedRelease(id=manifest.id, manifest_json=manifest.model_dump_json(), parts=[], published_at=0)]
    )
    stack.client("s3").put_object(Bucket=stack.outputs["DocsBucket"], Key=STATE_KEY, Body=state.model_dump_json())
    stack.outputs["DocsAccess"] = "key"
    assert list(servers_for(gateway.admin, frozenset([DOCS]))) == [("quokka-docs", "http://localhost/agents")]
