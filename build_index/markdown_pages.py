"""One Markdown file, notebook or API operation through the reader, the passes and the writer."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Mapping

from build_index.diagnostics import Diagnostics, Loss, Severity, SourceError
from build_index.document.inline import literal_text, visible_text
from build_index.document.nodes import Block, Element, Link, Markup, Node, Paragraph
from build_index.document.tree import as_blocks, as_inlines, find_all, nodes_by_type
from build_index.document.writer import write_page
from build_index.files import is_notebook
from build_index.passes.attributes import apply_attribute_lists
from build_index.passes.components import convert_elements
from build_index.passes.headings import (
    MAX_TITLE,
    name_headings,
    open_with_title,
    title_from_headings,
    without_tab_suffix,
)
from build_index.passes.links import LabelTarget, LinkPass, TargetResolver
from build_index.readers.markdown.context import PageContext
from build_index.readers.markdown.includes import Includes
from build_index.readers.markdown.intro import read_field, read_intro
from build_index.readers.markdown.myst import label_anchor, labels_in
from build_index.readers.markdown.reader import read_markdown
from build_index.readers.markdown.source_text import SourceText
from build_index.readers.notebook import read_notebook
from build_index.readers.openapi.pages import describe_api_page, read_api_page
from build_index.release import CompiledPage
from build_index.site.metadata import describe_page
from build_index.site.model import Site
from build_index.site.names import humanize, without_number
from build_index.site.sources import SourceFile
from build_index.syntax import Syntax
from frontdesk.docs.navigation import MAX_DESCRIPTION_LENGTH
from frontdesk.problems import shorten

UNKNOWN_VARIABLE = Loss(Severity.SYNTAX, "Variables have no value", "Set them under [variables] in frontdesk.toml.")

_DESCRIPTION_KEYS = ("description", "summary", "seo.description", "excerpt")
_VARIABLE = re.compile(r"\{\{\{? *\.?([A-Za-z_$][\w.-]*) *\}\}")
_BOLD = re.compile(r"\*\*(\w[^*]*)\*\*")


class MarkdownCompiler:
    def __init__(self, site: Site, links: TargetResolver) -> None:
        self._site = site
        self._links = links
        self._settings = site.settings.markdown
        self._labels = _labels_by_locale(site)

    def compile(self, source: SourceFile, diagnostics: Diagnostics) -> CompiledPage:
        try:
            return self._compile(source, diagnostics)
        except RecursionError as error:
            # Each kind of nesting has its own limit, but together they can still exceed Python's.
            raise SourceError(source.name, source.body_line, "the page is nested too deeply.") from error

    def _compile(self, source: SourceFile, diagnostics: Diagnostics) -> CompiledPage:
        includes = Includes(source, self._site, diagnostics)
        context = PageContext(self._settings, source.front_matter.fields, source.locale, includes, diagnostics)
        links = LinkPass(source, self._links, self._labels_for(source), includes.paths, diagnostics)

        def read_words(*keys: str) -> list[Node]:
            text = source.front_matter.text(*keys)
            if not text:
                return []
            words = as_inlines(convert_elements(read_field(text, source, context), diagnostics))
            for link in find_all(words, Link):
                links.resolve(link)
            return words

        blocks = self._read(source, context)
        if source.api:
            blocks = read_api_page(source.api, blocks, context)
        blocks = self._run_passes(blocks, links, diagnostics)
        headings = name_headings(blocks, self._settings)

        title = shorten(_field_text(read_words("title")), MAX_TITLE)
        title = without_tab_suffix(title, blocks, headings)
        title = title or title_from_headings(blocks, headings) or _title_from_name(source.stem)
        description_words = read_words(*_DESCRIPTION_KEYS)
        description = _field_text(description_words)
        subtitle: list[Block] = []
        if self._settings.shows_description and description != title:
            subtitle.append(Paragraph(description_words))
        blocks = open_with_title(blocks, headings, title, subtitle)

        if source.api and not description:
            description = describe_api_page(source.api, context)
        page = describe_page(self._site, source, title, shorten(description, MAX_DESCRIPTION_LENGTH))
        return CompiledPage(page, *write_page(blocks))

    def _read(self, source: SourceFile, context: PageContext) -> list[Node]:
        if is_notebook(source.path):
            return read_notebook(source, context)
        if source.api and not source.body.strip():
            return []
        body = source.body + "".join(f'\n\n--8<-- "{file}"\n' for file in self._settings.appended_files)
        text = SourceText(source.path, source.name, body, source.body_line, body)
        if source.api:
            return read_markdown(text, context)
        return read_intro(source, context) + read_markdown(text, context)

    def _run_passes(self, blocks: list[Node], links: LinkPass, diagnostics: Diagnostics) -> list[Node]:
        """Walking the tree is much of a build's time, so a pass runs only where it has something to do."""
        found = nodes_by_type(blocks)
        if found[Element]:
            blocks = as_blocks(convert_elements(blocks, diagnostics))
            found = nodes_by_type(blocks)
        prose = "\n".join([markup.markdown for markup in found[Markup]])
        has_bracket = "[" in prose  # Looking for one character is many times faster.
        if "{" in prose or (has_bracket and ("[#" in prose or "toc]" in prose)):
            blocks = apply_attribute_lists(blocks, everywhere=Syntax.ATTRIBUTE_LISTS in self._settings.syntax)
        for link in found[Link]:
            links.resolve(link)
        if has_bracket and ("[[" in prose or "[TOC]" in prose):
            blocks = links.add_wiki_links(blocks)
        if self._settings.variables:
            for name in _VARIABLE.findall(prose):
                if name not in self._settings.variables:
                    diagnostics.lose(UNKNOWN_VARIABLE, name)
        return blocks

    def _labels_for(self, source: SourceFile) -> Mapping[str, LabelTarget]:
        """A translation may use a label that only the original language has."""
        if not self._labels:
            return {}
        own = self._labels.get((source.locale, source.version), {})
        return ChainMap(own, self._labels.get((self._site.locales[0], source.version), {}))


def _labels_by_locale(site: Site) -> dict[tuple[str, str], dict[str, LabelTarget]]:
    labels: dict[tuple[str, str], dict[str, LabelTarget]] = defaultdict(dict)
    for source in site.sources:
        for label, heading in labels_in(source.body):
            words = visible_text(heading.partition("<!--")[0])
            labels[source.locale, source.version][label.lower()] = LabelTarget(source.route, label_anchor(label), words)
    return dict(labels)


def _field_text(words: list[Node]) -> str:
    """Front matter is mostly shown as it is written, so `__init__` is not bold there."""
    return " ".join(_BOLD.sub(r"\1", literal_text(words)).split())


def _title_from_name(stem: str) -> str:
    name = re.sub(r"(?i)(?:^|/)_?index$", "", stem).rpartition("/")[2]
    if name[:1].isupper():  # The owner chose its capitals, as in a wiki.
        return " ".join(re.split(r"[-_\s]+", without_number(name))).strip()
    return humanize(name) or "Home"
