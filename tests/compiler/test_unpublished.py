"""Each site has one public page. Whatever says quokka is kept from readers, in one generator's way."""

import json

import pytest

from tests.compiler.support import front

SECRET = "# Quokka\n"
SITES = {
    "front matter with no settings": {
        "a.md": front("expiryDate: 2020-01-01", SECRET),
        "b.md": front("publishDate: 2999-01-01", SECRET),
        "c.md": front("build:\n  render: never", SECRET),
        "d.draft.mdx": SECRET,
        "e.md": "<!-- Licence -->\n" + front("draft: true", SECRET),
        "f.md": "\ufeff\ufeff" + front("draft: true", SECRET),
        "g.md": "---js\n{draft: true}\n---\n" + SECRET,
        "h.md": front("\nlast seen: never\ndraft: true", SECRET),
        "i/_index.md": '{"cascade": {"draft": true}}\n' + SECRET,
        "i/deep/a.md": SECRET,
        "public.md": front("sidebar_position: 1"),
    },
    "a cascade from above the folder": {
        "hugo.toml": "",
        "content/_index.md": front("cascade:\n- draft: true\n  target: {path: '/docs/{a,b}/**', kind: page}"),
        "content/docs/B/c.md": SECRET,
        "content/docs/public.md": "",
    },
    "hugo": {
        "config.toml": "ignoreFiles = ['\\.wip\\.md$']\ndisableLanguages = ['fr']\n[languages.en]\n[languages.fr]\n"
        "[[module.mounts]]\nsource = 'content'\ntarget = 'content'\nexcludeFiles = 'team/**'",
        **dict.fromkeys(["content/a.wip.md", "content/public.fr.md", "content/team/a.md"], SECRET),
        "content/public.md": "",
    },
    "docusaurus": {
        "docusaurus.config.js": """export default {
          presets: [['classic', {docs: false, blog: {exclude: ['wip/**']}}]],
          plugins: [
            ['@docusaurus/plugin-content-docs', {routeBasePath: '/', exclude: ['team/**/*.{md,mdx}', 'public.md']}],
            ['@docusaurus/plugin-content-docs', {id: 'b', path: 'more', include: ['open/*.md?(x)']}],
          ]}""",
        **dict.fromkeys(["docs/team/a/b.mdx", "docs/public.md", "blog/wip/a.md", "more/a.md"], SECRET),
        "docs/guide/public.md": "",
    },
    "blume": {
        "blume.config.ts": "export default defineConfig({content: {include: ['**/*.mdx'], exclude: ['team/**']}})",
        **dict.fromkeys(["docs/team/a.mdx", "docs/a.md"], SECRET),
        "docs/public.mdx": "",
    },
    "mkdocs": {
        "mkdocs.yml": "plugins:\n- exclude:\n    glob: ['team/*']",
        "docs/team/a.md": SECRET,
        "docs/a.md": "Title: A\nDraft: true\n\n" + SECRET,
        "docs/public.md": "Owner: quokka\n\nText.",
    },
    "dates as people write them": {
        **{
            f"a{number}.md": front(fields, SECRET)
            for number, fields in enumerate(
                [
                    *["publishDate: 31 Dec 2099", "publishDate: 2099/12/31", "publishDate: 2099-1-5"],
                    *["publishDate: 01/02/2099", "pubDate: Jul 08 2099", "published: March 2099"],
                    *["publishDate: Thu, 31 Dec 2099 09:00:00 EST", "publishDate: 2099年1月5日", "publishDate: 2099"],
                    *["expiryDate: 01 Jan 2020", "expiryDate: 1.2.2020", "unpublishDate: January 1st, 2020"],
                    "publishDate: 2020-01-01\npubDate: 2099-01-01",
                ]
            )
        },
        "public.md": front("publishDate: 01/02/2020\nexpiryDate: Dec 31, 2099 5pm\npublished: true"),
    },
    "a key in odd spellings": {
        "a.md": front("draft: false\nDraft: true", SECRET),
        "b.md": front("title: B\ndraft\u00a0: true", SECRET),
        "public.md": "",
    },
    "an empty key under a cascade": {
        "a/_index.md": front("cascade: {draft: true}", SECRET),
        "a/b.md": front("draft:", SECRET),
        "public.md": "",
    },
    **{
        f"unrendered pages beside {settings}": {
            settings: text,
            "docs/a.md": front("headless: true", SECRET),
            "docs/b.md": front("build: {render: Never}", SECRET),
            "docs/c.md": front("_build: {render: link}", SECRET),
            "docs/public.md": "",
        }
        for settings, text in {"mkdocs.yml": "site_name: A", "docs.json": '{"navigation": {}}'}.items()
    },
    "odd names in content.exclude": {
        "frontdesk.toml": '[content]\nexclude = ["Team #1/", "priv\u00e9/", "e\u0301te\u0301.md", "#2/", " ./x/ "]',
        **dict.fromkeys(["Team #1/a.md", "prive\u0301/a.md", "\u00e9t\u00e9.md", "#2/a.md", "x/a.md"], SECRET),
        "public.md": "",
    },
    "mkdocs plugins and inherited settings": {
        "mkdocs.yml": "INHERIT: a/b.yml\nplugins: {encryptcontent: {}}",
        "a/b.yml": "INHERIT: c.yml\nexclude_docs: |\n  old/  # retired",
        "a/c.yml": "plugins:\n  exclude: {glob: ['te*.md'], regex: ['.*wip']}",
        **dict.fromkeys(["docs/old/a.md", "docs/team/deep/a.md", "docs/a/wip.md"], SECRET),
        "docs/locked.md": front("password: x", SECRET),
        "docs/public.md": "",
    },
    "starlight with a loader of its own": {
        "src/content.config.ts": "export const collections = {docs: defineCollection({loader: "
        "glob({base: './src/content/docs', pattern: ['**/[^_]*.{md,mdx}', '!team/**']})})}",
        "src/content/docs/team/a.md": SECRET,
        "src/content/docs/public.md": "",
    },
    "vitepress with settings that extend others": {
        ".vitepress/config.ts": "import base from './base'\nexport default {extends: base, srcExclude: ['a.md']}",
        ".vitepress/base.ts": "export default {srcExclude: ['b.md']}",
        **dict.fromkeys(["a.md", "b.md"], SECRET),
        "public.md": "",
    },
    "jekyll": {
        "_config.yml": "exclude: [team, '*.wip.md', './old/']\ncollections: {notes: {output: false}}\n"
        "defaults:\n- scope: {path: next}\n  values: {published: false}",
        **dict.fromkeys(["team/a.md", "a/b.wip.md", "old/a.md", "next/a.md", "_notes/a.md", "_drafts/a.md"], SECRET),
        "_posts/2099-01-01-soon.md": SECRET,
        "public.md": "",
    },
    "a class that hides": {"_config.yml": "title: A", "Gemfile": 'gem "jekyll"', "public.md": "Quokka\n{: .a .d-none}"},
    "sphinx": {
        "docs/conf.py": "old = ['old']\nexclude_patterns = ['team/*'] + old\nexclude_patterns += ['**.wip.md']\n"
        "exclude_patterns.append('a.md')",
        **dict.fromkeys(["docs/team/b/c.md", "docs/old/a.md", "docs/b/c.wip.md", "docs/a.md"], SECRET),
        "docs/public.md": "",
    },
    "jupyter book": {"_toc.yml": "", "_config.yml": "exclude_patterns: [a.md]", "a.md": SECRET, "public.md": ""},
    "docfx": {
        "docfx.json": '{"build": {"content": [{"files": ["**.md"], "exclude": ["team/**"]}]}} // a comment',
        "team/a.md": SECRET,
        "moved.md": front("redirect_url: public.html", SECRET),
        "public.md": "",
    },
    "mkdocs with no settings": {"a/.meta.yml": "draft: true", "a/b.md": SECRET, "public.md": ""},
    "mintlify with no settings": {".mintignore": "team/", "team/a.mdx": SECRET, "public.mdx": ""},
}


@pytest.mark.parametrize("name", SITES)
def test_only_the_public_page_is_built(build, name):
    site = build(SITES[name], "content/docs" if "above" in name else "")
    assert [route.rpartition("/")[2] for route in site.pages] == ["public"]
    assert not site.holds("quokka")


def test_a_page_that_split_mintlify_settings_name_is_listed(build):
    settings = {"navigation": {"groups": [{"group": "A", "pages": ["a"]}, {"$ref": "./nav/b.json"}]}}
    files = {"docs.json": json.dumps(settings), "nav/b.json": '{"group": "B", "pages": ["b"]}'}
    assert build(files | {"a.mdx": "", "b.mdx": "", "c.mdx": ""}).sidebar() == [{"A": ["A"]}, {"B": ["B"]}]
