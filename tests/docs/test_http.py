from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.docs import HANDBOOK, client_of


def test_search_gives_the_same_hits_as_the_tool(handbook):
    reply = handbook.get("/api/docs/search?q=+parcel&contentTypes=rfc,doc&filters[status]=enforced&limit=")
    hits = handbook.tool("search_docs", query="parcel", filters={"status": "enforced"})

    assert reply.headers["content-type"] == "application/json; charset=utf-8"
    assert reply.json() == {"count": 1, "query": "parcel", "results": hits}


def test_a_list_that_was_written_before_is_not_given_to_other_arguments_or_hosts(handbook):
    everything, guides = (handbook.get(f"/api/docs/pages.json{query}").json() for query in ("", "?prefix=/guides"))
    elsewhere = handbook.get("http://other.example/api/docs/pages.json").json()

    assert (everything["count"], guides["count"]) == (7, 2)
    assert elsewhere["pages"][0]["markdownUrl"] == "http://other.example/index.md"


def test_navigation_is_the_same_as_the_tools(handbook):
    assert handbook.get("/api/docs/navigation.json").json() == handbook.tool("get_navigation")


@pytest.mark.parametrize(
    ("method", "path", "status", "code"),
    [
        ("GET", "/api/docs/search", 400, "MISSING_QUERY"),
        ("GET", "/api/docs/search?q=+", 400, "MISSING_QUERY"),
        ("GET", "/api/docs/search?q=a&contentType=rfc", 400, "INVALID_ARGUMENTS"),
        ("GET", "/api/docs/search?q=a&filters=x&filters[status]=y", 400, "INVALID_ARGUMENTS"),
        ("GET", "/api/docs/search?q=a&filters[colour]=red", 404, "UNKNOWN_FACET"),
        ("GET", "/api/docs/pages.json?cursor=x", 400, "INVALID_CURSOR"),
        ("GET", "/api/docs/pages/nothing.json", 404, "PAGE_NOT_FOUND"),
        ("GET", "/api/docs/pages.md", 404, "PAGE_NOT_FOUND"),
        ("GET", "/nothing.md", 404, "PAGE_NOT_FOUND"),
        ("GET", "/api/nothing", 404, "API_ROUTE_NOT_FOUND"),
        ("POST", "/api/docs/search", 405, "METHOD_NOT_ALLOWED"),
        ("POST", "/guides/install.md", 405, "METHOD_NOT_ALLOWED"),
    ],
)
def test_a_problem_says_what_to_try_next(handbook, method, path, status, code):
    reply = handbook.request(method, path)

    assert reply.headers["content-type"] == "application/problem+json; charset=utf-8"
    assert (reply.status_code, reply.json()["status"], reply.json()["code"]) == (status, status, code)
    assert reply.json()["resolution"]


@given(st.sampled_from(["/", "/api/docs/pages/", "/.well-known/"]), st.text(), st.sampled_from(["", ".md", ".json"]))
def test_no_path_is_a_server_error(handbook, start, middle, end):
    assert handbook.get(f"http://localhost{start}{quote(middle)}{end}").status_code in {200, 404}


@pytest.mark.parametrize(
    ("accept", "media_type"),
    [("text/markdown", "text/markdown"), ("text/html, text/markdown;q=0.5", "text/html"), ("*/*", "text/html")],
)
def test_the_home_page_is_markdown_for_those_who_prefer_it(handbook, accept, media_type):
    reply = handbook.get("/", headers={"Accept": accept})

    assert reply.headers["content-type"] == f"{media_type}; charset=utf-8"
    assert "Accept" in reply.headers["vary"]


def test_a_page_links_to_its_other_forms(handbook):
    reply = handbook.get("/plugins/core/camera", headers={"Accept": "text/markdown"})

    assert reply.text == HANDBOOK["plugins/core/camera.md"]
    assert reply.links["canonical"]["url"] == "https://acme.example/docs/plugins/core/camera"
    assert handbook.get(reply.links["alternate"]["url"]).json()["markdown"] == reply.text


@pytest.mark.parametrize("path", ["/index.md", "/api/docs/pages.json", "/llms.txt"])
def test_head_and_etags_spare_the_body(handbook, path):
    whole, head = handbook.get(path), handbook.head(path)
    again = handbook.get(path, headers={"If-None-Match": f'"other", {whole.headers["etag"]}'})

    assert (head.content, head.headers["content-length"]) == (b"", whole.headers["content-length"])
    assert (again.status_code, again.content, again.headers["etag"]) == (304, b"", whole.headers["etag"])


@pytest.mark.parametrize(("accepted", "encoding"), [("br, gzip", "gzip"), ("gzip;q=0", None), ("identity", None)])
def test_large_replies_are_gzipped_on_request(tmp_path, accepted, encoding):
    page = "# A\n\n" + "Many words. " * 2000 + "End.\n"
    reply = client_of(tmp_path, {"a.md": page}).get("/a.md", headers={"Accept-Encoding": accepted})

    assert (reply.headers.get("content-encoding"), reply.text) == (encoding, page)


def test_a_304_varies_as_the_whole_reply_does(tmp_path):
    client = client_of(tmp_path, {"a.md": "# A\n\n" + "Many words. " * 2000})
    whole = client.get("/a.md")
    again = client.get("/a.md", headers={"If-None-Match": whole.headers["etag"]})

    assert (again.status_code, again.headers["vary"]) == (304, "Accept, Accept-Encoding")
    assert (whole.headers["vary"], whole.headers["cache-control"]) == (
        again.headers["vary"],
        again.headers["cache-control"],
    )


def test_a_page_too_large_for_lambda_is_streamed_whole_with_its_headers(tmp_path):
    page = f"# A\n\n```\n{'x' * 4_600_000}\n```\n"
    reply = client_of(tmp_path, {"a.md": page}).get("/a")

    assert (reply.text == page, reply.headers["vary"]) == (True, "Accept")
    assert reply.links["canonical"]["url"] == "http://localhost/a.md"


def test_a_page_about_llms_txt_does_not_take_its_place(tmp_path):
    client = client_of(tmp_path, {"llms.txt.md": "# About the format\n"})

    assert client.get("/llms.txt", headers={"Accept": "text/markdown, */*"}).text.startswith("# Docs\n")
    assert client.get("/llms.txt.md").text == "# About the format\n"


def test_a_doubled_slash_does_not_open_the_home_page(handbook):
    assert handbook.get("/api/docs/pages//guides.json").json()["title"] == "Guides"


def test_any_web_page_may_read_public_docs(handbook):
    preflight = handbook.options("/mcp", headers={"Origin": "https://app.example"})

    assert (preflight.status_code, preflight.headers["access-control-allow-origin"]) == (204, "*")
    assert "Mcp-Protocol-Version" in preflight.headers["access-control-allow-headers"]
    assert handbook.get("/nothing").headers["access-control-allow-origin"] == "*"


def test_docs_may_live_under_api(tmp_path):
    client = client_of(tmp_path, {"api/docs/intro.md": "# Intro\n", "skill.md": "# Skill\n"})

    assert client.get("/api/docs/intro.md").text == "# Intro\n"
    assert client.get("/skill.md").text == "# Skill\n"
