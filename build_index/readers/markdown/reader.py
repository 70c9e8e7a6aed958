"""Building a file's tree from the scanner's spans and the Markdown between them."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

import pyromark

from build_index.data import Computed, Data, dig, table_at, text_at
from build_index.document.nodes import MAX_DEPTH, Code, CodeBlock, Element, Fragment, Link, Markup, Node, Omission
from build_index.document.tree import find_all, has_blocks, unwrap
from build_index.files import is_markdown
from build_index.readers.html.fragment import read_html
from build_index.readers.markdown import commonmark, excerpts, hugo, myst
from build_index.readers.markdown.context import PageContext
from build_index.readers.markdown.cursor import Cursor
from build_index.readers.markdown.escapes import escapes_everything
from build_index.readers.markdown.includes import describe_omitted, source_of
from build_index.readers.markdown.lines import remove_margin
from build_index.readers.markdown.mdx import IMPORTS_COMPONENT
from build_index.readers.markdown.modules import JsxComponent, Partial, evaluate, is_truthy, jsx_branches, module_names
from build_index.readers.markdown.scanner import scan
from build_index.readers.markdown.shortcodes import ESCAPED_SHORTCODE
from build_index.readers.markdown.skeleton import Skeleton, body_skeleton, dedented_body, page_skeleton
from build_index.readers.markdown.slots import Slot
from build_index.readers.markdown.source_text import SourceText
from build_index.readers.markdown.spans import Expression, Family, InlineSource, Leaf, Span, TagSpan, Value
from build_index.readers.markdown.templates import preprocess
from build_index.readers.markdown.text_includes import MISSING_PART
from build_index.readers.markdown.vue import VueConditions
from build_index.site.includes import IncludedFile, Refusal
from build_index.syntax import Syntax

_RAW_HTML_PROPS = ("set:html", "dangerouslySetInnerHTML.__html")
# Braces around anything else, such as `{id}` or `{a, b}`, are most often a placeholder in a sentence.
_SURELY_CODE = re.compile(r"=>|\bprops\.|\w\(.*\)|&&|\|\||\?\?|/\*|\?.*:|<[A-Za-z>]", re.DOTALL)
_ONLY_COMMENTS = re.compile(r"(?:\s*+(?://.*+|/\*(?:[^*]|\*(?!/))*+\*/))++\s*")
_MAX_COMPONENT_USES = 20_000  # Components that use each other could otherwise double at each step.


def read_markdown(source: SourceText, context: PageContext, *, is_inline: bool = False) -> list[Node]:
    names = {"frontMatter": context.fields, "frontmatter": context.fields}
    return _read_file(source, context, names, {}, _Budget(), is_inline=is_inline)


class _Budget:
    """What a page has used of its limits. The files and components that it takes in share it."""

    def __init__(self) -> None:
        self.depth = 0
        self.component_uses = 0


def _read_file(
    source: SourceText, context: PageContext, names: Data, props: Data, budget: _Budget, *, is_inline: bool = False
) -> list[Node]:
    source = preprocess(source, context, props)
    reader = _Reader(Cursor(source, _syntax_of(source, context)), context, names | props | {"props": props}, budget)
    nodes = reader.read(is_inline=is_inline)
    if Syntax.SHORTCODES in context.settings.syntax and "/*" in source.text:
        _unescape_shortcodes(nodes)
    return nodes


def _syntax_of(source: SourceText, context: PageContext) -> frozenset[Syntax]:
    """Add what a file's own name or content shows it to be."""
    syntax = context.settings.syntax
    name = source.path.lower()
    if name.endswith(".mdx"):
        return syntax | {Syntax.MDX}
    if name.endswith(".mdoc"):
        return syntax | {Syntax.TAGS}
    if syntax:
        return syntax
    opening = source.text[:5000]
    if "import " in opening and IMPORTS_COMPONENT.search(opening.partition("```")[0]):
        return frozenset({Syntax.MDX})
    if myst.resembles_myst(source.text):
        return frozenset({Syntax.MYST})
    return syntax


def _unescape_shortcodes(nodes: list[Node]) -> None:
    """`{{</* name */>}}` shows a shortcode without running it."""
    code_nodes: list[Code | CodeBlock] = [*find_all(nodes, Code), *find_all(nodes, CodeBlock)]
    for node in code_nodes:
        node.code = ESCAPED_SHORTCODE.sub(r"\1\2\3", node.code)


class _Reader:
    def __init__(self, cursor: Cursor, context: PageContext, names: Data, budget: _Budget) -> None:
        self._cursor = cursor
        self._context = context
        self._budget = budget
        self._spans = scan(cursor)
        self._may_share_definitions = bool(self._spans) and "]:" in cursor.text
        self._escapes_parentheses = escapes_everything(cursor.text)
        self._shows_values = True
        self._names = names
        if cursor.is_mdx:
            self._names = names | module_names(self._spans, cursor.source, context)

    def read(self, *, is_inline: bool = False) -> list[Node]:
        return self._parse(page_skeleton(self._cursor, self._spans), 0, is_inline=is_inline)

    def _parse(self, skeleton: Skeleton, position: int, *, is_inline: bool) -> list[Node]:
        text = self._cursor.text
        slots = []
        vue_conditions = VueConditions(self._context, self._cursor.syntax)
        for span, is_block in skeleton.spans:
            source = text[span.start : span.end]
            if "\n" in source:
                source = remove_margin(source, self._cursor.lead(span.start))
            nodes = None
            if isinstance(span, TagSpan) and self._shows_values:
                nodes = vue_conditions.replacement(span)
            if nodes is None:
                nodes = self._nodes(span, is_block)
            if has_blocks(nodes):
                # They may stand in a paragraph or a cell. The pass over elements gives them their place.
                nodes = [Element(nodes, "Fragment", is_block=True)]
            slots.append(Slot(nodes, source, is_block))
        find_definition = self._find_definition if self._may_share_definitions else None
        settings = commonmark.ParseOptions(skeleton.has_indented_code, self._escapes_parentheses, find_definition)
        parse = commonmark.parse_inline if is_inline else commonmark.parse_blocks
        try:
            return parse(skeleton.text, slots, settings)
        except commonmark.NestedTooDeeply as error:
            line = text.count("\n", 0, position) + error.line
            message = f"lists and quotes are nested more than {MAX_DEPTH} deep."
            raise self._cursor.source.error_on_line(line, message) from error

    def _find_definition(self, link: dict[str, Any]) -> tuple[str, str] | None:
        return self._definitions.get(" ".join(link["reference"].split()).casefold())

    @cached_property
    def _definitions(self) -> dict[str, tuple[str, str]]:
        """A link's definition holds for the whole file, though each element's body is parsed on its own."""
        texts = [page_skeleton(self._cursor, self._spans).text]
        pending = list(self._spans)
        while pending:
            tag = pending.pop()
            if isinstance(tag, TagSpan):
                texts.append(body_skeleton(self._cursor, tag).text)
                pending += tag.children
        definitions: dict[str, tuple[str, str]] = {}
        for text in texts:
            for label, found in pyromark.reference_definitions(text, options=commonmark.OPTIONS).items():
                definitions.setdefault(" ".join(label.split()).casefold(), (found["dest"], found["title"] or ""))
        return definitions

    def _nodes(self, span: Span, is_block: bool) -> list[Node]:
        if isinstance(span, Leaf):
            return span.nodes
        if self._budget.depth >= MAX_DEPTH:
            raise self._cursor.error(span.start, f"elements are nested more than {MAX_DEPTH} deep.")
        self._budget.depth += 1
        nodes: list[Node] = []
        if isinstance(span, TagSpan):
            nodes = self._tag(span, is_block)
        elif isinstance(span, Value):
            nodes = self._value(span)
        self._budget.depth -= 1
        return nodes

    # Elements

    def _tag(self, tag: TagSpan, is_block: bool) -> list[Node]:
        props = {name: self._prop(value) for name, value in tag.props.items()}
        body = dedented_body(self._cursor, tag) if tag.body_end > tag.body_start else ""
        if tag.name == "include":
            is_required = tag.family is Family.COMPONENT
            target = body.strip() if is_required else props.get("file") or props.get("path", "")
            return self._include(str(target), props, tag.start, is_required=is_required)
        if tag.name == "Snippet" and isinstance(props.get("file"), str):
            return self._include(f"/snippets/{props['file']}", {}, tag.start)
        if tag.name in {"Markdown", "Code"} and not body and isinstance(props.get("src"), str):
            return self._fern_include(tag, props)
        if tag.name.startswith("{"):
            return self._own_shortcode(tag, props, body, is_block)

        children = self._children(tag, props)
        component = self._names.get(tag.name) if tag.family is Family.COMPONENT else None
        if isinstance(component, Partial):
            return self._include(component.target, props | {"children": Fragment(children)}, tag.start)
        if isinstance(component, JsxComponent):
            return self._jsx_component(component, props | {"children": Fragment(children)}, tag.start)
        return [Element(children, tag.name, props, is_block, body)]

    def _children(self, tag: TagSpan, props: Data) -> list[Node]:
        for name in _RAW_HTML_PROPS:
            html = dig(props, name)
            if isinstance(html, str):
                return read_html(html)
        if tag.body_end <= tag.body_start:
            return []
        skeleton = body_skeleton(self._cursor, tag)
        shows_values = self._shows_values
        self._shows_values = shows_values and "v-pre" not in props
        children = self._parse(skeleton, tag.body_start, is_inline="\n" not in skeleton.text)
        self._shows_values = shows_values
        return children

    def _own_shortcode(self, tag: TagSpan, props: Data, body: str, is_block: bool) -> list[Node]:
        if hugo.hides_body(tag, self._context):
            return []
        if hugo.shows_file(tag, self._context):
            file = props.get("file") or props.get("path") or props.get("0", "")
            return self._include(file, {"lang": props.get("lang") or Path(file).suffix[1:]}, tag.start)
        renders_markdown = self._cursor.text.startswith("{{%", tag.start)
        if hugo.holds_code(tag, body, self._context, renders_markdown=renders_markdown):
            props = {"lang": props.get("lang") or props.get("language", ""), "title": props.get("title", "")}
            return [Element([], "CodeBlock", props | {"code": body}, is_block)]
        return [Element(self._children(tag, props), tag.name, props, is_block, body)]

    def _prop(self, value: Any) -> Any:
        if isinstance(value, InlineSource):
            return Fragment(self._read_text(value.markdown, self._names, is_inline=True) if value.markdown else [])
        if not isinstance(value, Expression):
            return value
        if value.code.lstrip(" \n(").startswith("<"):
            return Fragment(self._jsx(value.code) or [])
        return evaluate(value.code, self._cursor.source.name, self._names)

    def _read_text(self, text: str, names: Data, *, is_inline: bool = False) -> list[Node]:
        """Read a piece of the file that the scanner did not enter, such as a title or the markup in an expression."""
        cursor = Cursor(self._cursor.source.with_text(text), self._cursor.syntax)
        return _Reader(cursor, self._context, names, self._budget).read(is_inline=is_inline)

    # Expressions

    def _value(self, span: Value) -> list[Node]:
        written = [Markup(self._cursor.text[span.start : span.end])]
        if not self._shows_values:
            return list(written)
        code = span.code.removeprefix("$")
        if _ONLY_COMMENTS.fullmatch(code):
            return []
        markup = self._jsx(code) if "<" in code else None
        if markup is not None:
            return markup
        value = evaluate(code, self._cursor.source.name, self._names)
        if isinstance(value, Fragment):
            return unwrap(value.children)
        if isinstance(value, str) and not code.strip()[:1].isdigit():
            return [Markup(value)]
        if value is None and code.strip():
            return []
        if not _SURELY_CODE.search(code):
            return list(written)
        return [Element([], "{expression}")]

    def _jsx(self, code: str) -> list[Node] | None:
        """Return the markup that an expression gives, or None if that takes more than conditions on known values."""
        branches = jsx_branches(code)
        if not branches:
            return None
        for condition, markup in branches:
            value = evaluate(condition or "true", self._cursor.source.name, self._names)
            if isinstance(value, Computed):
                return None
            if is_truthy(value):
                return unwrap(self._read_text(markup, self._names))
        return []

    def _jsx_component(self, component: JsxComponent, props: Data, position: int) -> list[Node]:
        self._budget.component_uses += 1
        if self._budget.component_uses > _MAX_COMPONENT_USES:
            raise self._cursor.error(position, f"a page may use its own components {_MAX_COMPONENT_USES:,} times.")
        names = self._names | component.defaults | props | {"props": props}
        return unwrap(self._read_text(component.markup, names))

    # Includes

    def _include(self, target: str, props: Data, position: int, *, is_required: bool = False) -> list[Node]:
        target, _, region = target.partition("#")
        options = {name: value for name, value in props.items() if isinstance(value, str)}
        if region:
            options |= {"region": region, "dedent": ""}
        is_part = excerpts.asks_for_part(options)
        includes = self._context.includes
        with includes.open(target, self._cursor.source, position, is_required=is_required, is_part=is_part) as file:
            if isinstance(file, Refusal):
                return [Omission(describe_omitted(target, file))]
            text = excerpts.select(file.body, options)
            if text is None:
                self._context.diagnostics.lose(MISSING_PART, target)
                return [Omission(describe_omitted(target, Refusal.MISSING))]
            if is_markdown(file.path) and not options.get("lang"):
                return self._included_markdown(file, text, props)
        language = options.get("lang") or Path(file.path).suffix[1:]
        return [CodeBlock(text.strip("\n"), f"{language} {options.get('meta', '')}".strip())]

    def _fern_include(self, tag: TagSpan, props: Data) -> list[Node]:
        if tag.name == "Code":
            props = props | {"lang": text_at(props, "language") or Path(props["src"]).suffix[1:]}
        return self._include(props["src"], props, tag.start)

    def _included_markdown(self, file: IncludedFile, text: str, props: Data) -> list[Node]:
        props = table_at(file.front_matter.fields, "params") | props
        names = dict.fromkeys(("frontMatter", "frontmatter"), self._context.fields)
        nodes = _read_file(source_of(file, text), self._context, names, props, self._budget)
        for link in find_all(nodes, Link):
            link.included_file = link.included_file or file.path
        return unwrap(nodes)
