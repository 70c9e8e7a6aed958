"""What the markup of a built page becomes."""

import pytest

from build_index.compiler import compile_site
from build_index.config import Config
from build_index.diagnostics import Diagnostics


@pytest.fixture
def compiled(tmp_path):
    def compiled(content, head=""):
        html = f"<html><head><title>T</title>{head}</head><body><main>{content}</main></body></html>"
        (tmp_path / "a.html").write_text(html, encoding="utf-8")
        return compile_site(tmp_path, Config(), Diagnostics(), lambda *_: None).pages[0]

    return compiled


@pytest.fixture
def markdown(compiled):
    return lambda content: compiled(f"<h1>T</h1>{content}").markdown.decode().removeprefix("# T\n\n").rstrip("\n")


@pytest.mark.parametrize(
    "html",
    [
        '<pre><code class="language-py">if a:\n\n    b(*c, 1)\n</code></pre>',
        '<div class="highlight-py"><div><pre><span class="linenos">1</span>if a:\n<span class="linenos">2</span>\n'
        '<span class="linenos">3</span>    b(*c, <span class="number">1</span>)\n</pre></div></div>',
        '<pre data-language="py"><div>if a:</div><div>\n</div><div>    b(*c, 1)</div></pre><button>Copy</button>',
        '<pre class="language-py"><div>if a:<br></div><div><br></div><div>&nbsp;   b(*c, 1)<br></div></pre>',
        '<div class="language-py"><span class="lang">py</span><pre><span class="line">if a:</span>\n'
        '<span class="line"></span>\n<span class="line">    b(*c, 1)</span></pre></div>',
        '<pre data-lang="py"><span class="line">if a:</span><span class="line"></span>'
        '<span class="line">    b(*c, 1)</span></pre>',
        '<div class="language-py"><table><tr><td><pre>1\n2\n3</pre></td>'
        "<td><div><pre>if a:\n\n    b(*c, 1)</pre></div></td></tr></table></div>",
        '<pre class="lang-py"><span style="user-select:none">9</span>if a:\n\n    b(*c, 1)<i hidden>x</i></pre>',
        '<div class="code" data-pagefind-ignore="all"><pre class="lang-py">if a:\n\n    b(*c, 1)</pre></div>',
    ],
)
def test_code_is_exact_however_it_is_highlighted(markdown, html):
    assert markdown(html) == "```py\nif a:\n\n    b(*c, 1)\n```"


@pytest.mark.parametrize(
    "html",
    [
        '<ul role="tablist"><li role="tab">npm</li><li role="tab">yarn</li></ul>'
        '<div><div role="tabpanel">One</div><div role="tabpanel" hidden>Two</div></div>',
        '<div role="tablist"><button role="tab" aria-controls="p">npm</button><button role="tab" id="t">yarn</button>'
        '</div><div role="tabpanel" id="p">One</div><div role="tabpanel" aria-labelledby="t" class="hidden">Two</div>',
        '<input type="radio" id="a"><input type="radio" id="b"><div><label for="a">npm</label>'
        '<label for="b">yarn</label></div><div><div>One</div><div style="display:none">Two</div></div>',
        '<div><input type="radio" id="a"><label for="a">npm</label><div>One</div>'
        '<input type="radio" id="b"><label for="b">yarn</label><div>Two</div></div>',
    ],
)
def test_every_tab_is_kept_under_its_label(markdown, html):
    assert markdown(html) == "**npm**\n\nOne\n\n**yarn**\n\nTwo"


@pytest.mark.parametrize(
    "html",
    [
        '<div class="admonition warning"><p class="admonition-title">Warning</p><p>Hot.</p></div>',
        '<div class="warning"><h3 class="title">Warning</h3><p>Hot.</p></div>',
        '<aside class="callout callout-warning">Hot.</aside>',
        '<div class="admonitionblock"><table><tr><td class="icon"><div class="title">Warning</div></td>'
        '<td class="content">Hot.</td></tr></table></div>',
    ],
)
def test_an_admonition_is_a_quote_that_says_its_kind(markdown, html):
    assert markdown(html) == "> **Warning**\n>\n> Hot."


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (r'<p>So <span class="math">\(a_1 * b\)</span>.</p>', "So $a_1 * b$."),
        (r'<div class="arithmatex">\[x^2\]</div>', "$$\nx^2\n$$"),
        (
            '<span class="katex"><math><semantics><mi>x</mi><annotation encoding="application/x-tex">x^2</annotation>'
            '</semantics></math><span aria-hidden="true">x2</span></span>',
            "$x^2$",
        ),
        ("<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>", r"$\frac{1}{x^{2}}$"),
        ("<p><code>a: b<br>\n<br>\n&nbsp; c</code></p>", "```\na: b\n\n  c\n```"),
        ('<a href="//a.example">Title</a><span class="description">Text</span>', "[Title](//a.example) Text"),
        ("<hr><p>A</p><hr><h2>B</h2><hr><p>C</p><hr>", "A\n\n---\n\n## B\n\nC"),
        ('<h2>Contents</h2><aside><nav><a href="#a">A</a></nav></aside><h2 id="a">A</h2>', "## A"),
        ('<dl class="toc"><dt>A</dt><dd><dl><dt>B</dt></dl></dd><dt>C</dt></dl>', "- A\n  - B\n- C"),
        ("<x-file-tree data-pagefind-ignore><ul><li>src/<ul><li>a.py</ul></ul></x-file-tree>", "- src/\n  - a.py"),
        (
            '<div class="summary-table"><div class="header">Type</div><div><code>static T<br>List</code></div></div>',
            "| Type |\n| --- |\n| `static T List` |",
        ),
        ('<aside class="tip" aria-label="Try"><p aria-hidden="true">Try</p>It.</aside>', "> **Try**\n>\n> It."),
        ('<div class="sidebar-preview"><a href="#">Stars</a></div>', "Stars"),
        ("<dl><dt>Key</dt><dd>Value</dd></dl>", "**Key**\n\nValue"),
        ("<table><tr><th>A<th>B<tr><td><code>x|y</code><td>2</table>", "| A | B |\n| --- | --- |\n| `x\\|y` | 2 |"),
        ("<p>a<span>_</span>b and *c*</p><div>one</div><div>two</div>", "a_b and \\*c\\*\n\none\n\ntwo"),
        (
            '<p class="hidden md:block">Wide</p><details><summary>More</summary>Text</details>',
            "Wide\n\n**More**\n\nText",
        ),
        (
            '<h2><button aria-expanded="false" aria-controls="a">Why?</button></h2><div id="a" hidden>So.</div>',
            "## Why?\n\nSo.",
        ),
    ],
)
def test_markup_keeps_its_meaning(markdown, html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    "hidden",
    [
        "<!-- secret -->",
        "<span hidden>secret</span>",
        '<span style="DISPLAY: none">secret</span>',
        '<span style="visibility:hidden">secret</span>',
        '<span class="a hidden">secret</span>',
        '<span aria-hidden="true">secret</span>',
        "<span data-pagefind-ignore>secret</span>",
        "<template>secret</template>",
        "<script>secret</script>",
        '<input type="hidden" value="secret">',
    ],
)
def test_nothing_hidden_is_published(compiled, hidden):
    places = "<h1>T{0}</h1><h2>H{0}</h2><p>P{0}<code>c{0}</code></p><pre>x{0}</pre><dl><dt id=a>D{0}</dt></dl>"
    assert "secret" not in repr(compiled(places.format(hidden)))


def test_a_post_keeps_its_date_and_loses_its_byline(compiled):
    byline = '<div><time>1 May</time> · <!-- -->2 min read</div><div class="avatar"><a href="/me">Ann</a> CTO</div>'
    assert compiled(f"<header><h1>T</h1>{byline}</header><p>News.</p>").markdown == b"# T\n\n1 May\n\nNews.\n"


def sections(page):
    return [(section.heading, section.anchor) for section in page.outline]


def test_a_heading_has_the_anchor_that_the_site_gives_it_or_none(compiled):
    page = compiled(
        '<section id="top"><h1>T<a href="#top">¶</a></h1><h2 id="own"><a href="#own">Own</a></h2>'
        '<h2><a name="inner"></a>Inner<a href="#inner">&#xf0c1;</a></h2><a id="above"></a><h2>Above</h2><h2>None</h2>'
        '<div id="outer"><div><h2>Outer</h2></div></div></section>'
    )
    assert sections(page) == [
        ("T", "top"),
        ("Own", "own"),
        ("Inner", "inner"),
        ("Above", "above"),
        ("None", ""),
        ("Outer", "outer"),
    ]
    assert b"](" not in page.markdown


def test_a_sphinx_definition_is_a_section_with_its_signature(compiled):
    page = compiled(
        '<h1>T</h1><dl class="py class"><dt id="net.Pool"><em>class </em><span class="descclassname">net.</span>'
        '<span class="descname">Pool</span>(<em>*</em>, <em>**kw</em>)<a href="#net.Pool">¶</a></dt><dd><p>A pool.</p>'
        '<dl><dt id="net.Pool.get"><span class="descname">get</span>()<a href="s.html">'
        '<span class="viewcode-link">[source]</span></a></dt><dt><span class="descname">get</span>(n)</dt>'
        "<dd>Takes one.</dd></dl></dd></dl>"
    )
    assert sections(page)[1:] == [("net.Pool", "net.Pool"), ("net.Pool.get", "net.Pool.get")]
    assert page.markdown.decode() == (
        "# T\n\n## `net.Pool`\n\n```\nclass net.Pool(*, **kw)\n```\n\nA pool.\n\n"
        "### `net.Pool.get`\n\n```\nget()\n```\n\n```\nget(n)\n```\n\nTakes one.\n"
    )


@pytest.mark.parametrize(
    ("content", "head", "section", "signature"),
    [
        (
            '<h1>Struct net::Pool</h1><details><summary><section id="method.get"><a class="src" href="s">source</a>'
            '<h4 class="code-header">pub fn <a href="#method.get">get</a>&lt;T&gt;(&amp;self)</h4></section></summary>'
            "Takes one.</details>",
            "",
            ("net::Pool::get", "method.get"),
            "pub fn get<T>(&self)",
        ),
        (
            '<h1>Class Pool</h1><ul><li><section class="detail" id="get(int)"><h3>get</h3>'
            '<div class="member-signature">public&nbsp;T get(int[]&nbsp;n)</div>Takes one.</section></li></ul>',
            '<meta name="description" content="declaration: package: org.net, class: Pool">',
            ("org.net.Pool.get", "get(int)"),
            "public T get(int[] n)",
        ),
        (
            '<h1>Pool</h1><h3 id="net.Pool.get" class="doc doc-heading"><code>get(*, n=1)</code></h3>Takes one.',
            "",
            ("net.Pool.get", "net.Pool.get"),
            "get(*, n=1)",
        ),
    ],
)
def test_other_references_have_qualified_sections_too(compiled, content, head, section, signature):
    page = compiled(content, head)
    assert sections(page)[1:] == [section]
    assert page.markdown.decode().endswith(f"\n{signature}\n```\n\nTakes one.\n")


def test_a_heading_inside_a_link_to_itself_keeps_its_anchor_and_loses_the_link(compiled):
    page = compiled('<h1>T</h1><a href="#use"><h2><div id="use"></div>Usage</h2></a><p>Text.</p>')
    assert page.markdown == compiled('<h1>T</h1><h2 id="use">Usage</h2><p>Text.</p>').markdown
    assert [section.anchor for section in page.outline][-1] == "use"


def test_a_step_is_named_by_its_own_heading_and_not_by_its_tutorial(compiled):
    assert compiled("<h1>Guide</h1><h2>2. T</h2><p>Words.</p>").markdown == b"# 2. T\n\nGuide\n\nWords.\n"


def test_a_diagram_that_places_each_character_gives_words(markdown):
    cells = [(0, 20, "o"), (0, 4, "G"), (8, 4, "o"), (8, 20, "k"), (24, 4, "u"), (32, 4, "p"), (80, 4, "1")]
    texts = "".join(f'<text x="{x}" y="{y}">{character}</text>' for x, y, character in cells)
    assert markdown(f"<svg>{texts}</svg>") == "Go up; 1; ok"


def test_the_label_of_a_folded_outline_goes_with_it(markdown):
    outline = '<details><summary>On this page</summary><div class="toc"><a href="#a">Usage</a></div></details>'
    assert markdown(f'{outline}<h2 id="a">Usage</h2>') == "## Usage"


def test_the_target_of_a_skip_link_is_content(markdown):
    link = '<div class="skip"><a href="#skip-content">Skip</a></div>'
    assert markdown(f'{link}<div id="skip-content">This has moved.</div>') == "This has moved."


def test_a_no_break_space_before_a_line_break_is_one_space(markdown):
    assert markdown("<p>One.&nbsp;\nTwo.</p>") == "One. Two."
