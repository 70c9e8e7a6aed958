import re
import unicodedata
from pathlib import Path

import pytest

from tests.compiler.support import front
from tests.support.clients import run_cli
from tests.support.docs import write_files

MANUAL = Path(__file__).parents[2] / "docs"


def test_routes_follow_the_files(build):
    files = ["index.md", "01-guides/02_install.MD", "(internal)/tools.mdx", "releases/1.2.0.md", "2024-01-05-news.md"]
    files += ["What now?.md", "100% c#.md", unicodedata.normalize("NFD", "指南/café.markdown"), "README.md"]
    files += ["_partial.md", "_drafts/next.md", ".hidden/a.md", "node_modules/a/readme.md"]
    site = build(dict.fromkeys(files, "Text.") | {"moved.md": front("slug: /../else/where/")})
    assert {route: page.title for route, page in site.pages.items()} == {
        "/": "Home",
        "/100 c": "100% C#",
        "/2024-01-05-news": "2024 01 05 News",
        "/else/where": "Moved",
        "/guides/install": "Install",
        "/README": "README",
        "/releases/1.2.0": "1.2.0",
        "/tools": "Tools",
        "/What now": "What now?",
        "/指南/café": unicodedata.normalize("NFD", "Café"),
    }
    assert all(site.text(route) == f"# {page.title}\n\nText.\n" for route, page in site.pages.items())


def test_files_as_people_save_them_give_the_same_page(build):
    clean = front("title: 1.10\ntype: rfc\nsince: 2024-05-01\nlevel: [1, no]", "Text.\n\n```\ncode\n```\n")
    toml = '+++\ntitle = 1.10\ntype = "rfc"\nsince = 2024-05-01\nlevel = [1, "no"]\n+++\n' + clean.split("---\n")[2]
    json = '{"title": 1.10, "type": "rfc", "since": "2024-05-01", "level": [1, "no"]}\n' + clean.split("---\n")[2]
    saved = [clean, toml, json, "\ufeff" + clean, "\n" + clean, clean.replace("title", "Title"), clean.rstrip()]
    saved += [clean.replace("\n", "\r\n"), clean.replace("\n", "\r"), clean.replace("---", "--- ")]
    settings = '\ufeff[content.types.rfc]\r\nfacets = ["since", "level"]\r\n'
    site = build({f"p{n}.md": text for n, text in enumerate(saved)} | {"frontdesk.toml": settings})

    assert [site.text(route) for route in site.pages] == ["# 1.10\n\nText.\n\n```\ncode\n```\n"] * len(saved)
    assert all(page.facets == {"since": "2024-05-01", "level": ["1", "no"]} for page in site.pages.values())


def test_sections_have_the_anchors_that_the_site_gives(build):
    text = """\
Setext title
============

## What's `new`? *Lots*
## Repeat
## Repeat
## <Badge>New</Badge>size
## Named {#custom}
## Escaped \\{#mdx\\}
## Old<a name="legacy"></a>
### 安装 [步骤](https://example.com) [#steps]

```sh
# not a heading
```

<h2 id="raw">Raw</h2>
"""
    site = build({"a.md": text})
    assert site.anchors("/a") == [
        "setext-title",
        "whats-new-lots",
        "repeat",
        "repeat-1",
        "newsize",
        "custom",
        "mdx",
        "legacy",
        "steps",
        "raw",
    ]
    assert site.client.text("get_page", route="/a#legacy").startswith(
        "## Old\n\n### 安装 [步骤](https://example.com)\n"
    )


def test_known_fields_are_carried_and_no_others(build):
    fields = """\
title: "`Retry` <!-- quokka --> rules"
description: How **often** to try `__init__`.
owner: quokka
lastModified: 2026-06-20
noindex: true
search: {keywords: [backoff], boost: 2.5}"""
    site = build({"a.md": front(fields), "b.md": front("search: {exclude: true}"), "c.md": front("hidden: yes")})
    page = site.pages["/a"]
    assert (page.title, page.description) == ("Retry rules", "How often to try __init__.")
    assert (page.last_modified, page.keywords, page.boost) == ("2026-06-20T00:00:00.000Z", ("backoff",), 2.5)
    assert not page.in_llms_files
    assert not site.holds("quokka")
    assert [hit["route"] for hit in site.client.tool("search_docs", query="text")] == ["/a"]
    assert list(site.urls()) == ["/a", "/b"]
    assert site.text("/c") == "# C\n\nText.\n"


def test_what_is_unpublished_is_in_no_output(build):
    spellings = ["draft: true", 'Draft: "yes"', "published: false", "publish: no", "private: true", "ai.exclude: true"]
    spellings += ["ai:\n  exclude: true"]
    drafts = {f"quokka{n}.md": front(f"title: Quokka\n{fields}", "Quokka.") for n, fields in enumerate(spellings)}
    home = "# Home\n\n[Soon](quokka0.md), [later](/quokka1#x).\n\n<include>quokka2.md</include>\n\n[def]: quokka3.md\n"
    settings = '[content]\nexclude = ["internal/"]'
    site = build(drafts | {"index.md": home, "internal/a.md": "# Quokka", "frontdesk.toml": settings})

    assert site.text("/") == "# Home\n\nSoon, later.\n"
    assert not site.holds("quokka")
    assert "Left out  7 unpublished pages" in site.summary


def test_links_become_routes_that_open(build):
    links = {
        "../api/auth.md#keys": "/api/auth#keys",
        "./02-next": "/guide/next",
        "next.html": "/guide/next",
        "/api/auth.md": "/api/auth",
        "/api/auth/?tab=1": "/api/auth",
        "../api/": "/api",
        "<../api/two words (old).md>": "/api/two%20words%20%28old%29",
        "#here": "/guide/start#here",
        "/old-name": "/api/auth",
    }
    body = "## Here\n\n" + "\n".join(f"[x]({link})" for link in links)
    kept = "\n`[x](next.md)` ![x](a.png) [x](https://example.com/a.md)"
    site = build(
        {
            "guide/01-start.md": f"{body}{kept} [gone](gone.md) [y][ref]\n\n[ref]: 02-next.md 'Next'\n",
            "guide/02-next.md": "",
            "api/index.md": "",
            "api/auth.md": front("aliases: [/old-name]", "## Keys"),
            "api/two words (old).md": "",
        }
    )
    expected = "\n".join(f"[x]({route})" for route in links.values())
    assert site.text("/guide/start").endswith(f'{expected}{kept} gone [y](/guide/next "Next")\n')
    assert all(site.text(route) for route in links.values())
    assert site.warnings == ["warning: Links lead to no page of these docs: gone.md."]


def test_folders_give_the_navigation(build):
    files = dict.fromkeys(["index.md", "zebra.md", "10-api/step-10.md", "10-api/step-9.md", "2-user-guide/a.md"], "")
    files |= {"2-user-guide/index.md": "# Overview", "2-user-guide/z.md": front("sidebar: {order: 1, label: First}")}
    site = build(files | {"secret/a.md": front("sidebar: {hidden: true}")})
    assert site.sidebar() == [
        "Home",
        "Zebra",
        {"User Guide": ["Overview", "First", "A"]},
        {"Api": ["Step 9", "Step 10"]},
    ]


def test_folders_of_translations_are_recognised_and_departments_are_not(build):
    files = dict.fromkeys(["mixed/index.md", "mixed/a.md", "mixed/b.md", "mixed/fr/b.md"], "")
    files |= {"mixed/fr/index.md": "[a](../a.md) [b](/b)"}
    files |= dict.fromkeys(["firm/index.md", "firm/hr/index.md", "firm/it/index.md"], "")
    site = build(files, "mixed")
    assert site.pages["/a"].fallback_routes == {"fr": "/fr/a"}
    assert site.text("/fr").endswith("[a](/fr/a) [b](/fr/b)\n")
    assert {page.locale for page in build({}, "firm").pages.values()} == {"en"}


def test_includes_stay_within_their_roots(build, run_build, tmp_path):
    write_files(tmp_path / "site", {"shared/note.md": "Shared note.", "secret.txt": "quokka", "docs/.env": "quokka"})
    (tmp_path / "site/docs/peek.txt").symlink_to("../secret.txt")
    page = "{!../shared/note.md!}\n\n{* ../secret.txt *}\n\n{* .env *}\n\n<<< ./peek.txt\n"
    site = build({"docs/a.md": page, "docs/frontdesk.toml": 'include_roots = ["../shared"]'}, "docs")

    assert "Shared note." in site.text("/a")
    assert not site.holds("quokka")
    assert "outside the docs folder and include_roots: ../secret.txt, .env, ./peek.txt" in site.losses[1]
    assert "a.md:1: the included file" in run_build({"docs/a.md": "<include>../secret.txt</include>"}, "docs").err


def test_a_site_large_enough_for_workers_builds_the_same(build, tmp_path, monkeypatch):
    pages = {f"p{n}.md": f"# Page {n}\n\n[Next](p{n + 1}.md) <Widget />\n" for n in range(150)}
    alone = build(pages)
    manifest = alone.release.manifest
    monkeypatch.setattr("build_index.pages.BATCH_CHARACTERS", 5_000)
    monkeypatch.setattr("threading.active_count", lambda: 1)
    together = build({})
    assert (together.release.manifest.id, together.warnings) == (manifest.id, alone.warnings)


@pytest.mark.parametrize("page", ["settings.md", "writing-docs.md"])
def test_the_manual_gives_settings_and_pages_that_build(tmp_path, page):
    blocks = re.findall(r"(?ms)^(`{3,})\w+ (\S+)\n(.*?)^\1$", (MANUAL / page).read_text(encoding="utf-8"))
    files = {"index.md": "# Home", "v1/index.md": "# Old", "internal/a.md": "", "CHANGELOG.md": ""}
    files |= {name: text for _, name, text in blocks}
    run = run_cli("build", write_files(tmp_path / "docs", files), "--out", tmp_path / "release")
    assert blocks
    assert (run.status, "warning" in run.err) == (0, False), run.err


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("alias | Config", "# alias\n"),
        ("Aliases | Config", "# alias\n"),
        ("Alias - Acme", "# alias\n"),
        ("Paths - old", "# Paths - old\n\n# alias\n"),
    ],
)
def test_a_title_for_the_browsers_tab_gives_way_to_the_pages_own_heading(compile_page, title, expected):
    assert compile_page(f"---\ntitle: {title}\n---\n# alias\n", "md").markdown.decode() == expected
