"""The includes that generators paste into the text before they parse it.

Unlike other includes, these may supply part of a code block, rows of a table or link definitions.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from build_index.diagnostics import Loss, Severity
from build_index.document.inline import omission_mark
from build_index.readers.markdown import excerpts
from build_index.readers.markdown.context import PageContext
from build_index.readers.markdown.fences import fenced_ranges, is_in
from build_index.readers.markdown.includes import describe_omitted, source_of
from build_index.readers.markdown.lines import add_margin, is_alone, lead_before
from build_index.readers.markdown.source_text import SourceText
from build_index.site.includes import IncludedFile, Refusal
from build_index.syntax import Syntax

MISSING_PART = Loss(Severity.PARTS, "Included files lack the part that is asked for", "Correct the name or the lines.")

_SNIPPET = re.compile(r"""^([ \t]*)-+8<-+(?:[ \t]+["'](.+)["'][ \t]*|\n((?:.+\n){1,200}?)\1-+8<-+)$""", re.MULTILINE)
_SNIPPET_SECTION_MARK = re.compile(r"^.*-8<-+ \[(?:start|end):.*\n?", re.MULTILINE)
_ESCAPED_SNIPPET = re.compile(r"^([ \t]*);(?=;*-+8<-+)", re.MULTILINE)
_BANG = re.compile(r"\{!(?:\+\+|>)? *([^\s!{}]+?)(?: +\[ln:([\d,-]+)\])? *(?:\+\+|!(?: *lines=([\d ,-]+))?)\}")
_VITEPRESS = re.compile(r"<!--\s*@include:\s*([^\s#{]+?)(?:#([\w.-]+?))?(?:\{(\d*),(\d*)\})?\s*-->")
_MDBOOK = re.compile(r"(\\?)\{\{\s*#(include|rustdoc_include|playground|title)\s+([^{}]+?)\s*\}\}")


@dataclass
class Paste:
    """A request to paste a file, or a part of it."""

    target: str
    options: dict[str, str] = field(default_factory=dict)  # as `excerpts.select` takes them, or `start` and `end`


def paste(request: Paste, source: SourceText, position: int, context: PageContext, expand: "Expand") -> str:
    """Return the text that a request stands for, or a mark if it cannot be had."""
    options = request.options
    with context.includes.open(request.target, source, position, is_part=any(options.values())) as file:
        if isinstance(file, Refusal):
            return omission_mark(describe_omitted(request.target, file))
        text = excerpts.select(file.body, options)
        if text is not None:
            text = excerpts.select_between(text, options.get("start", ""), options.get("end", ""))
        if text is None:
            context.diagnostics.lose(MISSING_PART, request.target)
            return omission_mark(describe_omitted(request.target, Refusal.MISSING))
        return expand(file, source_of(file, text)).strip("\n")


Expand = Callable[[IncludedFile, SourceText], str]


def expand_text_includes(source: SourceText, context: PageContext, expand: Expand) -> str:
    text = source.text
    syntax = context.settings.syntax
    if "8<-" in text:
        text = _expand(source.with_text(text), _SNIPPET, _snippets, Syntax.PYTHON_MARKDOWN, context, expand)
        if Syntax.PYTHON_MARKDOWN in syntax:
            text = _ESCAPED_SNIPPET.sub(r"\1", _SNIPPET_SECTION_MARK.sub("", text))
    if "!" in text and "{!" in text:  # Looking for one character is many times faster.
        text = _expand(source.with_text(text), _BANG, _bang, Syntax.PYTHON_MARKDOWN, context, expand)
    if "@" in text and "@include:" in text:
        text = _expand(source.with_text(text), _VITEPRESS, _vitepress, Syntax.VUE, context, expand)
    if Syntax.MDBOOK in syntax and "{{" in text:
        text = _expand(source.with_text(text), _MDBOOK, _mdbook, Syntax.MDBOOK, context, expand)
    return text


def _expand(
    source: SourceText,
    pattern: re.Pattern[str],
    parse: Callable[[re.Match[str]], list[Paste] | str],
    native_syntax: Syntax,
    context: PageContext,
    expand: Expand,
) -> str:
    text = source.text
    is_native = native_syntax in context.settings.syntax
    samples = fenced_ranges(text)

    def is_example(found: re.Match[str], requests: list[Paste]) -> bool:
        """Without its generator, an include must have its line to itself, and in code it must name a real file."""
        if not is_native and not is_alone(found):
            return True
        if is_native and pattern is not _VITEPRESS:  # VitePress shows an include that it cannot find as written.
            return False
        is_in_code = is_in(samples, found.start()) or text.endswith("`", 0, found.start())
        missing = (context.includes.find(request.target, source) is Refusal.MISSING for request in requests)
        return is_in_code and any(missing)

    def replace(found: re.Match[str]) -> str:
        requests = parse(found)
        if isinstance(requests, str):
            return requests
        if is_example(found, requests):
            return found[0]
        pasted = "\n".join(paste(request, source, found.start(), context, expand) for request in requests)
        if pattern is _SNIPPET:
            return found[1] + add_margin(pasted, found[1])
        return add_margin(pasted, lead_before(text, found.start()))

    return pattern.sub(replace, text)


def _snippets(found: re.Match[str]) -> list[Paste]:
    requests = []
    targets = [found[2]] if found[2] else found[3].split()
    for written in targets:
        if written.startswith(";"):
            continue
        if written.startswith(("http://", "https://")):
            requests.append(Paste(written))
            continue
        target, _, part = written.partition(":")
        option = "region" if part[:1].isalpha() else "lines"
        requests.append(Paste(target, {option: part}))
    return requests


def _bang(found: re.Match[str]) -> list[Paste] | str:
    if "." not in found[1]:
        return found[0]
    return [Paste(found[1], {"lines": found[2] or found[3] or ""})]


def _vitepress(found: re.Match[str]) -> list[Paste]:
    target, region, first, last = found.groups("")
    return [Paste(target, {"region": region, "lines": f"{first}-{last}" if first or last else ""})]


def _mdbook(found: re.Match[str]) -> list[Paste] | str:
    escape, command, argument = found.groups()
    if escape:
        return found[0].removeprefix(escape)
    if command == "title":
        return ""
    target, _, part = argument.split()[0].partition(":")
    option = "lines" if re.fullmatch(r"[\d:]*", part) else "region"
    return [Paste(target, {option: part})]
