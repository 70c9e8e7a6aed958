"""Routes, URLs, locales and navigation where a site departs from the paths of its files."""

import pytest

from build_index.compiler import read_site
from build_index.config import Config
from build_index.diagnostics import Diagnostics
from tests.compiler.support import front
from tests.support.docs import write_files

ADDRESS = {"frontdesk.toml": 'site = "https://acme.example"'}


def paths(site):
    return {route: url.removeprefix("https://acme.example") for route, url in site.urls().items()}


@pytest.mark.parametrize("folder", ["", "text"])
def test_mdbook_publishes_what_its_summary_names(build, folder):
    summary = """# Summary

[Preface](./preface.md)

# Part `one`

- [Parcels](01_parcels/README.md)
    - [Big ones](01_parcels/big%20ones.md)
    - [Unwritten]()
<!-- - [Later](later.md) -->
"""
    pages = dict.fromkeys(["preface.md", "01_parcels/README.md", "01_parcels/big ones.md"], "")
    files = {f"text/{name}": text for name, text in (pages | {"SUMMARY.md": summary, "later.md": "Quokka"}).items()}
    config = '[book]\ntitle = "Acme"\nsrc = "text"\n[output.html]\ncname = "acme.example"\nsite-url = "/book/"'
    site = build(files | {"book.toml": config}, folder)

    assert paths(site) == {
        "/01_parcels": "/book/01_parcels/index.html",
        "/01_parcels/big ones": "/book/01_parcels/big%20ones.html",
        "/preface": "/book/preface.html",
    }
    assert site.sidebar() == ["Preface", {"Part one": [{"Parcels": ["Parcels", "Big ones"]}]}]
    assert "later.md. To publish one, add it to SUMMARY.md." in site.warnings[0]
    assert not site.holds("quokka")


@pytest.mark.parametrize("settings", [{".gitbook.yaml": "root: ./docs/"}, {}])
def test_gitbook_urls_follow_the_summary(build, settings):
    summary = """# Table of contents

* [Welcome](README.md)

## Using Acme

* [Zones](a/zones/README.md)
  * [Far away](b/far\\_away.md)

## More <a href="#extra" id="extra"></a>

* [Billing](billing.md "Pay")
* [Source](https://example.com)
"""
    pages = dict.fromkeys(["README.md", "a/zones/README.md", "b/far_away.md", "billing.md"], "")
    files = {f"docs/{name}": text for name, text in (pages | {"SUMMARY.md": summary, "old.md": "Quokka"}).items()}
    site = build(files | settings)

    assert list(site.pages) == ["/", "/extra/billing", "/using-acme/zones", "/using-acme/zones/far_away"]
    assert site.sidebar() == ["Welcome", {"Using Acme": [{"Zones": ["Zones", "Far away"]}]}, {"More": ["Billing"]}]
    assert not site.holds("quokka")


def test_a_summary_in_prose_is_an_ordinary_page(build):
    site = build({"SUMMARY.md": "# Summary\n\nWe grew.\n\nCosts fell.\n\n- [Details](a.md)", "a.md": "", "b.md": ""})
    assert set(site.pages) == {"/SUMMARY", "/a", "/b"}


def test_leftover_settings_do_not_outrank_the_generator_above(build):
    site = build({"mkdocs.yml": "site_name: A", "docs/_config.yml": "theme: slate", "docs/01-a.md": ""}, "docs")
    assert list(site.pages) == ["/01-a"]


def test_a_broken_file_in_a_neighbouring_folder_is_of_no_concern(build):
    assert list(build({"source/conf.py": "print 'old'", "guides/a.md": ""}, "guides").pages) == ["/a"]


@pytest.mark.parametrize(
    ("settings", "anchor"),
    [("", "use-force"), ("markup.goldmark.extensions.typographer.disable = true", "use---force")],
)
def test_hugo_anchors_follow_its_typographer(build, settings, anchor):
    assert build({"hugo.toml": settings, "content/a.md": "# A\n\n## Use --force"}).anchors("/a")[1] == anchor


@pytest.mark.parametrize("folder", ["", "fern"])
def test_fern_publishes_what_its_navigation_names(build, folder):
    current = """\
tabs:
  guides: {display-name: User Guides}
  news: {display-name: News, changelog: ../news}
navigation:
- tab: guides
  layout:
  - section: Get Started
    contents:
    - {page: What's APIKey 2, path: ../pages/a.mdx}
    - {page: Own, path: ../pages/own.mdx}
    - {page: Quiet, path: ../pages/quiet.mdx, hidden: true}
  - section: Staff
    viewers: [staff]
    contents: [{page: Plan, path: ../pages/staff.mdx}]
  - {section: Flat, skip-slug: true, contents: [{page: B, slug: bee, path: ../pages/b.mdx}]}
- tab: news
"""
    files = {
        "fern.config.json": "{}",
        "docs.yml": "instances: [{url: a.example, custom-domain: acme.example/learn}]\nversions:\n"
        "- {display-name: Two, slug: v2, path: versions/2.yml}\n- {display-name: One, slug: v1, path: versions/1.yml}",
        "versions/2.yml": current,
        "versions/1.yml": "navigation: [{page: Old, path: ../pages/old.mdx}, {page: B, path: ../pages/b.mdx}]",
        "pages/own.mdx": front("slug: v2/mine", "[b](/v2/user-guides/bee)"),
        **dict.fromkeys(["pages/a.mdx", "pages/b.mdx", "pages/quiet.mdx", "pages/old.mdx"], ""),
        "news/2024-03-05.mdx": "# Launch",
        **dict.fromkeys(["pages/staff.mdx", "pages/retired.mdx"], "Quokka"),
    }
    site = build({f"fern/{name}": text for name, text in files.items()}, folder)

    routes = ["/mine", "/news/2024/3/5", "/user-guides/bee", "/user-guides/get-started/whats-api-key-2", "/v1/old"]
    assert paths(site) == {route: f"/learn{route}" for route in routes}
    assert not site.pages["/user-guides/get-started/quiet"].listed
    assert "[b](/user-guides/bee)" in site.text("/mine")
    assert site.sidebar() == [
        {"User Guides": [{"Get Started": ["What's APIKey 2", "Own"]}, {"Flat": ["B"]}]},
        {"News": ["Launch"]},
    ]
    assert site.sidebar(version="v1") == ["Old"]
    assert not site.holds("quokka")


def test_jekyll_has_its_collections_and_advises_the_built_site(build):
    config = "url: https://acme.example\nbaseurl: /help\ncollections: {guides: {output: true}}"
    pages = dict.fromkeys(["index.md", "01-a.md", "_guides/b.md", "_posts/2024-01-02-hi.md"], "")
    site = build(pages | {"_config.yml": config, "c.md": front("permalink: /start/")})
    assert paths(site) == {
        "/": "/help/",
        "/2024/01/02/hi": "/help/2024/01/02/hi.html",
        "/a": "/help/01-a.html",
        "/guides/b": "/help/guides/b.html",
        "/start": "/help/start/",
    }
    assert site.sidebar() == ["Home", "A", "2024 01 02 Hi", "C", {"Guides": ["B"]}]
    assert "Run `jekyll build`" in site.warnings[0]


def test_sphinx_keeps_its_file_names_in_urls_and_advises_the_built_site(build):
    site = build({"docs/conf.py": "project = 'Acme'", "docs/index.md": "", "docs/01-use.md": ""} | ADDRESS)
    assert paths(site) == {"/": "/index.html", "/use": "/01-use.html"}
    assert "Run `sphinx-build site/docs site-html`" in site.warnings[0]


def test_a_link_to_a_redirect_leads_to_its_target(build):
    site = build({"a.md": "[b](old.md)", "old.md": front("redirect_url: b.html#part", ""), "b.md": "## Part"})
    assert list(site.pages) == ["/a", "/b"]
    assert "[b](/b#part)" in site.text("/a")


def test_a_readme_stands_for_its_folder_and_files_beside_it_are_on_the_site(build):
    text = "![map](../img/map.png) [schema](schema.json) [licence](../../LICENSE.txt)"
    site = build({"README.md": "# Acme", "guides/README.md": text} | ADDRESS)
    assert paths(site) == {"/": "/", "/guides": "/guides"}
    assert site.text("/guides").endswith(
        "![map](https://acme.example/img/map.png) [schema](https://acme.example/guides/schema.json) "
        "[licence](../../LICENSE.txt)\n"
    )
    assert site.text("/guides/README") == site.text("/guides")


@pytest.mark.parametrize("address", ["https://acme.example", "https://acme.example/manual/"])
@pytest.mark.parametrize(
    ("settings", "page", "path"),
    [
        ({".vitepress/config.js": "export default {base: '/manual/'}"}, "a.md", "/manual/a.html"),
        ({"docusaurus.config.js": "export default {baseUrl: '/manual/'}"}, "docs/a.md", "/manual/docs/a"),
        ({"astro.config.mjs": "export default {base: 'manual'}"}, "src/content/docs/a.md", "/manual/a/"),
    ],
)
def test_the_address_may_be_given_with_or_without_the_base_path(build, address, settings, page, path):
    site = build(settings | {page: "", "frontdesk.toml": f'site = "{address}"'})
    assert list(paths(site).values()) == [path]


def test_vitepress_rewrites_move_pages_and_templates_are_left_out(build):
    config = """const side = base => [{text: 'Go', base, items: [{text: 'Start', link: 'start'}]}]
        export default {locales: {root: {lang: 'en'}, fr: {label: 'Français'}},
          themeConfig: {sidebar: {'/core/': side('/core/')}},
          rewrites: {'en/:rest*': ':rest*', 'pkg/:name/docs/:slug(.*)': ':name/:slug', 'old.md': 'new/index.md'}}"""
    pages = dict.fromkeys(["en/index.md", "fr/a.md", "pkg/core/docs/start.md", "old.md", "en/[name].md"], "")
    site = build(pages | {".vitepress/config.mjs": config, "en/a.md": "[s](./core/start.md) [n](/new/)"} | ADDRESS)

    assert paths(site) == {
        "/": "/",
        "/a": "/a.html",
        "/core/start": "/core/start.html",
        "/fr/a": "/fr/a.html",
        "/new": "/new/",
    }
    assert "[s](/core/start) [n](/new)" in site.text("/a")
    assert (site.pages["/a"].fallback_routes, site.pages["/"].fallback_routes) == ({}, {"fr": "/fr"})
    assert site.sidebar() == [{"Go": ["Start"]}]
    assert "dynamic routes" in site.losses[0]


def test_a_missing_current_version_is_an_error(run_build):
    config = "export default {presets: [['classic', {docs: {includeCurrentVersion: false}}]]}"
    run = run_build(
        {"docusaurus.config.js": config, "versions.json": '["2", "1"]', "versioned_docs/version-1/a.md": ""}
    )
    assert (run.status, "versioned_docs/version-2 is missing" in run.err) == (1, True)


def test_hugo_permalinks_for_sections_and_slices(build):
    config = "[permalinks.page]\nguides = '/:sections[1:]/:slugorfilename/'\n"
    config += "[permalinks.section]\nguides = '/:sections[1:]/'"
    site = build({"hugo.toml": config, "content/guides/ship/_index.md": "", "content/guides/ship/By  Sea.md": ""})
    assert list(site.pages) == ["/ship", "/ship/by-sea"]


def test_suffixes_name_locales_only_where_pages_have_twins(build):
    files = dict.fromkeys(["a/pay.md", "a/pay.fr.md", "a/pay.pt-BR.md", "a/ship.md", "a/node.js.md", "a/web.de.md"], "")
    site = build(files | dict.fromkeys(["b/setup.md", "b/setup.cs.md", "b/setup.pl.md"], ""), "a")
    assert {route: page.locale for route, page in site.pages.items() if page.locale != "en"} == {
        "/fr/pay": "fr",
        "/pt-BR/pay": "pt-BR",
    }
    assert site.pages["/ship"].fallback_routes == {"fr": "/fr/ship", "pt-BR": "/pt-BR/ship"}
    assert {page.locale for page in build({}, "b").pages.values()} == {"en"}


@pytest.mark.parametrize(("code", "folder"), [("pt-br", "pt-BR"), ("pt-BR", "pt-br"), ("pt-BR", "pt_BR")])
def test_a_locale_finds_its_folder_however_that_is_spelled(build, code, folder):
    site = build({"a.md": "", f"{folder}/a.md": "", "frontdesk.toml": f'[i18n]\nlocales = [{{code = "{code}"}}]'})
    assert {route: page.locale for route, page in site.pages.items()} == {"/a": "en", f"/{folder}/a": code}
    assert [locale.id for locale in site.release.manifest.settings.locales] == ["en", code]


def test_hugo_lowercases_a_locale_in_urls(build):
    site = build({"hugo.toml": "[languages.en]\n[languages.pt-BR]", "content/a.md": "", "content/a.pt-br.md": ""})
    assert {route: page.locale for route, page in site.pages.items()} == {"/a": "en", "/pt-br/a": "pt-BR"}


def test_symlinks_and_lock_files_do_not_stop_an_ordinary_folder(build, tmp_path):
    write_files(tmp_path, {"outside.md": "Quokka", "site/.git/HEAD": "", "site/SECURITY.md": "# Security"})
    docs = write_files(tmp_path / "site/docs", {"index.md": "", "../.private/a.md": "Quokka", "../more/a.md": "Quokka"})
    targets = {"security.md": "../SECURITY.md", "a.md": "../../outside.md", "b.md": "../.private/a.md", "c": "../more"}
    for name, target in targets.items():
        (docs / name).symlink_to(target)
    (docs / "~$index.md").write_bytes(b"\x05Alice\x00\x00\xff")
    site = build({}, "docs")

    assert list(site.pages) == ["/", "/security"]
    assert "were not followed: a.md, b.md, c. To follow one" in site.losses[0]
    assert not site.holds("quokka")


def test_import_aliases_come_from_the_bundler_and_tsconfig(tmp_path):
    config = """export default {plugins: [() => ({configureWebpack: () => (
        {resolve: {alias: {'@shared': path.resolve(__dirname, 'shared')}}})})]}"""
    typescript = '{"compilerOptions": {"paths": {"@parts/*": ["./src/parts/*"],}}} // comment'
    root = write_files(tmp_path, {"docusaurus.config.js": config, "tsconfig.json": typescript, "docs/a.md": ""})
    aliases = read_site(root, Config(), Diagnostics()).settings.markdown.aliases
    assert aliases == {"@site": root, "@shared": root / "shared", "@parts": root / "src/parts"}


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"a.md": front("title: 'open\nb: 1\nc: 2")}, "a.md:2"),
        ({"a.md": front("tags: [a, b\ntitle: A\nc: 2")}, "a.md:2"),
        ({"a.md": front("a: 1\nno colon here\nb: 2")}, "a.md:3"),
        ({"a.md": front("other:\n  boost: 2\nsearch:\n  boost: 0")}, "a.md:5"),
        ({"a.md": '+++\ntitle = "draft = x"\n[params]\ndraft = 1\n[ai]\nexclude = "so"\n+++\n'}, "a.md:6"),
        ({"a.md": '{\n"title": "draft",\n"draft": "so"\n}\n'}, "a.md:3"),
        ({"frontdesk.toml": '# site = "x"\ntitle = "site = x"\nsite = "x"'}, "frontdesk.toml:3"),
        ({"frontdesk.toml": '[[i18n.locales]]\ncode = "fr"\n[[i18n.locales]]\ncode = "German"'}, "frontdesk.toml:4"),
        ({"frontdesk.toml": 'allowed_origins = [\n"https://a.example",\n"b.example"]'}, "frontdesk.toml:3"),
        ({"frontdesk.toml": 'title = "A"\n\n[content]\nexclude = ["a"'}, "frontdesk.toml:4"),
        ({"docs/conf.py": "project = 'A'\nextensions = [1 2]", "docs/a.md": ""}, "conf.py:2"),
    ],
)
def test_an_error_cites_the_line_that_is_wrong(run_build, files, place):
    run = run_build({"good.md": ""} | files)
    assert (run.status, f"{place}: " in run.err) == (1, True), run.err


def test_a_fern_page_with_no_title_has_its_name_in_the_navigation(build):
    settings = "instances: [a.example]\nnavigation: [{page: Welcome, path: index.mdx}, {page: Short, path: b.mdx}]"
    site = build({"docs.yml": settings, "index.mdx": "Text.", "b.mdx": front("title: The long name", "Text.")})
    assert {page.title for page in site.pages.values()} == {"The long name", "Welcome"}
