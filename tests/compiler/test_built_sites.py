"""Which files of a built site are pages, and where each stands."""

import pytest

TOPICS = ("install", "usage", "limits", "errors", "upgrade")


def page(title, content=None, head="", lang="en", before="", after="", holder="main"):
    content = f"<p>All about {title}.</p>" if content is None else content
    return (
        f'<!doctype html><html lang="{lang}"><head><title>{title} | Acme</title>{head}</head>'
        f"<body>{before}<{holder}><h1>{title}</h1>{content}</{holder}>{after}</body></html>"
    )


def pages(folder="", **options):
    return {f"{folder}{topic}.html": page(topic.title(), **options) for topic in TOPICS}


def redirect(target):
    return f'<meta http-equiv="refresh" content="0; URL=\'{target}\'"><p>Redirecting</p>'


def test_a_route_drops_html_and_index_and_the_site_gives_the_urls(build):
    def canonical(path):
        return f'<link rel="canonical" href="https://acme.example/docs{path}">'

    site = build(
        {
            "index.html": page("Home", head=canonical("/")),
            "a/index.html": page("A", head=canonical("/a/")),
            "a/01-b.html": page("B", head=canonical("/a/01-b")),
            "c.html": page("C"),
        }
    )
    assert site.urls() == {
        "/": "https://acme.example/docs/",
        "/a": "https://acme.example/docs/a/",
        "/a/01-b": "https://acme.example/docs/a/01-b",
        "/c": "https://acme.example/docs/c.html",
    }
    assert site.pages["/a"].source == "a/index.html"
    assert site.release.manifest.settings.title == "Acme"
    assert site.warnings == site.losses == []


def test_links_lead_to_routes_also_through_redirects(build):
    targets = [
        "../b.html#x",
        "/docs/b",
        "https://acme.example/docs/b.html",
        "../old.html",
        "a.zip",
        "../../blog/",
        "../draft",
    ]
    site = build(
        {
            "frontdesk.toml": 'site = "https://acme.example/docs"',
            "a/index.html": page("A", "".join(f'<a href="{target}">L</a> ' for target in targets)),
            "b.html": page("B"),
            "old.html": redirect("older/"),
            "older/index.html": redirect("../b.html#y"),
            "loop.html": redirect("loop.html"),
            "draft.html": page("Draft", head='<meta name="robots" content="noindex">'),
        }
    )
    assert set(site.pages) == {"/a", "/b"}
    assert (
        "[L](/b#x) [L](/b) [L](/b) [L](/b#y) [L](https://acme.example/docs/a/a.zip) [L](https://acme.example/blog/) L"
        in site.text("/a")
    )
    assert site.losses == []
    assert site.text("/old") == site.text("https://acme.example/docs/older/") == site.text("/b")


def test_a_frame_with_no_telling_markup_is_found_by_its_repetition(build):
    files = {}
    for topic, following in zip(TOPICS, TOPICS[1:] + TOPICS[:1], strict=True):
        before = '<div class="a"><h1>Acme Handbook</h1> <a href="usage.html">Usage</a> Call sales today</div>'
        after = f'<hr><p>Next: <a href="{following}.html">{following.title()}</a></p><p>© Acme Corp</p>'
        content = f'<p>On {topic}.</p><h2>Options</h2><div class="note">Needs a key.</div>'
        files[f"{topic}.html"] = page(topic.title(), content, before=before, after=after, holder="div")
    assert build(files).text("/usage").strip() == "# Usage\n\nOn usage.\n\n## Options\n\n> **Note**\n>\n> Needs a key."


def test_a_copyright_notice_is_frame_only_where_pages_share_it(build):
    def html(title, notice):
        return page(title, f'<div><p>On {title}.</p><div class="copyright"><p>{notice}</p></div></div>')

    files = {f"{topic}.html": html(topic, "By Acme Corp.") for topic in TOPICS}
    site = build(files | {"legal.html": html("legal", "By its authors.")})
    assert site.text("/usage").strip() == "# usage\n\nOn usage."
    assert "By its authors." in site.text("/legal")


def test_a_few_pages_in_another_language_lose_their_frame_too(build):
    def html(number, language, banner):
        return f"<html lang={language}><title>P{number}</title><p>{banner}</p><h1>P{number}</h1><p>Text {number}.</p>"

    files = {f"p{number}.html": html(number, "en", "Acme manual") for number in range(3, 12)}
    files |= {f"p{number}.html": html(number, "pt", "Manual da Acme") for number in range(3)}
    assert build(files).text("/p1").strip() == "# P1\n\nText 1."


def test_a_list_of_excerpts_is_no_page(build):
    excerpt = '<article><h2><a href="/blog/first">First</a></h2><p>The start of a long post.</p></article>'
    files = {"blog/first.html": page("First"), "news.html": page("News", "<article><h2>May</h2>Fixed.</article>")}
    files |= {"blog/index.html": page("Blog", excerpt), "blog/tags/a.html": page("Tagged", excerpt)}
    assert set(build(files).pages) == {"/blog/first", "/news"}


def test_a_title_that_the_menu_repeats_is_still_the_title(build):
    menu = "<nav>" + "".join(f"<a href='{topic}.html'>{topic.title()}</a>" for topic in TOPICS) + "</nav>"
    files = {name: html.replace(" | Acme", " guide") for name, html in pages(before=menu).items()}
    assert build(files).text("/usage").strip() == "# Usage\n\nAll about Usage."


def test_a_list_of_pages_is_content(build):
    links = "".join(f'<li><a href="{topic}.html">{topic.title()}</a></li>' for topic in TOPICS)
    files = pages(before='<nav><a href="usage.html">Usage</a></nav>')
    site = build(files | {"index.html": page("Home", f'<div class="toc"><ul>{links}</ul></div>')})
    assert "- [Upgrade](/upgrade)" in site.text("/")


def test_generated_pages_are_left_out_but_pages_with_their_names_are_not(build):
    copies = "".join(f"<h1>{topic.title()}</h1><p>Text.</p>" for topic in TOPICS)
    files = pages() | {
        "404.html": page("Lost"),
        "genindex.html": page("Index"),
        "search.html": page("Search", "<form><input></form>"),
        "print.html": page("Search", copies),
        "src/lib.rs.html": page("Index", '<pre><span id="1">1</span>fn main() {}</pre>'),
        "guide/search.html": page("Search"),
        "guide/print.html": page("Index"),
        "errors/404.html": page("Lost"),
    }
    site = build(files)
    assert set(site.pages) - {f"/{topic}" for topic in TOPICS} == {"/guide/search", "/guide/print", "/errors/404"}
    assert site.losses == []


@pytest.mark.parametrize(
    "hidden",
    [
        page("Secret", head='<meta name="robots" content="noindex, nofollow">'),
        page("Secret", head="<META NAME=ROBOTS CONTENT=NONE>"),
        page("Secret", head='<meta name="robots" content="all"><meta name="robots" content="noindex">'),
        page("Secret", '<meta name="robots" content="noindex">'),
        "---\npublished: false\n---\n<h1>Secret</h1>",
    ],
)
def test_a_page_that_is_held_back_is_in_no_output(build, hidden):
    site = build(pages() | {"a.html": hidden})
    assert "/a" not in site.pages
    assert not site.holds("secret")


def test_pagefinds_marks_choose_pages_and_content(build):
    marked = page("A", "<div data-pagefind-body><h2>Part</h2>Shown <b data-pagefind-ignore>secret</b></div>secret")
    site = build({"a.html": marked, "b.html": page("Secret")})
    assert list(site.pages) == ["/a"]
    assert not site.holds("secret")
    assert "no data-pagefind-body" in site.warnings[0]


def test_content_exclude_holds_back_a_file_without_reading_it(build):
    site = build(pages() | {"frontdesk.toml": 'content.exclude = ["old/"]', "old/a.html": "<div>secret" * 5_000})
    assert not site.holds("secret")


def test_the_owner_may_say_what_the_content_is(build):
    settings = '[content]\nselector = ".text"\nremove = [".advert"]'
    content = '<p>secret</p><div class="text"><nav>Kept</nav><p class="advert">secret</p></div>'
    site = build(pages(content=content) | {"frontdesk.toml": settings, "other.html": page("Other", "secret")})
    assert site.text("/usage").strip() == "# Usage\n\nKept"
    assert not site.holds("secret")
    assert site.losses[0].startswith("content.selector matches nothing on these pages: other.html.")


def test_a_wrong_selector_is_an_error_at_its_line(run_build):
    run = run_build(pages() | {"frontdesk.toml": '[content]\nselector = "div >> ["'})
    assert run.status == 1
    assert "frontdesk.toml:2: content.selector: 'div >> [' is not a CSS selector" in run.err


APP = '<title>App</title><body><noscript>Enable JavaScript</noscript><div id="root"></div><script src="a.js"></script>'


@pytest.mark.parametrize("html", [APP, APP.replace("></div>", ">Loading…</div>")])
def test_a_page_that_needs_javascript_is_reported(build, html):
    site = build(pages() | {"app.html": html, "title.html": page("Title", "", after="<script></script>")})
    assert site.losses[0].startswith("Pages are empty without JavaScript: app.html.")
    assert "[omitted: content that needs JavaScript]" in site.text("/app")


def test_an_empty_file_is_reported(build):
    assert build(pages() | {"a.html": ""}).losses[0].startswith("Pages have no content: a.html.")


def test_a_site_that_needs_javascript_is_refused(run_build):
    run = run_build({"index.html": APP})
    assert run.status == 1
    assert "Pages are empty without JavaScript: index.html." in run.err


def test_a_tab_that_needs_javascript_is_reported(build):
    tabs = '<div><b role="tab">npm</b><b role="tab">yarn</b></div><div role="tabpanel">One</div><div role="tabpanel">'
    site = build(pages() | {"a.html": page("A", tabs)})
    assert site.losses[0].startswith("Tabs or accordions lack their content without JavaScript: a.html.")
    assert site.text("/a").strip().endswith("**yarn**\n\n[omitted: tab that needs JavaScript]")


@pytest.mark.parametrize(
    "others",
    [
        {"demo.html": page("Demo"), "google1.html": "x"},
        {"index.html": APP, "404.html": APP},
        pages("coverage/"),
        pages("site/") | {"mkdocs.yml": "site_name: Acme\ndocs_dir: ."},
    ],
)
def test_stray_html_in_a_markdown_site_is_not_a_page(build, others):
    site = build({"guide.md": "# Guide\n\nText."} | others)
    assert list(site.pages) == ["/guide"]


def test_markdown_copies_in_a_built_site_are_not_pages(build):
    site = build(pages() | {f"{topic}.md": "# Copy" for topic in TOPICS})
    assert [page.source for page in site.pages.values()] == sorted(pages())


def test_folders_give_locales_and_versions(build):
    site = build(
        pages() | pages("fr/", lang="fr") | pages("1.x/") | pages("fr/1.x/", lang="fr") | {"new.html": page("New")}
    )
    places = {route: (page.locale, page.version) for route, page in site.pages.items() if "usage" in route}
    assert places == {
        "/usage": ("en", ""),
        "/fr/usage": ("fr", ""),
        "/1.x/usage": ("en", "1.x"),
        "/fr/1.x/usage": ("fr", "1.x"),
    }
    assert site.pages["/new"].fallback_routes == {"fr": "/fr/new"}


@pytest.mark.parametrize(
    ("names", "current"), [(("1.9", "1.10", "dev"), "1.10"), (("2.0", "latest", "stable"), "stable")]
)
def test_the_newest_release_is_current_where_every_version_has_a_folder(build, names, current):
    site = build({name: html for folder in names for name, html in pages(f"{folder}/").items()})
    assert {page.source.partition("/")[0] for page in site.pages.values() if not page.version} == {current}


def test_folders_that_only_look_like_locales_or_versions_are_not(build):
    site = build({"index.html": page("Home"), "it/index.html": page("IT"), "1.0/index.html": page("Release 1.0")})
    assert {(page.locale, page.version) for page in site.pages.values()} == {("en", "")}


def test_navigation_is_merged_from_menus_that_show_only_the_open_group(build):
    groups = {"Start": ["usage", "install", "upgrade"], "Reference": ["limits", "errors", "faq"]}

    def menu(open_group):
        items = ""
        for group, topics in groups.items():
            links = "".join(f'<li><a href="/{topic}">{topic}!</a></li>' for topic in topics if group == open_group)
            items += f'<li><a href="/{topics[0]}">{group}</a><ul>{links}</ul></li>'
        return f"<nav><ul>{items}</ul></nav>"

    files = {f"{topic}.html": page(topic, before=menu(group)) for group, topics in groups.items() for topic in topics}
    assert build(files | {"orphan.html": page("Orphan")}).sidebar() == [
        {"Start": ["usage!", "install!", "upgrade!"]},
        {"Reference": ["limits!", "errors!", "faq!"]},
        "Orphan",
    ]


def test_navigation_follows_the_links_that_lead_up_and_on(build):
    def links(up, following):
        return f'<link rel="up" href="{up}.html"><link rel="next" href="{following}.html">'

    files = {
        "index.html": page("Home", head='<link rel="next" href="part.html">'),
        "part.html": page("Part", head=links("index", "z")),
        "z.html": page("Z", head=links("part", "a")),
        "a.html": page("A", after='<a href="part.html" accesskey="U">Up</a>'),
    }
    assert build(files).sidebar() == ["Home", {"Part": ["Part", "Z", "A"]}]


@pytest.mark.parametrize(
    "html",
    [
        '<meta charset="windows-1251"><h1>Ключ</h1>'.encode("cp1251"),
        '<meta http-equiv="Content-Type" content="text/html; charset=EUC-KR"><h1>Ключ</h1>'.encode("euc-kr"),
        "<h1>Ключ</h1>".encode("utf-16"),
        '<meta charset="latin1"><h1>Ключ</h1>'.encode("utf-8-sig"),
    ],
)
def test_a_page_is_read_in_its_own_encoding(build, tmp_path, html):
    (tmp_path / "site/a.html").write_bytes(html)
    assert build({}).pages["/a"].title == "Ключ"


@pytest.mark.parametrize(
    "html",
    [
        "<h1>A</h1><p><b>one <i>two</b> three</i><table><td>needle</div></p>",
        "<h1>A</h1>" + "<div><ul><li><blockquote>" * 400 + "needle",
        "<h1>A</h1><pre>" + "<span>" * 1_500 + "<br>needle",
        "<h1>A</h1>needle<script>" + "if(a<b){}" * 5_000 + "</script>",
        "<h1>A</h1><li>needle</li><div role=cell>x</div><a href='//['>y</a><base href='http://['>",
    ],
    ids=range(5),
)
def test_broken_html_is_read_as_a_browser_reads_it(build, html):
    assert "needle" in build({"a.html": html}).text("/a")


@pytest.mark.parametrize(
    ("html", "message"),
    [
        ("<div>" * 200_000, "elements are nested more than 2,000 deep"),
        ("<div></span>" * 100_000, "elements are nested more than 2,000 deep"),
        ("<p>" + "".join(f"<b id={n}>" for n in range(1_000)) + "<p>x" * 100_000, "too many elements such as <b>"),
        ("<p " + " ".join(f"a{n}" for n in range(100_000)) + ">", "a tag has more than 5,000 attributes"),
        ("<br>" * 1_000_001, "the page has more than 1,000,000 tags"),
    ],
    ids=range(5),
)
def test_html_that_would_exhaust_the_parser_is_refused(run_build, html, message):
    run = run_build({"a.html": html})
    assert run.status == 1
    assert f"a.html:1: {message}" in run.err


def test_the_edit_link_goes_with_the_last_change_beside_it(build):
    footer = (
        '<div><div>Changed on May {0} by {1}</div><a href="https://git.example/a/edit/main/{1}">Improve this</a></div>'
    )
    files = {
        f"{topic}.html": page(topic, "<p>Own words.</p>" + footer.format(day, topic))
        for day, topic in enumerate(TOPICS)
    }
    files["usage.html"] = page("usage", f"<div><p>How to use it.</p>{footer.format(9, 'Ann')}</div>")
    assert build(files).text("/usage") == "# usage\n\nHow to use it.\n"


@pytest.mark.parametrize(
    ("changes", "is_used"),
    [
        ({}, True),
        ({"frontdesk.toml": 'content.remove = [".advert"]'}, True),
        ({"frontdesk.toml": 'content.remove = [".own"]'}, False),
        ({"frontdesk.toml": 'content.exclude = ["a.md"]'}, False),
        ({"llms.txt": "- [B](/b.md)"}, False),
        ({"llms.txt": "- [Old](/docs/old/a.md)", "old/a.md": "# Old\n", "old/a.html": page("Old")}, False),
        ({"llms.txt": '- [A](https://acme.example/a.md "A")\n- [B](//[)'}, True),
        ({"a.md": "yarn add acme \0"}, False),
        ({"a/index.html": page("A")}, False),
    ],
)
def test_a_listed_markdown_copy_stands_in_for_a_page_that_lacks_its_tabs(build, changes, is_used):
    tabs = '<p class="own">Text.</p><button role="tab">yarn</button><div role="tabpanel"></div>'
    files = {"a/index.html": page("A", tabs), "a.md": "# A\n\nyarn add acme\n", "llms.txt": "- [A](/docs/a.md)"}
    site = build(pages() | files | changes)
    assert ("yarn add acme" in site.text("/a")) == is_used
    assert not (is_used and site.losses)


def test_markdown_among_a_sites_assets_does_not_make_it_a_folder_of_sources(build):
    library = {f"static/library/{number}.md": "# Library\n" for number in range(20)}
    site = build(pages("a/") | pages("b/") | library | {"index.html": page("Home")})
    assert len(site.pages) == 11
    assert site.losses == []


def test_html_that_is_outnumbered_by_markdown_is_not_sent_back_to_its_own_folder(build):
    notes = {f"notes/{number}.md": "# Note\n" for number in range(9)}
    [loss] = build(pages("a/") | notes).losses
    assert 'set generator = "html"' in loss
