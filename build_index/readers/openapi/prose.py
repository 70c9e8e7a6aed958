"""The descriptions in an API description, which are Markdown."""

import re
from dataclasses import replace

from build_index.diagnostics import Loss, Severity, SourceError
from build_index.document.nodes import Heading, Markup, Node, Omission, Paragraph
from build_index.document.tree import bold, find_all
from build_index.openapi.parsing import SpecFile
from build_index.readers.markdown.context import PageContext
from build_index.readers.markdown.reader import read_markdown
from build_index.readers.markdown.source_text import SourceText
from build_index.syntax import MarkdownSettings

MAX_FIELD_PROSE = 100_000  # The characters of one page that may describe its fields.
UNREADABLE = Loss(Severity.PARTS, "Descriptions in an API description cannot be read", "Correct their Markdown.")

_PLAIN_LINE = re.compile(r"""[^\W\d_][\w ,.'"()/;?!=+-]*""")


class Prose:
    def __init__(self, file: SpecFile, label: str, context: PageContext) -> None:
        self._file = file
        self._label = label
        # OpenAPI says that descriptions are CommonMark, whatever the site's own pages are written in.
        self._context = replace(context, settings=MarkdownSettings())
        self._room = MAX_FIELD_PROSE

    def blocks(self, text: str) -> list[Node]:
        """Return a description whose headings rank below the page's title."""
        blocks = self._read(text)
        headings = find_all(blocks, Heading)
        if any(heading.level == 1 for heading in headings):
            for heading in headings:
                heading.level = min(heading.level + 1, 6)
        return blocks

    def item(self, lead: list[Node], text: str) -> list[Node]:
        """Return the blocks of a list item: some words, and their description after a colon."""
        if len(text) > self._room:
            return [Paragraph([*lead, Markup(" "), Omission("description")])]
        self._room -= len(text)
        blocks = [_without_heading(block) for block in self._read(text)]
        if blocks and isinstance(blocks[0], Paragraph):
            return [Paragraph([*lead, Markup(": "), *blocks[0].children]), *blocks[1:]]
        return [Paragraph(lead), *blocks]

    def _read(self, text: str) -> list[Node]:
        if not text:
            return []
        if _PLAIN_LINE.fullmatch(text):
            return [Paragraph([Markup(text)])]
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        try:
            return read_markdown(SourceText(self._file.path, self._file.name, text, 1, text), self._context)
        except SourceError as error:
            self._context.diagnostics.lose(UNREADABLE, f"{self._label}: {error.message.rstrip('.')}")
            return [Paragraph([Omission("description")])]


def _without_heading(block: Node) -> Node:
    if isinstance(block, Heading):
        return Paragraph(bold(block.children))
    return block
