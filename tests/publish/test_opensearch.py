"""Publishing to the real OpenSearch, through a relay that can misbehave as a busy cluster does."""

import json
from dataclasses import dataclass, field

import httpx
import pytest
from werkzeug.wrappers import Request, Response

from build_index.publish import cluster
from frontdesk.search import index
from frontdesk_cli.sandbox.emulator import serving
from tests.publish.editions import altered, id_of, served
from tests.support.opensearch import shared_opensearch
from tests.support.processes import free_port
from tests.support.published import running_cloud

pytestmark = pytest.mark.services


@dataclass
class Relay:
    http: httpx.Client
    requests: list = field(default_factory=list)
    bulk: object = None  # answers a bulk call in the cluster's place, given its documents and a way to send some on

    def __call__(self, environ, start_response):
        request = Request(environ)
        self.requests.append(request)

        def send(body):
            return self.http.request(
                request.method, request.full_path, content=body, headers={"content-type": "application/json"}
            )

        if self.bulk and request.path.endswith("/_bulk"):
            lines = request.get_data().splitlines(keepends=True)
            pairs = [action + source for action, source in zip(lines[::2], lines[1::2], strict=True)]
            status, reply = self.bulk(pairs, lambda pairs: send(b"".join(pairs)).json()["items"])
        else:
            answer = send(request.get_data())
            status, reply = answer.status_code, answer.json()
        return Response(json.dumps(reply), status, mimetype="application/json")(environ, start_response)


@pytest.fixture
def relay(monkeypatch):
    monkeypatch.setattr(cluster, "BACKOFF_SECONDS", (0, 0, 0, 0))
    with httpx.Client(base_url=shared_opensearch(), trust_env=False, timeout=120) as http:
        before = set(http.get("/frontdesk-*").json())
        relay = Relay(http)
        relay.indexes = lambda: set(http.get("/frontdesk-*").json()) - before
        yield relay


@pytest.fixture
def cloud(relay):
    with serving(relay) as url, running_cloud(opensearch_url=url) as cloud:
        yield cloud


def test_each_release_has_an_index_that_rollback_pruning_and_purge_follow(cloud, relay, edition, clock):
    for word in ("apple", "pear", "plum"):
        cloud.succeed("publish", edition(word))
    assert served(cloud.function()) == "plum"
    assert {row["engine"] for row in cloud.releases()} == {"opensearch"}
    assert len(relay.indexes()) == 3
    assert all("/us-east-1/es/aws4_request" in request.headers["authorization"] for request in relay.requests)

    clock.sleep(3600)
    assert "already live" in cloud.succeed("publish", edition("plum"), "--keep", "2")
    assert len(relay.indexes()) == 2
    cloud.succeed("rollback")
    assert served(cloud.function()) == "pear"

    cloud.succeed("releases", "--purge", id_of(edition("plum")))
    [left] = relay.indexes()
    assert id_of(edition("pear")) in left


def test_purge_names_an_index_that_is_left_in_a_cluster_the_stack_has_given_up(cloud, relay, edition):
    cloud.succeed("publish", edition("secret"))
    cloud.opensearch_url = None
    cloud.succeed("publish", edition("apple"))
    [left] = relay.indexes()
    assert f"Delete there: {left}" in cloud.run("releases", "--purge", id_of(edition("secret"))).err


def test_an_index_that_lost_documents_gives_a_clear_error(cloud, relay, edition):
    cloud.succeed("publish", edition("apple"))
    [name] = relay.indexes()
    relay.http.delete(f"/{name}/_doc/yardstick?refresh=true").raise_for_status()
    assert "lacks some documents" in cloud.function().tool_error("search_docs", query="install")


@pytest.mark.parametrize("status", [429, 404], ids=["busy", "a collection that does not yet know the index"])
def test_documents_that_a_cluster_turns_away_are_sent_again(cloud, relay, edition, status):
    calls = []

    def busy(pairs, send):
        calls.append(len(pairs))
        if len(calls) == 1:
            send(pairs[:1])  # It is stored, though the answer says otherwise.
            return status, {"error": "not now"}
        turned_away = 2 if len(calls) == 2 else 0
        return 200, {"items": [{"create": {"status": status}}] * turned_away + send(pairs[turned_away:])}

    relay.bulk = busy
    cloud.succeed("publish", edition("apple"))
    assert calls[-1] == 2
    assert served(cloud.function()) == "apple"


@pytest.mark.parametrize(("status", "message"), [(400, "OpenSearch refused"), (429, "stayed busy"), (201, "shows")])
def test_an_incomplete_index_never_goes_live(cloud, relay, edition, monkeypatch, status, message):
    monkeypatch.setattr(cluster, "SEARCHABLE_TIMEOUT_SECONDS", 0)
    cloud.succeed("publish", edition("apple"))
    relay.bulk = lambda pairs, send: (
        200,
        {"items": [{"create": {"status": status}}, *(pairs[1:] and send(pairs[1:]))]},
    )

    run = cloud.run("publish", edition("pear"))

    assert run.status == 1
    assert message in run.err
    assert served(cloud.function()) == "apple"
    assert len(relay.indexes()) == 1


def test_an_unreachable_cluster_gives_a_clear_error_and_pages_stay_readable(cloud, edition):
    cloud.succeed("publish", edition("apple"))
    cloud.opensearch_url = f"http://127.0.0.1:{free_port()}"
    function = cloud.function()

    assert "search cluster is unavailable" in function.tool_error("search_docs", query="install")
    assert "apple" in function.text("get_page", route="/install")
    assert "apple" in function.get("/llms-full.txt").text
    assert f"OpenSearch at {cloud.opensearch_url} failed" in cloud.run("publish", edition("pear")).err


def test_pages_are_fetched_on_demand_and_in_bulk_by_a_reader_of_all(cloud, tmp_path):
    for number in range(60):
        (tmp_path / f"p{number}.md").write_text(f"# Page {number}\n\nThé end of {number}.\n", encoding="utf-8")
    cloud.succeed("publish", tmp_path)
    function = cloud.function()
    function.tool("search_docs", query="page")
    cloud.requests.clear()

    assert {function.get("/p7.md").text for _ in range(2)} == {"# Page 7\n\nThé end of 7.\n"}
    assert len(cloud.requests) == 1
    everything = function.get("/llms-full.txt").text
    assert all(f"Thé end of {number}." in everything for number in range(60))
    assert len(cloud.requests) < 8


def test_a_move_to_opensearch_uploads_the_pages_and_pruning_and_purge_delete_them(cloud, edition):
    def pages():
        return [cloud.read(key) for key in cloud.stored() if key.startswith("pages/")]

    url, cloud.opensearch_url = cloud.opensearch_url, None
    cloud.succeed("publish", edition("apple"))
    assert pages() == []

    cloud.opensearch_url = url
    assert "and 3 pages" in cloud.succeed("publish", edition("secret"))
    assert "and 2 pages" in cloud.succeed("publish", edition("pear"))
    assert served(cloud.function()) == "pear"
    cloud.succeed("releases", "--purge", id_of(edition("secret")))
    assert (len(pages()), b"secret" in b"".join(pages())) == (3, False)
    cloud.succeed("rollback")
    assert served(cloud.function()) == "apple"


def test_an_index_is_accepted_by_a_cluster_that_wants_its_copies_in_threes(cloud, relay, edition):
    """These are the settings of a domain with Multi-AZ with Standby."""
    awareness = "cluster.routing.allocation.awareness"
    three_zones = {
        f"{awareness}.attributes": "zone",
        f"{awareness}.force.zone.values": "a,b,c",
        f"{awareness}.balance": True,
    }
    cloud.succeed("publish", edition("apple"))
    [creation] = [request for request in relay.requests if request.method == "PUT" and "_bulk" not in request.path]

    relay.http.put("/_cluster/settings", json={"transient": three_zones}).raise_for_status()
    try:
        with_defaults = relay.http.put("/default-copies?timeout=1s")
        with_ours = relay.http.put("/our-copies?timeout=1s", json=json.loads(creation.get_data()))
    finally:
        relay.http.delete("/default-copies,our-copies?ignore_unavailable=true")
        relay.http.put("/_cluster/settings", json={"transient": dict.fromkeys(three_zones)}).raise_for_status()
    assert (with_defaults.status_code, with_ours.status_code) == (400, 200)


def test_semantic_search_is_refused(cloud, edition, tmp_path):
    release = altered(edition("apple"), tmp_path / "release", settings={"semantic_model": "some/model"})
    assert "only on the default engine" in cloud.run("publish", release).err


def test_the_docs_keep_answering_when_the_stack_changes_engine_or_analyzer(cloud, edition, monkeypatch):
    url, cloud.opensearch_url = cloud.opensearch_url, None
    cloud.succeed("publish", edition("apple"))
    cloud.opensearch_url = url
    assert served(cloud.function()) == "apple"

    cloud.succeed("publish", edition("apple"))
    assert [row["engine"] for row in cloud.releases()] == ["opensearch"]
    cloud.opensearch_url = None
    assert served(cloud.function()) == "apple"

    cloud.opensearch_url = url
    monkeypatch.setattr(index, "INDEX_VERSION", "next")
    assert served(cloud.function()) == "apple"
    assert "same version" in cloud.run("publish", edition("pear")).err
