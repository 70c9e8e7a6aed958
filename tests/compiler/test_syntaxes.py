"""The markup that only one generator has, read on a site of that generator."""

import re

import pytest

from tests.compiler.support import front

MKDOCS = "site_name: Acme\n"
HUGO = {"hugo.toml": 'baseURL = "https://acme.example/"\n[params]\ntag = "v7"', "content/_index.md": "Home."}
VITEPRESS = {".vitepress/config.mjs": "export default {title: 'Acme'}"}


def body(site, route):
    return site.text(route).partition("\n\n")[2].removesuffix("\n")


def test_jinja_conditions_are_evaluated_and_undecided_ones_are_left_out(build):
    page = """\
{% if staff %}quokka{% elif plan == "pro" and not staff %}Pro {{ plan }}.{% else %}quokka{% endif %}

| A |
|---|
{% if False %}
{% if plan %}
| quokka |
{% endif %}
{% endif %}
| b {# quokka #}|

{% if from_a_hook() %}
quokka
{% else %}
quokka
{% endif %}

{% for row in rows %}quokka{% endfor %} {% raw %}{{ plan }}{% endraw %}
"""
    site = build({"mkdocs.yml": MKDOCS + "plugins: [macros]\nextra: {staff: false, plan: pro}", "docs/a.md": page})
    assert body(site, "/a") == (
        "Pro pro.\n\n| A |\n| --- |\n| b |\n\n[omitted: conditional text]\n\n[omitted: generated text] {{ plan }}"
    )
    assert not site.holds("quokka")
    assert "if from_a_hook(). Set their values under [variables]" in site.losses[-2]
    assert "for row in rows. Run `mkdocs build`" in site.losses[-1]


def test_a_condition_that_is_never_closed_stops_the_build_at_its_line(run_build):
    run = run_build({"mkdocs.yml": MKDOCS + "plugins: [macros]", "docs/a.md": front("title: A", "a\n{% if b %}\nc")})
    assert "docs/a.md:5: this 'if' is never closed." in run.err


def test_without_a_generator_a_condition_that_cannot_be_decided_stops_the_build(run_build, tmp_path):
    blocks = [
        "{% if staff %}\nx\n{% endif %}",
        "{%- unless public -%}x{%- endunless -%}",
        "{% if $staff %}\nx\n{% else /%}\na\n{% /if %}",
        "{% ifversion next %}\nx\n{% endif %}",
        "{% ifequal a b %}\nx\n{% endifequal %}",
        "{% case plan %}\n{% when 'staff' %}\nx\n{% endcase %}",
        "{% if staff %}\nx\n{% endif %} a",
        "a {% if staff %}\nx\n{% endif %}",
        "- {% if staff %}x{% endif %}",
        "<!-- {% if staff %} -->\nx\n<!-- {% endif %} -->",
        "{% if staff %}\nx `{% if %}` {% for %} {% raw %}{% if a %}{% endraw %}\n{% endif %}",
    ]
    leads = ["a\n\n", "{% if a %} opens a block.\n\n", "{% for a in b %}\n\n", "<pre> is a tag.\n\n"]
    pages = [f"{lead}{block}\n\n{{% endfor %}}" for lead in leads for block in blocks]
    pages.append("!!! note\n\n    {% if staff %}\n    x\n    {% endif %}")
    run = run_build({f"{number}.md": page for number, page in enumerate(pages)})
    stopped = re.findall(r"(\d+)\.md:3: this '\w+' may hide text .* built site.* code fence", run.err)
    assert sorted(map(int, stopped)) == list(range(len(pages)))
    assert run.status == 1
    assert not (tmp_path / "release").exists()


def test_variables_settle_a_condition_without_a_generator(build):
    page = "# A\n\n{% if site.staff %}\nquokka\n{% elseif beta %}\nb\n{% endif %}\n\n{% ifversion beta %}c{% endif %}"
    site = build({"a.md": page, "frontdesk.toml": "[variables]\nsite.staff = false\nbeta = true"})
    assert body(site, "/a") == "b\n\nc"
    assert not site.holds("quokka")


def test_a_condition_in_a_sentence_runs_where_the_page_is_seen_to_be_a_template(build, run_build):
    sentence = "Ask {% if staff -%}quokka{% else %}us{% endif %}.{% comment %}quokka{% endcomment %} `{% if a %}`"
    site = build({"a.md": f"# A\n\n{sentence}", "frontdesk.toml": "[variables]\nstaff = false"})
    assert body(site, "/a") == "Ask us. `{% if a %}`"
    run = run_build({"a.md": "Ask {% if beta %}quokka{% endif %}.\n\n{% if false %}\nx\n{% endif %}"})
    assert "a.md:1: this 'if' may hide text" in run.err


def test_a_page_can_turn_templates_off(build):
    settings = MKDOCS + "plugins: [macros]\nextra: {plan: pro}"
    site = build({"mkdocs.yml": settings, "docs/a.md": front("render_macros: false", "{{ plan }}")})
    assert body(site, "/a") == "{{ plan }}"


def test_liquid(build):
    page = (
        "{% assign who = 'you' %}{% unless page.beta %}Hi {{ who }}.{% endunless %}{% comment %}quokka{% endcomment %}"
        "\n{: .note }\n\n[b]({{ site.baseurl }}{% link b.md %}) {% include tip.md text='Now' %}\n\n"
        "{% highlight yaml %}\na:\n  # b\n  c: 1\n{% endhighlight %}"
    )
    files = {"a.md": front("title: A", page), "b.md": front("title: B"), "_includes/tip.md": "{{ include.text }}!"}
    site = build(files | {"_config.yml": "title: Acme\ntheme: minima"})
    assert body(site, "/a") == "Hi you.\n\n[b](/b) Now!\n\n```yaml\na:\n  # b\n  c: 1\n```"
    assert not site.holds("quokka")


def test_include_markdown_takes_only_what_lies_between_its_markers(build):
    page = (
        '{% include-markdown "../README.md" start="<!--a-->" end="<!--b-->" heading-offset=1 %}\n\n'
        '```ini\n{% include "c.ini" %}\n```\n\n{% include-markdown "../README.md" start="<!--gone-->" %}'
    )
    readme = "quokka\n<!--a-->\n# Part\n\n```sh\n# c\n```\n<!--b-->\nquokka"
    settings = MKDOCS + "plugins: [include-markdown]"
    site = build({"mkdocs.yml": settings, "README.md": readme, "docs/a.md": f"# A\n\n{page}", "docs/c.ini": "d = 1\n"})
    assert body(site, "/a") == "## Part\n\n```sh\n# c\n```\n\n```ini\nd = 1\n```\n\n[omitted: README.md]"
    assert not site.holds("quokka")


def test_python_markdown(build):
    page = (
        "# A\n\n##Tight\n\n## :material-cog: Tuning\n\n::: parcels\n    options:\n      members:\n        - send\n\n"
        '[a link][shared]{ .button }\n\n--8<-- "links.txt"'
    )
    site = build({"mkdocs.yml": MKDOCS, "docs/a.md": page, "links.txt": "[shared]: https://b.example"})
    assert site.anchors("/a") == ["a", "tight", "tuning"]
    assert body(site, "/a").endswith("`parcels`, `send` [omitted: API reference]\n\n[a link](https://b.example)")


def test_what_is_excluded_from_search_is_still_served(build):
    page = "# A\n\n## Terms { data-search-exclude }\n\nokapi\n\n### More\n\ngerbil\n\n"
    page += "## Use\n\nllama\n\ntapir\n{ data-search-exclude }"
    site = build({"mkdocs.yml": MKDOCS, "docs/a.md": page})
    found = [word for word in ("okapi", "gerbil", "llama", "tapir") if site.client.tool("search_docs", query=word)]
    assert found == ["llama"]
    assert body(site, "/a") == "## Terms\n\nokapi\n\n### More\n\ngerbil\n\n## Use\n\nllama\n\ntapir"


def test_hugo_shortcodes(build):
    page = """\
{{< yamlSample >}}
jobs:
  # Runs first
  build: {}
{{< /yamlSample >}}

Get a.example/{{< tag >}}/{{< arch >}}.zip with `get {{< tag >}}`, press {{< kbd Esc >}} or write {{</* tag */>}}.

{{< show file="static/run.sh" >}}

{{< aside-note >}}quokka{{< /aside-note >}}

{{% tab A %}}

a

    {{% /tab %}} {{% tab B %}}

b
{{% /tab %}}

{{< filetree/container >}}
  {{< filetree/folder name="src" >}}
    {{< filetree/file name="a.go" >}}
  {{< /filetree/folder >}}
{{< /filetree/container >}}
"""
    templates = {
        "layouts/shortcodes/yamlSample.html": '{{ highlight .Inner "yaml" "" }}',
        "layouts/shortcodes/tag.html": "{{ .Site.Params.tag }}",
        "layouts/shortcodes/show.html": '{{ highlight (readFile (.Get "file")) "sh" "" }}',
        "layouts/shortcodes/aside-note.html": "{{ if false }}{{ .Inner }}{{ end }}",
    }
    site = build(HUGO | templates | {"content/a.md": front("title: A", page), "static/run.sh": "run\n"})
    assert body(site, "/a") == (
        "```\njobs:\n  # Runs first\n  build: {}\n```\n\n"
        "Get a.example/v7/[omitted: arch].zip with `get v7`, press `Esc` or write {{< tag >}}.\n\n"
        "```sh\nrun\n```\n\n**A**\n\na\n\n**B**\n\nb\n\n- src\n  - a.go"
    )


def test_a_shortcode_that_pastes_a_file_works_in_a_fence(build):
    page = '```yaml\n{{% paste "static/a.yaml" %}}\n```'
    files = {"layouts/shortcodes/paste.html": "{{- .Get 0 | readFile | safeHTML -}}", "static/a.yaml": "a:\n  b: 1\n"}
    site = build(HUGO | files | {"content/a.md": front("title: A", page)})
    assert body(site, "/a") == "```yaml\na:\n  b: 1\n```"


def test_vitepress(build):
    page = """\
# {{ $frontmatter.title }}

## :tada: Since {{ $frontmatter.since }}

<span v-pre>{{ $frontmatter.since }}</span>

<<< @/a.ts#main{1 js}

```sh
<!--@include: ./b.txt{2,2}-->
```
"""
    code = "// the main region\n// #region main-old\na()\n// #endregion\n// #region main\nb()\n// #endregion main\n"
    site = build(VITEPRESS | {"a.md": front("title: A\nsince: 1.10", page), "a.ts": code, "b.txt": "1\n2\n3"})
    assert site.text("/a") == (
        "# A\n\n## :tada: Since 1.10\n\n{{ $frontmatter.since }}\n\n```js\nb()\n```\n\n```sh\n2\n```\n"
    )
    assert site.anchors("/a") == ["a", "since-1-10"]


def test_mdbook_includes(build):
    page = "# A\n\n```rust\n{{#include a.rs:run}}\n{{#include a.rs:all}}\n"
    page += "{{#include a.rs:1}}\n\\{{#include a.rs}}\n```\n\n{{#include b.md}}"
    code = "use a;\n// ANCHOR: run\nrun(\n    // ANCHOR: all\n    1,\n    // ANCHOR_END: all\n);\n// ANCHOR_END: run\n"
    files = {"src/SUMMARY.md": "- [A](a.md)", "src/a.md": page, "src/a.rs": code, "src/b.md": "Shared."}
    site = build(files | {"book.toml": "[book]"})
    assert body(site, "/a") == "```rust\nrun(\n    1,\n);\n    1,\nuse a;\n{{#include a.rs}}\n```\n\nShared."


def test_myst_labels_belong_to_a_locale_and_are_not_read_from_samples(build):
    link = "# B\n\nSee {ref}`set/up` and {ref}`sample`."
    files = {"a.md": "# A\n\n(set/up)=\n## Set up\n\n````md\n(sample)=\n## X\n````", "b.md": link}
    files |= {"fr/a.md": "# A\n\n(set/up)=\n## Installer", "fr/b.md": link}
    site = build(files)
    assert body(site, "/b") == "See [Set up](/a#set-up) and sample."
    assert body(site, "/fr/b") == "See [Installer](/fr/a#set-up) and sample."


def test_mintlify_component_from_a_snippet(build):
    files = {
        "docs.json": '{"name": "Acme", "navigation": {"pages": ["a"]}}',
        "a.mdx": 'import { Scope } from "/snippets/s.mdx"\n\n<Scope name="read">\nMore.\n</Scope>',
        "snippets/s.mdx": "export const Scope = ({ name, children }) => (\n  <div>\n"
        "    <p>Needs <code>{name}</code>.</p>\n    {children}\n  </div>\n)",
    }
    assert body(build(files), "/a") == "Needs `read`.\n\nMore."


@pytest.mark.parametrize(
    ("heading", "anchor"),
    [("Size in m³", "size-in-m"), ("A  b", "a--b"), ("A&nbsp;b", "ab"), ("Part ②", "part-"), ("[A](b.md) c", "a-c")],
)
def test_githubs_anchors(build, heading, anchor):
    assert build({"a.md": f"# T\n\n## {heading}", "b.md": ""}).anchors("/a") == ["t", anchor]


def test_titles(build):
    files = {
        "Rotate-your-keys.md": "Words.\n\n### Footnote",
        "lead.md": "## Leading heading\n\nWords.",
        "tag.md": front("title: '<img>: The `<img>` element'"),
        "dunder.md": front("title: __init__ and **more**"),
    }
    titles = [page.title for page in build(files).pages.values()]
    assert titles == ["__init__ and more", "Leading heading", "Rotate your keys", "<img>: The <img> element"]


@pytest.mark.parametrize(
    ("page", "place"),
    [
        ("`<include>gone.md</include>` is how.\n\n<include>gone.md</include>", "a.md:3: the included file"),
        ("{!b.txt!}\n\ntext\n\n<!-- open", "a.md:5: this comment"),
        ("a\n\n" + ":::note\n" * 70 + ":::\n" * 70, "a.md:67: elements are nested"),
        ("a\n\n" + ">" * 200 + " b", "a.md:3: lists and quotes are nested"),
    ],
)
def test_errors_cite_the_line_at_fault(run_build, page, place):
    assert place in run_build({"a.md": page, "b.txt": "1\n2\n3\n4"}).err


def test_vue_conditions_are_evaluated_and_undecided_ones_are_left_out(build):
    page = """\
<p v-if="$frontmatter.beta">quokka</p>
<p v-else-if="$frontmatter.plan === 'pro'">Pro.</p>
<p v-else>quokka</p>

<template v-if="isStaff">

quokka

</template>
<template v-else>quokka</template>

- a <b v-show="false">quokka</b> <b v-show="isOpen">b</b>
"""
    site = build(VITEPRESS | {"a.md": front("beta: false\nplan: pro", page)})
    assert body(site, "/a") == "Pro.\n\n[omitted: conditional text]\n\n- a **b**"
    assert "v-if isStaff" in "".join(site.losses)


def test_an_include_of_no_file_stays_in_a_vitepress_sample(build):
    page = "Write `<!--@include: ./x.md-->`.\n\n```md\n<!--@include: ./x.md-->\n```"
    assert body(build(VITEPRESS | {"a.md": page}), "/a") == page


def test_jinja_hides_block_assignments_and_the_branch_that_an_expression_does_not_take(build):
    page = """{% set x %}quokka{% endset %}{% if plan == '"' %}quokka{% endif %}{{ "quokka" if staff else "a" }}"""
    site = build({"mkdocs.yml": MKDOCS + "plugins: [macros]\nextra: {staff: false, plan: pro}", "docs/a.md": page})
    assert body(site, "/a") == "a"


def test_every_form_of_comment_in_jekyll_is_left_out(build):
    page = (
        '{% comment %}{% comment %}x{% endcomment %}x{% endcomment %}{% #x "x %}a {::comment}x{:/comment}\n\n'
        '{% if false and true or true %}x{% endif %}\n\nx\n{: hidden}\n\nx\n{: style="display: none"}'
    )
    site = build({"_config.yml": "title: Acme", "Gemfile": 'gem "jekyll"', "a.md": front("title: A", page)})
    assert body(site, "/a") == "a"


def test_a_name_that_skipped_code_assigns_decides_no_condition(build):
    changes = [
        "{% for tag in site.tags %}{% assign staff = true %}{% endfor %}",
        "{% if hook %}{%- capture staff -%}yes{%- endcapture -%}{% endif %}",
        "{% liquid\n  assign staff = true\n%}",
    ]
    uses = [f"{{% assign staff = false %}}{change}{{% unless staff %}}quokka{{% endunless %}}" for change in changes]
    site = build({"_config.yml": "title: Acme", "Gemfile": 'gem "jekyll"', "a.md": front("title: A", "\n".join(uses))})
    assert body(site, "/a").count("[omitted: ") == 6
    assert not site.holds("quokka")


def test_a_gitbook_block_for_some_visitors_is_left_out(build):
    page = "{% if visitor.claims.staff %}\nquokka\n{% endif %}"
    site = build({".gitbook.yaml": "root: ./", "SUMMARY.md": "* [A](a.md)", "a.md": page})
    assert body(site, "/a") == "[omitted: conditional text]"


def test_indentation_in_a_definition_or_in_raw_html_is_not_code_in_mkdocs(build):
    page = "Term\n:   a\n\n    <!-- x -->\n\n    b\n    {#b}\n\n<div>\n\n    <!-- x -->\n    <p>c</p>\n</div>"
    site = build({"mkdocs.yml": MKDOCS, "docs/a.md": page})
    assert body(site, "/a") == "Term\n\n- a\n\n  b\n\nc"


def test_myst_labels_in_comments_and_conditional_blocks_are_left_out(build):
    files = {"a.md": "{ref}`old`\n\n```{ifconfig} staff\nquokka\n```", "b.md": "# B\n\n<!--\n(old)=\n## quokka\n-->"}
    assert not build({"conf.py": "extensions = ['myst_parser']"} | files).holds("quokka")


def test_hidden_items_in_a_components_data_are_left_out(build):
    page = "<Grid items={[{title: 'a'}, {title: 'quokka', hidden: true}, {title: 'quokka', draft: true}]} />"
    assert body(build({"a.mdx": page}), "/a") == "- a"
