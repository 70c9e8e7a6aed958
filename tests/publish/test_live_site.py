"""Publishing from the URL of a site."""

import pytest

from tests.support.website import page, reply, website_to_fetch


@pytest.fixture
def site(tmp_path, monkeypatch):
    with website_to_fetch(tmp_path, monkeypatch) as site:
        site.routes = {
            "/docs/sitemap.xml": "ORIGIN/docs/\nORIGIN/docs/listed",
            "/docs/": page("Home", "a", "b/", "never-written"),
            "/docs/a": page("Alpha"),
            "/docs/b/": page("Beta", "deep"),
            "/docs/b/deep": page("Deep"),
            "/docs/listed": page("Listed"),
        }
        yield site


def live_routes(cloud):
    return {entry["route"] for entry in cloud.function().tool("list_pages")}


def cut_short(handler):
    handler.start(200, Content_Length=1000, Content_Type="text/html")
    handler.wfile.write(b"<!doctype html><h1>Beta")
    handler.close_connection = True


def test_a_failed_or_partial_fetch_never_shrinks_the_live_release(cloud, site):
    cloud.succeed("publish", f"{site.url}/docs/")
    assert "About Deep." in cloud.function().text("get_page", route="/b/deep")
    releases, whole = cloud.releases(), site.routes
    faults = [
        ("/docs/b/", reply(500)),
        ("/docs/b/", reply(403)),
        ("/docs/b/", cut_short),
        ("/docs/b/", reply(404)),
        ("/docs/b/deep", reply(302, Location="/sign-in")),
        ("/docs/listed", reply(404)),
        ("/docs/sitemap.xml", reply(503)),
    ]
    for path, fault in faults:
        site.routes = whole | {path: fault}
        run = cloud.run("publish", f"{site.url}/docs/")
        assert (run.status, path in run.err.splitlines()[-1]) == (1, True), run.err
    assert cloud.releases() == releases
    assert live_routes(cloud) == {"/", "/a", "/b", "/b/deep", "/listed"}


def test_a_page_that_the_site_no_longer_names_or_that_is_excluded_goes(cloud, site, tmp_path):
    cloud.succeed("publish", f"{site.url}/docs/")
    site.routes |= {"/docs/b/": page("Beta"), "/docs/b/deep": reply(404), "/docs/a": reply(404)}
    (tmp_path / "frontdesk.toml").write_text('content.exclude = ["a.html"]', encoding="utf-8")
    cloud.succeed("publish", f"{site.url}/docs/")
    assert live_routes(cloud) == {"/", "/b", "/listed"}
