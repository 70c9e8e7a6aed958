"""Each case is a source and the agent Markdown that it gives. All are built together, once."""

import pytest

from tests.compiler.support import Built
from tests.support.clients import run_cli
from tests.support.docs import write_files

SAME = None
CASES = {
    "hiding-classes.md": ('<div class="box hidden">x</div>\n\n<div class="hidden md:block">a</div>', "a"),
    "hidden-paragraph.md": ("<p hidden>x\nx\n\na\n\n<p>b</p>", "a\n\nb"),
    "obsidian.md": (
        "%% x %%\n\n%%\nx\n\nx\n%%\n\n%%time is a magic, as is `%%bash`.",
        "%%time is a magic, as is `%%bash`.",
    ),
    "comments.md": (
        "a <!-- x\ny --> b <!--\n\nx\n\n-->\n\n[//]: # (x)\n\n| a |\n|---|\n<!-- | x | -->\n| b |\n\n"
        "{% comment %}x{% endcomment %}\n\n{/* x\n\ny */}\n\n{# x #}\n\nc <script>x</script>",
        "a b\n\n| a |\n| --- |\n| b |\n\nc",
    ),
    "comments-that-open-after-words.md": ("a <!-- x\n- x\n\n```\nx\n```\n-->\n\n- b <!-- x\n- x -->", "a\n\n- b"),
    "opener-before-a-sample.md": ("Start with <!--\n\n```\n<!-- a -->\n```\n\nOr <!-- then\n\n```\nb -->\n```", SAME),
    "longer-link-comments.md": ("a\n[x y]: #\n\n[//]: #\n  (x)\n\n[//]: # (x (x)\nx)\n\n[//]: (x x)", "a"),
    "used-definitions.md": ("[a][_] [Top]\n\n[_]: #t\n[top]: #", "[a](/used-definitions#t) [Top](/used-definitions)"),
    "comments-in-expressions.mdx": (
        '{/* x */ "a"}\n\nb {/* x */ /* x */}\n\n> {\n> /* x */\n> }\n> c',
        "a\n\nb\n\n> c",
    ),
    "brackets-in-jsx-text.mdx": (
        "export const A = () => (\n  <p>1) x\n\n  x</p>\n)\n\n{false && <p>x :)</p>}\n\n{true && <p>a :(</p>}",
        "a :(",
    ),
    "hidden-elements.md": (
        '<div STYLE="Display: None">x</div>\n\na <span hidden>x\n\nx</span>\n\n'
        "<pre>b<i hidden>x</i><my-note hidden>x</my-note></pre>\n\n"
        'c <llm-exclude>x\n\nx</llm-exclude>\n\n<p v-if="false">x</p>',
        "a\n\n```\nb\n```\n\nc",
    ),
    "sentence-that-starts-with-template.md": ("<template> holds markup.\n\nb", SAME),
    "emoji-opens-a-callout.md": (":::tip\n:bulb: Try it.\n:::", "> **Tip**\n>\n> :bulb: Try it."),
    "text-props.mdx": (
        '<Step title="a" description="b">c</Step>\n\n<Tab title="d" description="e" />\n\n'
        '<Image src="f.png" caption="g" />\n\n<Update label="h" tags={["i"]}>j</Update>',
        "1. **a**\n\n   b\n\n   c\n\n**d**\n\ne\n\n![](f.png) g\n\n**h**\n\ni\n\nj",
    ),
    "several-lists-in-props.mdx": ('<Install npm={["i a"]} yarn={["add a"]} />', "- npm: i a\n- yarn: add a"),
    "fern-components.mdx": (
        '<llms-ignore>x</llms-ignore>\n\n<llms-only>a</llms-only>\n\n<If roles={["staff"]}>x</If>\n\n'
        '<If not roles={["staff"]}>b</If>\n\n<Feature flag="beta">x</Feature>\n\n'
        '<Markdown src="/_parts/p.md" />\n\n<Code src="_parts/a.py" />',
        "a\n\nb\n\nShared.\n\n```py\nprint('`')\n```",
    ),
    "comments-in-javascript.mdx": (
        "import A from 'a'\n// import X from 'x'\n/* x\nx */\n\n"
        '<Card\n  title="a"\n  // icon={<X />}\n  /* x * <X /> */\n/>',
        "**a**",
    ),
    "styled-quote.md": ('> [!div class="nextstepaction"]\n> Go.', "> Go."),
    "jsx-comments.mdx": ("a{/* x */} b {/* x\n\ny */}\n\n$$5 {/* x */} $$6", "a b\n\n$$5 $$6"),
    "link-comments.md": ('[TODO]: # (x)\n[why]: <> "x"\n\n[A note to editors]: #\n\na\n[//]: # (x (y))', "a"),
    "markers-in-sentences.md": (
        "Open with <!-- or {# or {/* here.\n\nUse <script setup> and <style scoped> or <pre> too.\n\n"
        "Close with `-->`, `#}`, `*/}`, `</script>`, `</style>` or `</pre>`.\n\n"
        "A bare <!-- and then `-->` in code.\n\nPut {% csrf_token %} in, or run cat <<< hello.txt.\n\n"
        "{% csrf_token %}",
        SAME,
    ),
    "raw.md": (
        "{% raw %}\nWrite {% if a %} {{ price }}\n{% endraw %}\n\nOr {% raw %}{{ price }}{% endraw %} here.",
        "Write {% if a %} {{ price }}\n\nOr {% raw %}{{ price }}{% endraw %} here.",
    ),
    "template-samples.md": (
        "Write {% if a %} and {% endif %}, or `{% if b %}`.\n\n```\n{% if a %}\nb\n{% endif %}\n```\n\n"
        "{% for a in b %}\nc\n{% endfor %}\n\n{% if a %} opens a block, and {% comment %} a comment.",
        SAME,
    ),
    "template-samples-without-a-fence.md": (
        "a\n\n    {% if false %}\n    b\n    {% endif %}\n\n<pre>\n{% if a %}c{% endif %}\n</pre>\n\n"
        "{% highlight liquid %}\n{% if a %}d{% endif %}\n{% endhighlight %}\n\n<!--\n{% if a %}x{% endif %}\n-->",
        "a\n\n```\n{% if false %}\nb\n{% endif %}\n```\n\n```\n{% if a %}c{% endif %}\n```\n\n"
        "```liquid\n{% if a %}d{% endif %}\n```",
    ),
    "template-comments.md": (
        "{% comment %}\nx\n{% /comment %}\n\n{#x\n\nx#}\n\n{% comment %}\nx\n{% endcomment %} a\n\n"
        "{% comment %}\n{% comment %}x{% endcomment %}\nx {% if a %}\n{% endcomment %}",
        "a",
    ),
    "false-condition.md": ("{% if False %}\n{% if a %}\nx\n{% endif %}\nx\n{% endif %}\n\na", "a"),
    "framed-text.md": ('{% include note.html content="Now." %}', "Now."),
    "code.md": ("```html\n<!-- kept -->\n\n\n:::tip  \n\t<Note>\\. &amp; [a](b.md)\n```\n\n`<!-- a -->`", SAME),
    "indented-code.md": ("    <div>\n    <!--\n\na\n\n    </div>", "```\n<div>\n<!--\n```\n\na\n\n```\n</div>\n```"),
    "indented-code-in-details.md": ("<details>\n\n    a\n\n</details>", "```\na\n```"),
    "placeholders-in-pre.md": (
        "<pre><b>run</b> <region> List<T> <item>a</item></pre>\n\n| a |\n|---|\n| <pre>b <state></pre> |",
        "```\nrun <region> List<T> <item>a</item>\n```\n\n| a |\n| --- |\n| `b <state>` |",
    ),
    "hard-breaks.md": (
        "[a\\\nb  \nc\\\\\nd](https://example.com)\n\ne\\\nf\n---",
        "[a b c\\\\ d](https://example.com)\n\n## e f",
    ),
    "xml-in-pre.md": (
        '<pre><a id="x"/><font path="a.ttf" /><br/><font color="red">b</font></pre>',
        '```\n<font path="a.ttf" />\nb\n```',
    ),
    "table-cell.md": ("| a |\n|---|\n| b<br/>c<ul><li>d</li></ul> |", "| a |\n| --- |\n| b<br>c<br>- d |"),
    "bar-in-cell.md": ("a | b\n-|-\n`c|d` | e", "| a | b |\n| --- | --- |\n| `c\\|d` | e |"),
    "open-fence.mdx": ("```\n<b>a</b>", "```\n<b>a</b>\n```"),
    "python-fence.md": ("```{python}\n1\n```\n\n% of all", SAME),
    "formula-beside-escape.md": (
        "Match a\\.b. Then \\(a^2\\) holds. So does \\(b\\).",
        "Match a.b. Then \\(a^2\\) holds. So does \\(b\\).",
    ),
    "unclosed-directive.md": ("::: httpx\n\n## A\n\n:::note\nb", "::: httpx\n\n## A\n\n> **Note**\n\nb"),
    "learn.md": (
        ':::row:::\n:::column span="2":::\na\n:::column-end:::\n:::row-end:::\n\n'
        ':::image type="content" source="b.png" alt-text="B":::\n\n'
        "[!INCLUDE [x](_parts/p.md)]\n\n[!code-py[](_parts/a.py)]",
        "a\n\n![B](b.png)\n\nShared.\n\n```py\nprint('`')\n```",
    ),
    "setext.md": ("```\na\n```\nOne\ntwo\n---\n\n### B\n---", "```\na\n```\n\n## One two\n\n### B\n\n---"),
    "references.md": (
        ":::tip\n[a][one], [b][] and [c][draft]\n:::\n\n[one]: code.md\n[b]: https://b.example\n[draft]: draft.md",
        "> **Tip**\n>\n> [a](/code), [b](https://b.example) and c",
    ),
    "wiki.md": ("[[code]], not [[1, 2]]\n\n[[toc]]", "[code](/code), not [[1, 2]]"),
    "inline-image.md": (
        "![Map](data:image/png;base64,AAAA) <img src='data:,a'>",
        "[omitted: image Map] [omitted: image]",
    ),
    "for-agents.md": ("<llm-only>\n\na\n\n</llm-only>\n\n<llm-exclude>\n\nx\n\n</llm-exclude>", "a"),
    "numbered-html.md": (
        '<ol start="9"><li>a<li>b</ol>\n\nx<sup>n+1</sup> e<sup>x</sup>',
        "9. a\n10. b\n\nx^(n+1) e^x",
    ),
    "spanning-cell.md": (
        '<table><tr><th>K<th>A<th>B<tr><td><pre>k: 1</pre><td colspan="2">Yes</table>',
        "| K | A | B |\n| --- | --- | --- |\n| `k: 1` | Yes | Yes |",
    ),
    "blocks-in-cell.md": (
        "<table><tr><th>K<th>V<tr><td>a<td><pre>b:\n  c: 1</pre></table>",
        "- **K**: a\n\n  **V**:\n\n  ```\n  b:\n    c: 1\n  ```",
    ),
    "icons.mdx": (
        '| A | B | C |\n|-|-|-|\n| <Icon icon="check" /> | <i class="x" title="No"></i> | <Icon icon="js" /> JS |',
        "| A | B | C |\n| --- | --- | --- |\n| check | No | JS |",
    ),
    "text-in-props.mdx": (
        '<Demo command="make all" />\n\n<Demo method="PUT" path="/a" scope="write" className="x">\nb\n</Demo>\n\n'
        '<Fragment set:html={"<pre>a\\n  b</pre>"} />\n\n{rows.map(row => <p>{row}</p>)}',
        "```\nmake all\n```\n\nscope: write\n\n`PUT /a`\n\nb\n\n```\na\n  b\n```\n\n[omitted: computed text]",
    ),
    "own-component.mdx": (
        "import A from 'a'; import B from 'b';\n\n  import C from 'c';\n\nexport const beta = false\n\n"
        "export const Hi = ({ who = 'you', children }) => <p>Hi {who}. {children}</p>\n\n"
        "<Hi>Bye.</Hi>\n\n{beta ? <p>x</p> : <p>a</p>}\n\n{!beta && <p>b</p>}",
        "Hi you. Bye.\n\na\n\nb",
    ),
    "region.mdx": ("<include>_parts/regions.ts#two</include>", "```ts\nb()\nc()\n```"),
    "never-shown.mdx": (
        "{false && <p>x</p>}\n\n{% if false %}x{% else %}\na\n{% endif %}\n\n<template>x</template>\n\n"
        "<div style={{display: 'none'}}>x</div>\n\n<Demo hidden>x</Demo>\n\n<div hidden={false}>b</div>",
        "a\n\nb",
    ),
    "code-shortcodes.md": (
        "{{< highlight go >}}\n  <b>a</b>\n\n\nb\n{{< /highlight >}}\n\n"
        "- c\n\n  {% highlight rb %}\n  d\n    &amp;\n  {% endhighlight %}\n\n"
        '{{< tabpane lang="sh" >}}\n{{< tab E >}}\nf \\\n  \\.\n{{< /tab >}}\n{{< /tabpane >}}',
        "```go\n  <b>a</b>\n\n\nb\n```\n\n- c\n\n  ```rb\n  d\n    &amp;\n  ```\n\n**E**\n\n```sh\nf \\\n  \\.\n```",
    ),
    "shortcode-examples.md": ('```\n{{< highlight go >}}\na\n{{< /highlight >}}\n--8<-- "none.md"\n```', SAME),
    "upper-case.md": ("<TABLE><TR><TD>a</TD><TD>b</TD></TR></TABLE>", "| a | b |\n| --- | --- |"),
    "snippet.md": ('```py\n--8<-- "_parts/a.py"\n```', "```py\nprint('`')\n```"),
    "imported-values.mdx": (
        "import { product as name, Box } from '/_parts/values.mdx'\nimport a from '!!raw-loader!./_parts/a.py'\n"
        '## Get {name}\n\n<Box>b</Box>\n\n<CodeBlock language="py">{a}</CodeBlock>',
        "## Get Acme\n\nb\n\n```py\nprint('`')\n```",
    ),
    "diff.mdx": (
        '<Diff lang="js" old={`a`} new={`b`} />',
        "**Before**\n\n```js\na\n```\n\n**After**\n\n```js\nb\n```",
    ),
    "props.mdx": (
        "<Card\n  // x\n  title={<>A <b>b</b></>}\n>\nc\n</Card>\n\n<Mermaid chart={`d\n  e`} />",
        "**A b**\n\nc\n\n```mermaid\nd\n  e\n```",
    ),
    "comment-holds-fence.md": ("<!--\n```\nx\n-->\n\nshown", "shown"),
    "stray-backtick.md": ("- a `\n- b <!-- x --> `c`", "- a `\n- b `c`"),
    "prose-that-looks-like-tags.md": ("A List<String> in <region>, FROM <table>, {id} and <a@b.example>.", SAME),
    "escapes.md": (
        "1\\. Ready\\-made \\(v2\\.0\\) max\\_size\\.\n\\- \\*not\\* [a]\\(b\\) \\<b>",
        "1\\. Ready-made (v2.0) max_size.\n\\- \\*not\\* [a]\\(b) \\<b>",
    ),
    "escapes-beside-code.md": (
        "A \\(b\\) c\\. Do\\. Go\\.\n\n```\n. . . . . . . .\n```",
        "A (b) c. Do. Go.\n\n```\n. . . . . . . .\n```",
    ),
    "escaped-caret.md": (
        "Use a caret \\(^\\), up to 2^8 \\(256\\)\\.\n\nSo \\(a^2\\) holds\\.",
        "Use a caret (^), up to 2^8 (256).\n\nSo \\(a^2\\) holds.",
    ),
    "escape-in-code.md": ("```\n^www\\.\n```\n\nSo \\(a\\) holds.", SAME),
    "formulas.md": ("\\(a\\) and\n\n$$\n<b> \\_ x\n$$", SAME),
    "entities.md": ("a&nbsp;&amp;&nbsp;b &lt; c &lt;b&gt; &amp;lt;", "a & b < c \\<b> \\&lt;"),
    "directive.md": (
        "::::tip[Fast *way*]\nDo it.\n\n:::warning Old\n```sh\na\n\n  b\n```\n:::\n::::\nAfter.",
        "> **Fast *way***\n>\n> Do it.\n>\n"
        "> > **Warning: Old**\n> >\n> > ```sh\n> > a\n> >\n> >   b\n> > ```\n\nAfter.",
    ),
    "directive-in-list.md": ("1. a\n\n   :::note\n   b\n   :::\n2. c", "1. a\n\n   > **Note**\n   >\n   > b\n\n2. c"),
    "indented-admonition.md": (
        '!!! tip "Hint"\n    a\n\n    === "Go"\n\n        ```go\n        f()\n        ```\n\n        <b>b</b>\n\nc',
        "> **Hint**\n>\n> a\n>\n> **Go**\n>\n> ```go\n> f()\n> ```\n>\n> **b**\n\nc",
    ),
    "fence-after-tag.md": ("<details>\n```\na\n\nb\n```\n</details>\n\n<!-- x -->", "```\na\n\nb\n```"),
    "slashes.md": ("//// tab | One\n/// info\na\n///\n////", "**One**\n\n> **Info**\n>\n> a"),
    "alert.md": ("> [!NOTE]\n> a", "> **Note**\n> a"),
    "shortcodes.md": (
        '{{< tabpane >}} {{% tab Go %}}\na\n{{% /tab %}} {{% tab header="C#" %}}b{{% /tab %}} {{< /tabpane >}}\n\n'
        '{% hint style="danger" %}\n[c]({{< ref "code.md" >}})\n{% endhint %}',
        "**Go**\n\na\n\n**C#**\n\nb\n\n> **Danger**\n>\n> [c](/code)",
    ),
    "html.md": (
        '<details><summary>More</summary>\n<ol><li>a<br>b<li><a href="code.md">c</a> <kbd>Esc</kbd></ol></details>\n\n'
        '<style>p {}</style>2<sup>10</sup><img src="a.png" alt="A">\n<div hidden>x</div>\n<pre>a &lt; b</pre>',
        "**More**\n\n1. a\n   b\n2. [c](/code) `Esc`\n\n2^10 ![A](a.png)\n\n```\na < b\n```",
    ),
    "html-table.md": (
        '<table><tr><th>K</th><th>V</th></tr><tr><td rowspan="2">a</td><td><code>b|c</code></td></tr>'
        "<tr><td>d<br>e</td></tr></table>",
        "| K | V |\n| --- | --- |\n| a | `b\\|c` |\n| a | d<br>e |",
    ),
    "not-myst.md": ("```\n(a)=\n```\n\n% of all", SAME),
    "module-code.mdx": (
        "import {\n  A,\n} from 'a';\nexport const v = '2.1';\n\nexport const B = () => {\n\n  return <p>x</p>;\n};\n\n"
        "Use{' '}{v}, then\nimport it.",
        "Use 2.1, then\nimport it.",
    ),
    "steps.mdx": (
        '<Steps>\n  <Step title="Get">\n    Run:\n\n    ```sh\n    a \\\n      b\n    ```\n  </Step>\n'
        '  <Step title="Go">Now.</Step>\n</Steps>',
        "1. **Get**\n\n   Run:\n\n   ```sh\n   a \\\n     b\n   ```\n\n2. **Go**\n\n   Now.",
    ),
    "tabs-indented-at-random.mdx": (
        "1.  a\n\n         <Tabs values={[{label: 'Go >1', value: 'go'}]}>\n\n    <TabItem value=\"go\">\n\n    b\n\n"
        "      </TabItem>\n    </Tabs>",
        "1. a\n\n   **Go >1**\n\n   b",
    ),
    "components-in-markdown.md": ('<Tabs>\n  <Tab title="A">\n\n    b\n\n  </Tab>\n</Tabs>', "**A**\n\nb"),
    "cards.mdx": ('<CardGroup><Card title="A" href="/code">b</Card></CardGroup>', "**[A](/code)**\n\nb"),
    "fields.mdx": (
        '<ParamField query="n" type="int" default={3} required>How many.</ParamField>\n\n'
        '<TypeTable type={{ size: { type: "1 | 2", description: "Big." } }} />',
        "- **`n`** · query · `int` · required · default: `3`\n\n  How many.\n\n"
        "| Prop | Type | Default | Description |\n| --- | --- | --- | --- |\n| `size?` | `1 \\| 2` |  | Big. |",
    ),
    "inline.mdx": (
        'a<Badge>new</Badge>b<Icon icon="x" />c <Tooltip tip="tip">d</Tooltip> <YouTube id="v" />',
        "a new b c d (tip) [Video](https://www.youtube.com/watch?v=v)",
    ),
    "code-component.mdx": ('<Code lang="js" code={`a\n\n  b`} />', "```js\na\n\n  b\n```"),
    "visibility.mdx": ('<Visibility for="web">x</Visibility>\n\n<Visibility for="agents">a</Visibility>', "a"),
    "unknown.mdx": (
        '<Pricing title="Pro">a</Pricing>\n\nb<Demo path="x" />c',
        "**Pro**\n\na\n\nb [omitted: Demo path: x] c",
    ),
    "items-as-props.mdx": (
        "<Demo items={[{title: 'A', href: '/code', description: 'b'}]} />\n\n<Tabs items={['C']}><Tab>d</Tab></Tabs>",
        "- [A](/code): b\n\n**C**\n\nd",
    ),
    "partial.mdx": ("import P from './_parts/p.mdx';\n\n- <P who=\"you\" />", "- Hello you.\n\n  [c](/code)"),
    "include.md": (
        '<include plan="Pro">/_parts/plan.md</include>\n\n<include>_parts/a.py</include>\n\n`<include>x</include>`',
        "Pro costs 5.\n\n```py\nprint('`')\n```\n\n`<include>x</include>`",
    ),
    "variables.md": ("{{ price }}\n\n```\n{{price}} {{other}}\n```", "5\n\n```\n5 {{other}}\n```"),
    "myst.md": (
        "(start)=\n## Begin\n\n% x\n````{note}\nSee {ref}`start` and {meth}`~a.b`.\n"
        "```{code-block} py\n:linenos:\nc\n```\n````",
        "## Begin\n\n> **Note**\n>\n> See [Begin](/myst#start) and `b`.\n>\n> ```py\n> c\n> ```",
    ),
}
OTHER_FILES = {
    "frontdesk.toml": "[variables]\nprice = 5",
    "_parts/p.mdx": "Hello {props.who}.\n\n[c](../code.md)",
    "_parts/plan.md": "---\ntitle: x\n---\n{{plan}} costs {{price}}.<!-- x -->",
    "_parts/values.mdx": "export const product = 'Acme'\n\nexport const Box = ({children}) => <p>{children}</p>",
    "_parts/p.md": "Shared.",
    "_parts/regions.ts": "// #region two-old\na()\n// #endregion\n// #region two\nb()\n// #region c\nc()\n"
    "// #endregion\n// #endregion\nd()",
    "draft.md": "---\ndraft: true\n---\n",
    "_parts/a.py": "print('`')\n",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("markdown")
    files = {name: f"# T\n\n{source}\n" for name, (source, _) in CASES.items()} | OTHER_FILES
    return Built(run_cli("build", write_files(scratch / "docs", files), "--out", scratch / "out"), scratch / "out")


@pytest.mark.parametrize("name", CASES)
def test_source_becomes_plain_markdown(site, name):
    source, expected = CASES[name]
    assert site.text(f"/{name}") == f"# T\n\n{expected or source}\n"


def test_unknown_components_are_counted_in_one_warning(site):
    assert site.warnings == ["warning: Unknown components keep their text only: Demo, Pricing."]
    assert "can show them: {expression}, Demo. If a site is made" in site.losses[-1]
