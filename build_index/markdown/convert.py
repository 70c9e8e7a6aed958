"""The steps from a source file to agent Markdown, in order. Each is skipped where the text cannot need it."""

import re
from functools import partial
from typing import Any, NamedTuple

from build_index.data import text_at
from build_index.markdown import dialect, links
from build_index.markdown.blocks import shield_code_blocks
from build_index.markdown.components import renderer
from build_index.markdown.containers import containers_as_tags
from build_index.markdown.context import UNKNOWN_VARIABLE, Conversion
from build_index.markdown.elements import lower_elements
from build_index.markdown.headings import MAX_TITLE, assemble, find_headings, prepare_headings
from build_index.markdown.includes import Includes
from build_index.markdown.margins import flush_left, holds, one_line, squeeze
from build_index.markdown.myst import is_myst, lower_myst
from build_index.markdown.shield import IMPORTS_COMPONENT, Scanner
from build_index.markdown.shortcodes import code_shortcodes_as_fences, shortcodes_as_tags
from build_index.markdown.tidy import tidy
from build_index.markdown.vault import anchor_mark
from build_index.site.names import humanize
from build_index.syntax import Syntax
from frontdesk.content import Section
from frontdesk.problems import shorten

MAX_DESCRIPTION = 1_000

_VARIABLE = re.compile(r"\{\{\{ *\.([\w.-]+) *\}\}\}|\{\{ *([A-Za-z_$][\w.-]*) *\}\}")
_EMPTY_ANCHOR = re.compile(r'<a (?:name|id)="([^"\s{}<>]+)"></a>')
_FIELD_MARKUP = re.compile(r"`([^`]+)`|\*\*(\w[^*]*)\*\*|\[([^][]+)\]\([^()]*\)")
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)|\{/\*.*?(?:\*/\}|\Z)")


class Converted(NamedTuple):
    title: str
    description: str
    markdown: str
    outline: list[Section]


def convert(page: Conversion) -> Converted:
    source, settings, vault = page.source, page.site.settings.markdown, page.vault
    body = "\n" * (source.body_line - 1) + source.body
    page.files.append((source.path, body))
    names: dict[str, Any] = {"frontMatter": source.front_matter.fields, "frontmatter": source.front_matter.fields}

    text = _expand(dialect.opening(page) + body, {}, names, page)
    if holds(text, "{{", "{%"):
        text = shortcodes_as_tags(text, page)
    text = containers_as_tags(text, page)
    text = _EMPTY_ANCHOR.sub(lambda anchor: anchor_mark(anchor[1]), text)  # A shortcut for the commonest tag.
    if "<" in text:
        text = lower_elements(text, page, names, renderer)
    text = links.rewrite(text, page)
    text = prepare_headings(squeeze(tidy(text, vault)))
    headings = find_headings(text, vault, partial(dialect.anchor, settings))

    named = [heading for heading in headings if heading.text]
    title = (
        shorten(_unmarked(field_text(page, "title")), MAX_TITLE)
        or next((heading.text for heading in named if heading.level == 1), "")
        or next((heading.text for heading in named), "")
        or _title_from_name(source.stem)
    )
    description = field_text(page, "description", "summary", "seo.description", "excerpt")
    subtitle = description if settings.shows_description else ""
    summary = shorten(_unmarked(description), MAX_DESCRIPTION)
    return Converted(title, summary, *assemble(text, headings, title, subtitle, vault))


def field_text(page: Conversion, *paths: str) -> str:
    """A front matter field that readers see."""
    text = text_at(page.source.front_matter.fields, *paths)
    if "<" in text or "{" in text:
        text = re.sub(r"</?(?:img|span|br|b|i|em|strong|code|a|sup)\b[^<>]*>", " ", _COMMENT.sub("", text))
        text = page.vault.restore(_fill(dialect.preprocess(text, page), dict(page.site.settings.markdown.variables)))
    return one_line(text)


def _unmarked(text: str) -> str:
    """Front matter is mostly shown as written, so `__init__` is not bold there."""
    return _FIELD_MARKUP.sub(r"\1\2\3", text)


def _expand(text: str, props: dict[str, Any], names: dict[str, Any], page: Conversion) -> str:
    """One file, with its code shielded, its comments gone and its includes in place."""
    variables = dict(page.site.settings.markdown.variables)
    text = dialect.preprocess(text, page)
    if holds(text, "{{"):
        text = _fill(text, variables | props)
    if holds(text, "{{<", "{%"):
        text = code_shortcodes_as_fences(text)
    is_mdx = page.file.lower().endswith(".mdx") or Syntax.MDX in page.site.settings.markdown.syntax
    includes = Includes(page, lambda inner, inner_props: _expand(inner, inner_props, names, page))
    scope = names | props | {"props": props}

    def shield(raw: str) -> str:
        blocks = raw if is_mdx else shield_code_blocks(raw, page.vault)
        mdx = is_mdx or bool(IMPORTS_COMPONENT.search("\n" + blocks[:5000]))
        scanner = Scanner(raw if mdx else blocks, page, scope, mdx=mdx)
        shielded = scanner.run()
        shielded = f"\n{flush_left(shielded)}\n" if mdx else shielded
        return includes.replace(shielded, scanner.modules, scope)

    shielded = shield(text)
    names |= {name: value for name, value in scope.items() if name != "props" and name not in props}
    if variables and "{{" in shielded:
        for found in _VARIABLE.finditer(shielded):
            page.count(UNKNOWN_VARIABLE, found[1] or found[2])
    return lower_myst(shielded, page, includes, shield) if not is_mdx and is_myst(text, shielded, page) else shielded


def _fill(text: str, values: dict[str, Any]) -> str:
    return _VARIABLE.sub(lambda found: text_at(values, (found[1] or found[2]).lstrip("$")) or found[0], text)


def _title_from_name(stem: str) -> str:
    return humanize(re.sub(r"(?i)(?:^|/)_?index$", "", stem).rpartition("/")[2]) or "Home"
