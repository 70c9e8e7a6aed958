"""What an engine indexes: each searchable page once whole, and once as passages."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple
from urllib.parse import unquote

from frontdesk.content import Block, Corpus, Link, Page, Section
from frontdesk.search.analysis import Analyzer, name_term
from frontdesk.search.engine import SearchDocument
from frontdesk.search.passages import MAX_NAME_LENGTH, PassageTable, split_section

_SUMMARY_TERMS = 50  # from the start of the page
_MAX_LINK_TEXT_BYTES = 200
# No text gives this term. It fills empty fields, which some engines would leave out of their statistics.
_PLACEHOLDER_TERM = "_"

# Each section of a page, with the start, end and terms of each of its passages.
AnalysedPage = list[tuple[Section, list[tuple[int, int, str]]]]


class _HeadingTerms(NamedTuple):
    without_stop_words: str
    with_stop_words: str
    name: str  # the whole heading as one term


def is_indexed(page: Page) -> bool:
    return page.listed and page.searchable


def page_label(page: int) -> str:
    return f"page={page}"


def analyse_page(corpus: Corpus, number: int, analyzer: Analyzer) -> AnalysedPage:
    text = corpus.text(number)
    structure = corpus.structure(number)
    outline = corpus.outline(number)
    is_all_searchable = structure.is_all_searchable()
    links = structure.links()[::-1]
    ends = [*(section.start for section in outline[1:]), len(text)]
    sections = []
    for section, section_end in zip(outline, ends, strict=True):
        ranges = [(section.start, section_end)]
        if not is_all_searchable:
            blocks = structure.blocks(section.start, section_end)
            ranges = _searchable_ranges(blocks)
            if blocks and not blocks[0].searchable:
                section = section._replace(heading="")
        spans = [span for start, end in ranges for span in split_section(text, structure, start, end)]
        passages = [(start, end, analyzer.terms(_without_targets(text, start, end, links))) for start, end in spans]
        sections.append((section, passages))
    if not any(passages for _, passages in sections):
        # The page can still be found by its title, and a hit needs a passage.
        return [(Section("", "", 0, 0), [(0, 0, "")])]
    return sections


def _searchable_ranges(blocks: list[Block]) -> list[tuple[int, int]]:
    """Return the range of each run of searchable blocks."""
    runs = (list(run) for searchable, run in groupby(blocks, lambda block: block.searchable) if searchable)
    return [(run[0].start, run[-1].end) for run in runs]


def _without_targets(text: bytes, start: int, end: int, links: list[Link]) -> bytes:
    """Return a range of the text without its links' targets. This pops them from `links`, which is in reverse."""
    targets = []
    while links and links[-1].start < end:
        link = links.pop()
        if link.start >= start:
            targets.append((link.text_end, link.end))
    pieces = []
    for target_start, target_end in sorted(targets):
        pieces.append(text[start:target_start])
        start = target_end
    pieces.append(text[start:end])
    return b"".join(pieces)


class DocumentBuilder:
    """Makes a corpus's documents in one pass, and fills the tables that searching needs on the way."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._name_analyzer = Analyzer(keep_stop_words=True)
        self._link_texts: defaultdict[int, set[bytes]] = defaultdict(set)  # by the page that the links lead to
        self._linking_pages: Counter[int] = Counter()
        self._heading_terms = lru_cache(maxsize=4096)(self._analyse_heading)
        self.pages = [number for number, page in enumerate(corpus.pages) if is_indexed(page)]
        self.analyzer = Analyzer()
        self.passages = PassageTable()

    def documents(self, analysed_pages: Iterable[AnalysedPage]) -> Iterator[SearchDocument]:
        """`analysed_pages` must be those of `self.pages`, in order."""
        self._follow_links()
        for number, analysed in zip(self.pages, analysed_pages, strict=True):
            yield from self._page_documents(number, analysed)

    def popularity(self) -> list[float]:
        """Return, for each page, a measure of how many others link to it."""
        return [math.log1p(self._linking_pages[number]) for number in range(len(self._corpus.pages))]

    def _follow_links(self) -> None:
        numbers = {self._corpus.pages[number].route: number for number in self.pages}
        for source in self.pages:
            targets = set()
            for route, link_text in self._links_to_routes(source):
                target = numbers.get(unquote(route.decode()), source)
                if target != source:
                    targets.add(target)
                    self._link_texts[target].add(link_text)
            self._linking_pages.update(targets)

    def _links_to_routes(self, number: int) -> set[tuple[bytes, bytes]]:
        """Return the route and text of each link from the page's searchable blocks to a page."""
        text = self._corpus.text(number)
        structure = self._corpus.structure(number)
        ranges = [(0, len(text))]
        if not structure.is_all_searchable():
            ranges = _searchable_ranges(structure.blocks())
        links = [link for start, end in ranges for link in structure.links(start, end)]
        found = set()
        for link in links:
            route = link.route_range(text)
            if route and link.text_end - link.text_start <= _MAX_LINK_TEXT_BYTES:
                found.add((text[route[0] : route[1]], text[link.text_start : link.text_end]))
        return found

    def _analyse_heading(self, heading: str) -> _HeadingTerms:
        return _HeadingTerms(
            without_stop_words=self.analyzer.terms(heading.encode()),
            with_stop_words=self._name_analyzer.terms(heading.encode()),
            name=f"{name_term(heading)} ",
        )

    def _page_documents(self, number: int, analysed: AnalysedPage) -> Iterator[SearchDocument]:
        page = self._corpus.pages[number]
        text = self._corpus.text(number)
        title = " ".join((page.title, *page.keywords)).encode()
        route = page.route.replace("-", " ").replace("_", " ").encode()
        page_terms = (self.analyzer.terms(title) + self.analyzer.terms(route))[:MAX_NAME_LENGTH]
        labels = (page_label(number),)

        bodies = []
        headings = []
        breadcrumbs = [(-1, page_terms)]  # for each open section: its level, and the terms of the headings down to it
        for section, passages in analysed:
            heading = self._heading_terms(section.heading[:MAX_NAME_LENGTH])
            headings.append(heading.with_stop_words + heading.name)
            while breadcrumbs[-1][0] >= section.level:
                breadcrumbs.pop()
            breadcrumb = page_terms
            if section.level > 1:
                breadcrumb = breadcrumbs[-1][1] + heading.without_stop_words
            breadcrumbs.append((section.level, breadcrumb))

            name = heading.name
            for start, end, body in passages:
                bodies.append(body)
                fields = {
                    "body": f"{breadcrumb}{heading.without_stop_words}{_PLACEHOLDER_TERM} {body}",
                    "heading": heading.with_stop_words or _PLACEHOLDER_TERM,
                    "name": name,
                }
                passage = self.passages.add(number, section, start, end)
                yield SearchDocument("passages", passage, fields, labels, text[start:end])
                name = _PLACEHOLDER_TERM  # A query that equals a heading should find the section's first passage.

        body = "".join(bodies)
        description = self.analyzer.terms(page.description.encode())
        opening = " ".join(body.split(maxsplit=_SUMMARY_TERMS)[:_SUMMARY_TERMS])
        link_terms = self.analyzer.terms(b" ".join(sorted(self._link_texts[number])))
        fields = {
            "body": "".join([page_terms, description, link_terms, *headings, body]),
            "title": self._name_analyzer.terms(title) or _PLACEHOLDER_TERM,
            "summary": (description + opening) or _PLACEHOLDER_TERM,
        }
        yield SearchDocument("pages", number, fields, tuple(page.labels()))
