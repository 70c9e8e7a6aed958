import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.docs import client_of

SHELVES = {
    f"{shelf}/page-{n:03}.md": f"---\ndescription: {'About this page. ' * 10}\n---\n# Page {n:03}\n"
    for shelf in ("a", "b/deep")
    for n in range(300)
}
SHELVED_ROUTES = ["/" + name.removesuffix(".md") for name in SHELVES]


@pytest.fixture(scope="module")
def shelves(tmp_path_factory):
    return client_of(tmp_path_factory.mktemp("shelves"), SHELVES)


def replies(client, tool, **arguments):
    while True:
        blocks = [block["text"] for block in client.call(tool, **arguments)["content"]]
        assert sum(map(len, blocks)) <= 40_000
        more = json.loads(blocks[1]) if blocks[1:] else {}
        yield json.loads(blocks[0]), more
        if "nextCursor" not in more:
            return
        arguments["cursor"] = more["nextCursor"]


def page_routes(nodes):
    for node in nodes:
        yield from [node["route"]] if node["kind"] == "page" else page_routes(node["children"])


def test_list_pages_reports_the_types_and_facets_in_use(handbook):
    ((pages, more),) = replies(handbook, "list_pages", filters={"status": "enforced"})

    assert pages == [
        {
            "route": "/rfcs/schemas",
            "title": "Schemas",
            "url": "https://acme.example/docs/rfcs/schemas",
            "contentType": "rfc",
            "facets": {"domain": ["api", "data"], "status": "enforced", "binding": "true"},
            "lastModified": None,
        }
    ]
    assert more == {
        "total": 1,
        "contentTypes": ["doc", "rfc"],
        "facets": {"binding": ["true"], "domain": ["api", "data"], "status": ["enforced", "proposed"]},
    }


def test_resources_are_the_listed_pages_with_encoded_uris(handbook):
    listed = handbook.rpc("resources/list")["result"]

    assert list(listed) == ["resources"]
    assert [resource["uri"] for resource in listed["resources"]] == [
        page["url"] for page in handbook.tool("list_pages")
    ]
    assert listed["resources"][-1] == {
        "uri": "https://acme.example/docs/%E6%8C%87%E5%8D%97/%E6%A3%80%E7%B4%A2%20%E5%85%A5%E9%97%A8",
        "name": "检索入门",
        "title": "检索入门",
        "mimeType": "text/markdown",
    }


def test_a_hidden_page_is_in_no_list(handbook):
    lists = [handbook.text("list_pages"), handbook.text("get_navigation"), str(handbook.rpc("resources/list"))]
    assert not any("backstage" in text for text in [*lists, handbook.get("/api/docs/pages.json").text])


def test_cursors_walk_every_page_once(shelves):
    parts = [pages for pages, _ in replies(shelves, "list_pages")]

    assert len(parts) > 1
    assert [page["route"] for pages in parts for page in pages] == SHELVED_ROUTES


def test_the_json_index_and_the_resources_come_in_pages_too(tmp_path):
    names = [f"{number:04}" for number in range(5_001)]
    client = client_of(tmp_path, {f"p{name}.md": f"# {name} {'long title ' * 8}" for name in names})
    first = client.get("/api/docs/pages.json").json()
    last = client.get("/api/docs/pages.json", params={"cursor": first["nextCursor"]}).json()
    some = client.rpc("resources/list")["result"]
    rest = client.rpc("resources/list", {"cursor": some["nextCursor"]})["result"]

    assert (first["count"], first["total"], [page["route"] for page in last["pages"]]) == (5_000, 5_001, ["/p5000"])
    assert [resource["name"][:4] for resource in some["resources"] + rest["resources"]] == names
    assert "nextCursor" not in last | rest


def test_a_cursor_outlives_a_publish(shelves, tmp_path):
    first, more = next(replies(shelves, "list_pages"))
    republished = client_of(tmp_path, {"0-new.md": "# New", **dict(list(SHELVES.items())[5:200])})

    assert republished.tool("list_pages", cursor=more["nextCursor"])[0]["route"] == SHELVED_ROUTES[len(first)]


def test_a_cursor_without_its_filters_is_refused(shelves):
    _, more = next(replies(shelves, "list_pages", prefix="/a"))
    assert "same arguments" in shelves.tool_error("list_pages", cursor=more["nextCursor"])


@given(st.text(min_size=1), st.sampled_from(["list_pages", "get_navigation"]))
def test_a_made_up_cursor_is_refused(handbook, cursor, tool):
    assert "leave it out" in handbook.tool_error(tool, cursor=cursor)


def test_small_navigation_comes_whole(handbook):
    ((navigation, more),) = replies(handbook, "get_navigation")

    assert sorted(page_routes(navigation.pop("sidebar"))) == [page["route"] for page in handbook.tool("list_pages")]
    assert navigation == {
        "root": "/",
        "brandHref": "/",
        "tabs": [],
        "actions": [],
        "featured": [],
        "selectors": [],
        "cta": None,
    }
    assert more == {}


def test_large_navigation_comes_with_its_groups_closed(shelves):
    ((navigation, more),) = replies(shelves, "get_navigation")

    assert [(group["path"], group["children"], group["omitted"]) for group in navigation["sidebar"]] == [
        ("/a", [], 300),
        ("/b", [], 300),
    ]
    assert "prefix" in more["hint"]


@pytest.mark.parametrize(
    ("arguments", "expected"), [({"depth": 9}, SHELVED_ROUTES), ({"prefix": "/b"}, SHELVED_ROUTES[300:])]
)
def test_cursors_walk_large_navigation(shelves, arguments, expected):
    parts = replies(shelves, "get_navigation", **arguments)
    assert [route for navigation, _ in parts for route in page_routes(navigation["sidebar"])] == expected


def test_a_groups_path_opens_it_whatever_its_pages_slugs_are(tmp_path):
    client = client_of(
        tmp_path, {"guides/a.md": "---\nslug: /first\n---\n# A\n", "guides/b.md": "# B\n", "c.md": "# C"}
    )
    assert list(page_routes(client.tool("get_navigation", prefix="/guides")["sidebar"])) == ["/first", "/guides/b"]


def test_an_unknown_prefix_names_the_top_level(shelves):
    assert "/a, /b" in shelves.tool_error("get_navigation", prefix="/c")
