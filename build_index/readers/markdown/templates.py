"""Doing to a page's text what its generator does before it parses Markdown: templates, variables and includes."""

import re
from pathlib import Path
from typing import Any

from build_index.data import Data, is_off, table_at, text_at
from build_index.diagnostics import Loss, Severity
from build_index.document.inline import fence_for, omission_mark
from build_index.files import is_markdown
from build_index.readers.markdown import conditions
from build_index.readers.markdown.context import PageContext
from build_index.readers.markdown.hugo import expand_values
from build_index.readers.markdown.lines import add_margin, lead_before
from build_index.readers.markdown.shortcodes import parse_arguments
from build_index.readers.markdown.source_text import SourceText
from build_index.readers.markdown.template_marks import BRANCHES, block_kind
from build_index.readers.markdown.template_parser import Part, Raw, Statement, TemplateBlock, parse_template
from build_index.readers.markdown.text_includes import Paste, expand_text_includes, paste
from build_index.site.includes import IncludedFile, Refusal
from build_index.syntax import Syntax

UNDECIDED = Loss(
    Severity.PARTS,
    "Template blocks were left out, since they depend on the site's code",
    "Set their values under [variables] in frontdesk.toml, or give Frontdesk the built site.",
)
NOT_RUN = Loss(Severity.PARTS, "Template loops and other code were left out")

_PLAIN_BRANCHES = BRANCHES | {"if", "unless", "ifversion"}
_TEMPLATE_MARK = re.compile(r"\{[{%#]")
_OUTPUT = re.compile(r"\{\{\{ *(\.[\w.-]+) *\}\}\}|\{\{-?([^{}<%\n]{1,300}?)-?\}\}")
_PLAIN_NAME = re.compile(r" *(?:\$\w|\.?[A-Za-z_])[\w.-]* *")
# Inside Liquid's `liquid` statement, each line is a statement of its own.
_ASSIGNED_NAME = re.compile(r"(?:\{%[-+]?\s*+(?:liquid\s++)?|^[ \t]*+)(?:assign|capture|set) +([\w.-]+)", re.MULTILINE)
_LIVE_CODE_BLOCK = re.compile(r"^(`{3,})mdx-code-block\n((?:(?!\1).*\n)*+)\1$", re.MULTILINE)
_HEADING_OR_FENCE = re.compile(r"^(`{3,}|~{3,})(?s:.*?)^\1|^#{1,6}(?= )", re.MULTILINE)


def preprocess(source: SourceText, context: PageContext, values: Data) -> SourceText:
    """`values` are those that the including file passes."""
    text = source.text
    if _TEMPLATE_MARK.search(text):
        text = _Template(source, context, values).render()
        text = expand_values(source.with_text(text), context)
    if Syntax.MDX in context.settings.syntax or source.path.endswith(".mdx"):
        # Docusaurus runs what these fences hold, and an element may open in one and close in another.
        text = _LIVE_CODE_BLOCK.sub(r"\2", text)
    return source.with_text(_paste_includes(source.with_text(text), context))


def _paste_includes(source: SourceText, context: PageContext) -> str:
    def expand(file: IncludedFile, included: SourceText) -> str:
        text = _paste_includes(included, context)
        if is_markdown(file.path):
            return fill_variables(text, dict(context.settings.variables))
        return text

    return expand_text_includes(source, context, expand)


def fill_variables(text: str, names: Data, *, has_expressions: bool = False) -> str:
    """Fill in each `{{ name }}` whose value is known, and leave the others as they are."""

    def fill(found: re.Match[str]) -> str:
        code = found[1] or found[2]
        if has_expressions:
            value = conditions.value_of(code, names)
            return value if isinstance(value, str) else found[0]
        if _PLAIN_NAME.fullmatch(code):
            return text_at(names, code.strip(" $.")) or found[0]
        return found[0]

    if not names or "{{" not in text:
        return text
    return _OUTPUT.sub(fill, text)


class _Template:
    def __init__(self, source: SourceText, context: PageContext, values: Data) -> None:
        self._source = source
        self._context = context
        syntax = context.settings.syntax
        is_switched_off = is_off(context.fields, "render_macros") or is_off(context.fields, "render_with_liquid")
        self._is_jinja = Syntax.JINJA in syntax and not is_switched_off
        self._is_liquid = Syntax.LIQUID in syntax and not is_switched_off
        self._is_native = self._is_jinja or self._is_liquid or source.path.endswith(".mdoc")
        self._is_switched_off = is_switched_off
        self._names = self._page_names() | values

    def _page_names(self) -> Data:
        fields = self._context.fields
        names = dict(self._context.settings.variables)
        if self._is_liquid:
            # Links are resolved within the docs, so the site's own address must not be put before them.
            return names | {"site": table_at(names, "site") | {"baseurl": "", "url": ""}, "page": fields}
        if self._is_jinja:
            return {"config": {"extra": names}} | names | fields | {"page": fields | {"meta": fields}}
        return names | table_at(fields, "myst.substitutions") | table_at(fields, "substitutions")

    def render(self) -> str:
        text = self._source.text
        if self._is_switched_off:
            return text
        if "{%" not in text and not self._is_jinja:
            return self._render([text])
        is_everywhere = self._is_native or Syntax.INCLUDE_MARKDOWN in self._context.settings.syntax
        language = next(iter(self._context.settings.syntax & {Syntax.JINJA, Syntax.LIQUID}), None)
        parts = parse_template(
            self._source, language, self._is_set, is_native=self._is_native, includes_anywhere=is_everywhere
        )
        return self._render(parts)

    def _is_set(self, argument: str) -> bool:
        """Whether the page's names decide a condition. A constant such as `false` says nothing about the site."""
        condition = argument.strip("-+/ \n")
        return conditions.is_true(condition, self._names) is not None and conditions.is_true(condition, {}) is None

    def _render(self, parts: list[Part]) -> str:
        pieces = []
        for part in parts:
            if isinstance(part, Raw):
                pieces.append(str(part))
            elif isinstance(part, str):
                pieces.append(fill_variables(part, self._names, has_expressions=self._is_native))
            elif isinstance(part, Statement):
                pieces.append(self._statement(part))
            else:
                pieces.append(self._block(part))
        return "".join(pieces)

    def _block(self, block: TemplateBlock) -> str:
        first = block.branches[0]
        if block_kind(first.name) in {"if", "unless"}:
            return self._conditional(block)
        if self._is_native and first.name in {"capture", "set"}:
            self._names[first.argument.strip()] = self._render(first.body)
            return ""
        if self._is_native and first.name == "macro":
            return ""
        if self._is_native or first.name in {"case", "switch"}:
            return self._undecided(block, first)
        return self._as_written(block)

    def _as_written(self, block: TemplateBlock) -> str:
        """With no generator to run it, a loop or a definition is text. The conditions inside it still count."""
        text = self._source.text
        pieces = [text[branch.start : branch.end] + self._render(branch.body) for branch in block.branches]
        return "".join(pieces) + text[block.body_end : block.end]

    def _conditional(self, block: TemplateBlock) -> str:
        for branch in block.branches:
            condition = branch.argument.strip() or "true"
            if self._is_liquid:
                condition = conditions.grouped_from_right(condition)
            verdict = conditions.is_true(condition, self._names)
            # Only the site knows what its own statements, such as `ifequal`, make of their arguments.
            if verdict is None or branch.name not in _PLAIN_BRANCHES:
                return self._undecided(block, branch)
            if verdict != (branch.name == "unless"):
                return self._render(branch.body)
        return ""

    def _undecided(self, block: TemplateBlock, branch: Statement) -> str:
        written = self._source.text[block.branches[0].start : block.end]
        # GitBook has no templates, but its `if` shows a block to some visitors only.
        is_gitbook_condition = block.branches[0].name == "if" and Syntax.TAGS in self._context.settings.syntax
        if not self._is_native and not is_gitbook_condition:
            # To serve the block could publish what the site hides, and to leave it out could lose what it shows.
            raise self._source.error(branch.start, _may_hide_text(branch))
        self._forget_assigned(written)
        loss = UNDECIDED if branch.name in _PLAIN_BRANCHES else NOT_RUN
        self._context.diagnostics.lose(loss, " ".join([branch.name, *branch.argument.split()]))
        mark = omission_mark("generated text" if branch.name == "for" else "conditional text")
        if written.endswith("\n"):
            indent = written[: len(written) - len(written.lstrip(" \t"))]
            return f"{indent}{mark}\n"
        return mark

    def _forget_assigned(self, code: str) -> None:
        """Code that is not run here may have changed any name that it assigns."""
        self._names |= dict.fromkeys(_ASSIGNED_NAME.findall(code), conditions.UNKNOWN)

    def _statement(self, statement: Statement) -> str:
        written = self._source.text[statement.start : statement.end]
        if statement.name.startswith("include"):
            return self._include(statement, written)
        if not self._is_native:
            return written
        argument = statement.argument.strip("-+ \n")
        if statement.name in {"link", "post_url"}:
            return "/" + argument.lstrip("/")
        name, is_assignment, code = argument.partition("=")
        if statement.name == "liquid":
            self._forget_assigned(written)
            self._context.diagnostics.lose(NOT_RUN, "liquid")
            return omission_mark("generated text")
        if is_assignment:
            self._names[name.strip()] = conditions.value_of(code, self._names)
        return ""

    def _include(self, statement: Statement, written: str) -> str:
        arguments = parse_arguments(fill_variables(statement.argument, self._names))
        target = arguments.get("file") or arguments.get("0", "")
        is_native = self._is_native or Syntax.INCLUDE_MARKDOWN in self._context.settings.syntax
        lead = lead_before(self._source.text, statement.start)
        is_missing = self._context.includes.find(target, self._source) is Refusal.MISSING
        if is_missing and "content" in arguments:
            # A theme's template, which only frames the text that it is given.
            return arguments["content"]
        if is_missing and not is_native and not is_markdown(target):
            return written

        values: dict[str, Any] = {"include": arguments} if self._is_liquid else dict(arguments)

        def expand(file: IncludedFile, included: SourceText) -> str:
            if not is_native and not is_markdown(file.path):
                fence = fence_for(included.text)
                return f"{fence}{Path(file.path).suffix[1:]}\n{included.text.rstrip()}\n{fence}"
            return preprocess(included, self._context, self._names | values).text

        markers = {name: arguments.get(name, "").replace("\\n", "\n") for name in ("start", "end")}
        text = paste(Paste(target, markers), self._source, statement.start, self._context, expand)
        return add_margin(_shift_headings(text, arguments.get("heading-offset", "")), lead)


def _may_hide_text(branch: Statement) -> str:
    remedy = "Give Frontdesk the built site"
    if branch.name in _PLAIN_BRANCHES:
        remedy += ", or set what it tests under [variables] in frontdesk.toml"
    return (
        f"this '{branch.name}' may hide text from the site's readers, and only the site's code could tell. {remedy}. "
        "If the block is an example, put it in a code fence."
    )


def _shift_headings(text: str, offset: str) -> str:
    if not re.fullmatch(r"-?\d", offset):
        return text

    def shift(found: re.Match[str]) -> str:
        if found[1]:
            return found[0]
        return "#" * min(6, max(1, len(found[0]) + int(offset)))

    return _HEADING_OR_FENCE.sub(shift, text)
