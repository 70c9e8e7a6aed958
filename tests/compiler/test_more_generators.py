"""Sites of which Frontdesk reads the exclusions and the usual URLs: Eleventy, Zola, Zensical and GitBook's spaces."""

from tests.compiler.support import front

SECRET = "# Secret\n\nquokka\n"
ELEVENTY = """\
export default function (config) {
  if (process.env.LIVE) config.ignores.add(IGNORED);
  return {dir: {input: "src"}, markdownTemplateEngine: "njk"};
}"""


def test_eleventy(build):
    site = build(
        {
            "eleventy.config.js": ELEVENTY.replace("IGNORED", '"src/admin.md"'),
            ".eleventyignore": "src/old/",
            "src/a.md": front("permalink: /{{ page.fileSlug }}/", "a{% if staff %} quokka{% endif %}{# quokka #}"),
            "src/admin.md": SECRET,
            "src/old/b.md": SECRET,
            "src/menu.md": front("permalink: false", SECRET),
            "src/team/team.json": '{"permalink": false}',
            "src/team/c.md": SECRET,
        }
    )
    assert list(site.pages) == ["/a"]
    assert not site.holds("quokka")
    assert "warning: Left out what eleventy.config.js may ignore: src/admin.md." in site.warnings
    assert "Run `npx @11ty/eleventy` in `site`, and give Frontdesk `site/_site`." in site.losses[0]


def test_a_computed_exclusion_of_eleventy_stops_the_build(run_build):
    run = run_build({".eleventy.js": ELEVENTY.replace("IGNORED", "hidden()"), "src/a.md": SECRET})
    assert ".eleventy.js:2: only running this code would tell which files are ignored" in run.err


def test_zola(build):
    site = build(
        {
            "config.toml": 'base_url = "https://acme.example"\ntheme = "a"\nignored_content = ["*/old/*"]',
            "content/_index.md": '+++\ntitle = "Home"\n+++\n[a](@/news/2030-01-02-Big_day.md)\n\n{{ chart(id=1) }}\n',
            "content/news/2030-01-02-Big_day.md": "# Big day\n\n[b](@/b.md)",
            "content/b.md": '+++\npath = "moved/b"\n+++\nText.',
            "content/old/c.md": SECRET,
            "content/d.md": "+++\nrender = false\n+++\nquokka",
            "content/plans/_index.md": "+++\ndraft = true\n+++\n",
            "content/plans/next/e.md": SECRET,
        }
    )
    assert site.urls() == {route: f"https://acme.example{route.rstrip('/')}/" for route in site.pages}
    assert sorted(site.pages) == ["/", "/moved/b", "/news/big-day"]
    assert "[b](/moved/b)" in site.text("/news/big-day")
    assert not site.holds("quokka")
    assert "`{{ chart` in content/_index.md. Run `zola build`" in site.losses[0]


def test_zensical(build):
    settings = """\
[project]
site_name = "Acme"
nav = [{"Start" = "index.md"}, {"API" = "api.md"}]
extra.staff = false
[project.markdown_extensions.zensical.extensions.macros]
"""
    pages = {"docs/index.md": "# A\n\na{% if staff %} quokka{% endif %}", "docs/api.md": "# API\n\n## ::: acme\n"}
    site = build(pages | {"zensical.toml": settings, "NOTES.md": SECRET})
    assert site.sidebar() == ["Start", "API"]
    assert not site.holds("quokka")
    assert "`::: acme` in docs/api.md. Run `zensical build`" in site.losses[0]


def test_each_space_of_a_gitbook_site_has_its_own_summary(build):
    layout = """\
site:
  structure:
    - {title: Guide, path: guide, default: true, children: [{default: true, content: {directory: ./guide}}]}
    - title: More
      children:
        - {title: API, path: api, children: [{path: v1, default: true, content: {directory: ./reference}}]}
        - {title: Next, path: next, draft: true, children: [{default: true, content: {directory: ./next}}]}
"""
    files = {"docs.yaml": layout, "NOTES.md": SECRET, "guide/old.md": SECRET}
    for space, text in {"guide": "Text.", "reference": "Text.", "next": SECRET}.items():
        files |= {f"{space}/SUMMARY.md": "* [Home](README.md)\n* [A](a.md)"}
        files |= {f"{space}/README.md": text, f"{space}/a.md": text}
    site = build(files)
    assert sorted(site.pages) == ["/", "/a", "/api", "/api/a"]
    assert site.sidebar() == [{"Guide": ["Home", "A"]}, {"API": ["Home", "A"]}]
    assert not site.holds("quokka")
    assert site.losses == []


def test_docusaurus_keeps_a_version_in_a_files_name(build):
    site = build({"sidebars.js": "module.exports = {a: ['8-0', 'b']}", "docs/8-0.md": "A.", "docs/1-b.md": "B."})
    assert (sorted(site.pages), site.losses) == (["/docs/8-0", "/docs/b"], [])


def test_the_components_of_nuxt_and_the_variables_of_markdoc_are_reported(build):
    page = '# A\n\n## {% $product %}\n\n::code-group\na\n::\n\n:pm-install{name="a"}\n\n:bulb: Write a::b or ::before.'
    (loss,) = build({"nuxt.config.ts": "", "a.md": page}).losses
    assert ": `{% $product` in a.md, `::code-group` in a.md, `:pm-install` in a.md. Run `npx nuxt generate`" in loss
