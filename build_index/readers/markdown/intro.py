"""What a site shows of a page's front matter: its title, its description, and the text above its body."""

import re

from build_index.data import as_list, dig, text_at
from build_index.document.nodes import Code, Link, Markup, Node, Paragraph, Text
from build_index.document.tree import bold
from build_index.readers.markdown.context import PageContext
from build_index.readers.markdown.reader import read_markdown
from build_index.readers.markdown.source_text import SourceText
from build_index.site.sources import SourceFile

_MAY_HOLD_MARKUP = re.compile(r"[<{`\[&\\]")
_INTRO_KEYS = ("banner.content", "hero.title", "hero.text", "hero.tagline")


def read_field(text: str, page: SourceFile, context: PageContext) -> list[Node]:
    text = " ".join(text.split())
    if not _MAY_HOLD_MARKUP.search(text):
        return [Markup(text)]
    return read_markdown(SourceText(page.path, page.name, text, 1, text), context, is_inline=True)


def read_intro(page: SourceFile, context: PageContext) -> list[Node]:
    fields = context.fields
    if not fields:
        return []

    def words(data: object, key: str) -> list[Node]:
        return read_field(text_at(data, key), page, context)

    lines = [words(fields, key) for key in _INTRO_KEYS]
    for action in as_list(dig(fields, "hero.actions")):
        lines.append([Link(words(action, "text"), text_at(action, "link"))])
    if "hero" in fields:
        for feature in as_list(fields.get("features")):
            lines.append([*bold(words(feature, "title")), Text(" "), *words(feature, "details")])

    # Mintlify makes an API page from a specification. Its endpoint at least makes the page findable.
    endpoint = text_at(fields, "api", "openapi")
    if re.search(r"(?i)\b(?:get|put|post|patch|delete|head|options|webhook) ", endpoint):
        lines.append([Code(endpoint)])

    targets = page.front_matter.texts("redirect") + page.front_matter.texts("redirect_to")
    if text_at(fields, "url").startswith(("https://", "http://")) and not page.body.strip():
        targets.append(text_at(fields, "url"))
    if targets:
        lines.append([Text("See "), Link([Text(targets[0])], targets[0]), Text(".")])
    return [Paragraph(line) for line in lines]
