import json

import pytest


def routes(hits):
    return sorted(hit["route"] for hit in hits)


def hint(result):
    return json.loads(result["content"][1]["text"])["hint"]


def test_a_hit_shows_the_passage_and_where_it_is(handbook):
    (hit,) = handbook.tool("search_docs", query="tarball")

    assert "Unpack the tarball." in hit.pop("excerpt")
    assert "## On Linux\n\nUnpack the tarball.\n\n### Permissions" in hit.pop("content")
    assert hit == {
        "route": "/guides/install",
        "title": "Install",
        "url": "https://acme.example/docs/guides/install",
        "contentType": "doc",
        "section": "On Linux",
        "anchor": "on-linux",
    }


def test_chinese_needs_no_setting(handbook):
    assert routes(handbook.tool("search_docs", query="检索")) == ["/指南/检索 入门"]


@pytest.mark.parametrize(
    ("narrowing", "expected"),
    [
        ({}, ["/", "/rfcs/naming", "/rfcs/schemas"]),
        ({"contentTypes": [], "filters": {}, "locale": None}, ["/", "/rfcs/naming", "/rfcs/schemas"]),
        ({"contentTypes": ["doc"]}, ["/"]),
        ({"contentTypes": "rfc"}, ["/rfcs/naming", "/rfcs/schemas"]),
        ({"contentTypes": '["doc"]'}, ["/"]),
        ({"filters": {"domain": "data"}}, ["/rfcs/schemas"]),
        ({"filters": {"domain": "api", "status": "proposed"}}, ["/rfcs/naming"]),
        ({"filters": '{"status": "proposed"}'}, ["/rfcs/naming"]),
        ({"filters": {"status": ["proposed", "enforced"]}}, ["/rfcs/naming", "/rfcs/schemas"]),
        ({"filters": {"binding": True}}, ["/rfcs/schemas"]),
        ({"prefix": "rfcs/"}, ["/rfcs/naming", "/rfcs/schemas"]),
        ({"prefix": "/rfc"}, []),
    ],
)
def test_arguments_narrow_the_search(handbook, narrowing, expected):
    assert routes(handbook.tool("search_docs", query="parcel", **narrowing)) == expected


@pytest.mark.parametrize(("limit", "count"), [(1, 1), ("2", 2), (2.9, 2), (0, 1), (500, 3)])
def test_limit_is_brought_into_range(handbook, limit, count):
    assert len(handbook.tool("search_docs", query="parcel", limit=limit)) == count


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"userQuery": "auth"}, ["userQuery: Unknown argument", "query", "contentTypes"]),
        ({"query": "a", "limit": "many"}, ["limit"]),
        ({"query": "a", "filters": {"colour": "red"}}, ["colour", "binding, domain, status"]),
        ({"query": "a", "filters": {"status": {"not": "draft"}}}, ["filters.status"]),
    ],
)
def test_a_bad_argument_names_the_valid_choices(handbook, arguments, named):
    error = handbook.tool_error("search_docs", **arguments)
    assert [word for word in named if word not in error] == []


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"query": "tarball", "contentTypes": ["blog"]}, "doc, rfc"),
        ({"query": "parcel", "filters": {"status": "dead"}}, "enforced, proposed"),
        ({"query": "tarball", "prefix": "/rfcs"}, "/guides/install"),
        ({"query": "zzzzqqqq"}, "get_navigation"),
    ],
)
def test_no_hits_come_with_what_would_match(handbook, arguments, advice):
    result = handbook.call("search_docs", **arguments)

    assert result["content"][0]["text"] == "[]"
    assert advice in hint(result)


def test_a_filter_that_cannot_apply_is_not_dropped_in_silence(handbook):
    assert "version had no effect" in hint(handbook.call("search_docs", query="tarball", version="v1"))
    assert "locale had no effect" in hint(handbook.call("search_docs", query="tarball", locale="fr"))


@pytest.mark.parametrize("query", ["quokka", "wombat"])
def test_hidden_pages_and_drafts_are_not_found(handbook, query):
    assert handbook.tool("search_docs", query=query) == []


def test_an_empty_query_matches_every_page_in_scope(handbook):
    assert routes(handbook.tool("search_docs", query="", contentTypes=["rfc"])) == ["/rfcs/naming", "/rfcs/schemas"]
