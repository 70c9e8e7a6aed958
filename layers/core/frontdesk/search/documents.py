"""What an engine indexes: each searchable page once whole, and once as passages."""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from frontdesk.content import Corpus
from frontdesk.search.analysis import Analyzer
from frontdesk.search.code_terms import code_terms, keyword_term, operators
from frontdesk.search.compounds import write_compounds
from frontdesk.search.engine import SearchDocument
from frontdesk.search.languages import STOP_WORDS, language_of
from frontdesk.search.locales import write_vocabularies
from frontdesk.search.names import Name, NameTable, heading_names, item_names, page_endpoints, title_name
from frontdesk.search.page_analysis import AnalysedPage, searchable_ranges
from frontdesk.search.page_labels import PageLabels, is_indexed
from frontdesk.search.passages import MAX_NAME_LENGTH, PassageTable
from frontdesk.search.spelling import write_words
from frontdesk.search.titles import route_words, title_line, write_titles

POPULARITY_FILE = "popularity.bin"

_HEADING_AS_CODE = re.compile(rb"#+ [*]{0,2}`")
_WORD = re.compile(r"\w+")
_SUMMARY_TERMS = 50  # from the start of the page
_MAX_LINK_TEXT_BYTES = 200
# No text gives this term. It fills empty fields, which some engines would leave out of their statistics.
_PLACEHOLDER_TERM = "_"


class _HeadingTerms(NamedTuple):
    words: str
    keywords: str  # its stop words, as the keywords that they may be, and its operators
    names: set[Name]


def page_label(page: int) -> str:
    return f"page={page}"


class DocumentBuilder:
    """Makes a corpus's documents in one pass, and fills the tables that searching needs on the way."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self.pages = [number for number, page in enumerate(corpus.pages) if is_indexed(page)]
        self._vocabularies: dict[str, set[str]] = {corpus.pages[number].locale: set() for number in self.pages}
        self.analyzers = {locale: Analyzer(language_of(locale)) for locale in self._vocabularies}
        self._link_texts: defaultdict[int, set[bytes]] = defaultdict(set)  # by the page that the links lead to
        self._linking_pages: Counter[int] = Counter()
        self._heading_terms = lru_cache(maxsize=4096)(self._analyse_heading)
        self._labels = PageLabels(corpus.pages)
        self._names = NameTable()
        self._title_counts = Counter(page.title for page in corpus.pages)
        self._titles = [""] * len(corpus.pages)
        self.passages = PassageTable()

    def documents(self, analysed_pages: Iterable[AnalysedPage]) -> Iterator[SearchDocument]:
        """`analysed_pages` must be those of `self.pages`, in order."""
        self._follow_links()
        for number, analysed in zip(self.pages, analysed_pages, strict=True):
            yield from self._page_documents(number, analysed)

    def save_tables(self, folder: Path) -> None:
        """Call this once every document has been taken."""
        self.passages.save(folder)
        self._names.save(folder)
        write_titles(self._titles, folder)
        write_vocabularies(self._vocabularies, folder)
        popularity = [math.log1p(self._linking_pages[number]) for number in range(len(self._corpus.pages))]
        (folder / POPULARITY_FILE).write_bytes(array("f", popularity))
        analyzers = self.analyzers.values()
        write_words([chunk for analyzer in analyzers for chunk in analyzer], folder)
        compounding = ["".join(analyzer.values()) for analyzer in analyzers if analyzer.language.has_compounds]
        write_compounds("".join(compounding).split(), folder)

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
            ranges = searchable_ranges(structure.blocks())
        links = [link for start, end in ranges for link in structure.links(start, end)]
        found = set()
        for link in links:
            route = link.route_range(text)
            if route and link.text_end - link.text_start <= _MAX_LINK_TEXT_BYTES:
                found.add((text[route[0] : route[1]], text[link.text_start : link.text_end]))
        return found

    def _analyse_heading(self, heading: str, locale: str, is_code: bool) -> _HeadingTerms:
        stop_words = map(keyword_term, sorted(STOP_WORDS.intersection(_WORD.findall(heading.lower()))))
        return _HeadingTerms(
            words=self.analyzers[locale].terms(heading.encode()),
            keywords="".join([f"{term} " for term in (*stop_words, *operators(heading))]),
            names=heading_names(heading, is_code=is_code),
        )

    def _page_documents(self, number: int, analysed: AnalysedPage) -> Iterator[SearchDocument]:
        page = self._corpus.pages[number]
        text = self._corpus.text(number)
        locale = page.locale
        analyzer = self.analyzers[locale]
        title = self._heading_terms(page.title, locale, False)
        title_terms = title.words + analyzer.terms(" ".join(page.keywords).encode())
        route = route_words(page.route).encode()
        page_terms = (title_terms + analyzer.terms(route))[:MAX_NAME_LENGTH]
        labels = (page_label(number),)
        self._titles[number] = title_line(page, analyzer, is_title_shared=self._title_counts[page.title] > 1)
        first_passage = len(self.passages)

        bodies = []
        headings = []
        breadcrumbs = [(-1, page_terms)]  # for each open section: its level, and the terms of the headings down to it
        for section, passages in analysed:
            is_code = _HEADING_AS_CODE.match(text, section.start) is not None
            heading = self._heading_terms(section.heading[:MAX_NAME_LENGTH], locale, is_code)
            headings.append(heading.words + heading.keywords)
            while breadcrumbs[-1][0] >= section.level:
                breadcrumbs.pop()
            breadcrumb = page_terms
            if section.level > 1:
                breadcrumb = breadcrumbs[-1][1] + heading.words
            breadcrumbs.append((section.level, breadcrumb))

            names = heading.names
            for start, end, words in passages:
                markdown = text[start:end]
                body = words + code_terms(markdown)
                bodies.append(body)
                passage = self.passages.add(number, section, start, end)
                if passage == first_passage:
                    names = names.union(title.names, [title_name(page.title)], page_endpoints(markdown))
                self._names.add(names | item_names(markdown), passage)
                names = set()  # A heading names only its section's first passage.
                fields = {
                    "body": f"{breadcrumb}{heading.words}{_PLACEHOLDER_TERM} {body}",
                    "heading": headings[-1] or _PLACEHOLDER_TERM,
                }
                yield SearchDocument("passages", passage, fields, labels, markdown)

        body = "".join(bodies)
        opening = " ".join(body.split(maxsplit=_SUMMARY_TERMS)[:_SUMMARY_TERMS])
        if len(self._vocabularies) > 1:
            self._vocabularies[page.locale].update(title_terms.split(), body.split())
        description = analyzer.terms(page.description.encode())
        link_terms = analyzer.terms(b" ".join(sorted(self._link_texts[number])))
        fields = {
            "body": "".join([page_terms, title.keywords, description, link_terms, *headings, body]),
            "title": (title_terms + title.keywords) or _PLACEHOLDER_TERM,
            "summary": (description + opening) or _PLACEHOLDER_TERM,
        }
        yield SearchDocument("pages", number, fields, self._labels.of(number))
