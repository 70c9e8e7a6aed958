import pytest

from tests.support.docs import client_of

SITE = {
    "frontdesk.toml": """\
[i18n]
default_locale = "en"
locales = [{ code = "en", label = "English" }, { code = "fr", label = "Français" }]
[versions]
archived = [{ id = "v1" }]
""",
    "ship.md": "# Ship\n\nSend a pallet.\n",
    "track.md": "# Track\n\nFollow a pallet.\n",
    "fr/ship.md": "# Expédier\n\nEnvoyer une pallet.\n",
    "v1/ship.md": "# Ship\n\nSend a pallet, the old way.\n",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return client_of(tmp_path_factory.mktemp("site"), SITE)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, ["/fr/ship", "/ship", "/track"]),
        ({"version": "latest", "locale": "EN"}, ["/ship", "/track"]),
        ({"version": "v1"}, ["/v1/ship"]),
        ({"version": "all"}, ["/fr/ship", "/ship", "/track", "/v1/ship"]),
    ],
)
def test_search_and_lists_default_to_the_current_docs_in_every_language(site, arguments, expected):
    in_english = [route for route in expected if route != "/fr/ship"]  # A search shows each page once.
    assert sorted(hit["route"] for hit in site.tool("search_docs", query="pallet", **arguments)) == in_english
    assert [page["route"] for page in site.tool("list_pages", **arguments)] == expected


def test_a_locale_finds_untranslated_pages_and_marks_them(site):
    hits = site.tool("search_docs", query="pallet", locale="fr")

    assert {hit["route"]: (hit["locale"], hit.get("fallback")) for hit in hits} == {
        "/fr/ship": ("fr", None),
        "/fr/track": ("en", True),
    }
    page, note = site.call("get_page", route="/fr/track")["content"]
    assert page["text"] == SITE["track.md"]
    assert "not translated" in note["text"]


def test_lists_leave_fallback_copies_out(site):
    assert [page["route"] for page in site.tool("list_pages", locale="fr")] == ["/fr/ship"]


def test_a_prefix_keeps_only_routes_under_it(site):
    def found(**arguments):
        return sorted(hit["route"] for hit in site.tool("search_docs", query="pallet", **arguments))

    assert [page["route"] for page in site.tool("list_pages", prefix="/fr")] == found(prefix="/fr") == ["/fr/ship"]
    assert found(prefix="/fr", locale="fr") == ["/fr/ship", "/fr/track"]
    assert found(prefix="/fr", locale="en") == found(prefix="/track", locale="fr") == []


def test_an_empty_list_says_that_another_version_has_pages(site):
    pages, more = site.call("list_pages", prefix="/v1")["content"]
    assert (pages["text"], "Set version" in more["text"]) == ("[]", True)


@pytest.mark.parametrize(("prefix", "routes"), [("/fr", ["/fr/ship", "/fr/track"]), ("/v1", ["/v1/ship"])])
def test_a_prefix_chooses_its_own_navigation(site, prefix, routes):
    assert [node["route"] for node in site.tool("get_navigation", prefix=prefix)["sidebar"]] == routes


def test_the_json_index_has_every_version(site):
    assert [page["version"] for page in site.get("/api/docs/pages.json").json()["pages"]] == ["", "", "", "v1"]


@pytest.mark.parametrize(("arguments", "root"), [({}, "/"), ({"locale": "fr"}, "/fr"), ({"version": "v1"}, "/v1")])
def test_each_locale_and_version_has_its_navigation(site, arguments, root):
    navigation = site.tool("get_navigation", **arguments)
    assert (navigation["root"], navigation["brandHref"]) == (root, "/fr" if "locale" in arguments else "/")


@pytest.mark.parametrize("tool", ["list_pages", "get_navigation"])
def test_an_unknown_locale_or_version_names_the_real_ones(site, tool):
    assert "en, fr" in site.tool_error(tool, locale="de")
    assert "current, v1" in site.tool_error(tool, version="v9")
