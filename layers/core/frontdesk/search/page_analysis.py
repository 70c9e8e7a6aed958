"""Cutting a page into passages, and finding the terms of each."""

from bisect import bisect_left
from collections.abc import Mapping
from itertools import groupby

from frontdesk.content import BlockSpan, Corpus, Section
from frontdesk.search.analysis import Analyzer
from frontdesk.search.passages import split_section

# Each section of a page, with the start, end and terms of each of its passages.
AnalysedPage = list[tuple[Section, list[tuple[int, int, str]]]]
Analyzers = Mapping[str, Analyzer]  # by locale


def analyse_page(corpus: Corpus, number: int, analyzers: Analyzers) -> AnalysedPage:
    analyzer = analyzers[corpus.pages[number].locale]
    text = corpus.text(number)
    structure = corpus.structure(number)
    outline = corpus.outline(number)
    is_all_searchable = structure.is_all_searchable()
    targets = structure.link_targets()
    ends = [*(section.start for section in outline[1:]), len(text)]
    sections = []
    for section, section_end in zip(outline, ends, strict=True):
        ranges = [(section.start, section_end)]
        if not is_all_searchable:
            blocks = structure.blocks(section.start, section_end)
            ranges = searchable_ranges(blocks)
            if blocks and not blocks[0].searchable:
                section = section._replace(heading="")
        spans = [span for start, end in ranges for span in split_section(text, structure, start, end)]
        passages = []
        for start, end in spans:
            passages.append((start, end, analyzer.terms(_without_targets(text, start, end, targets))))
        sections.append((section, passages))
    if not any(passages for _, passages in sections):
        # The page can still be found by its title, and a hit needs a passage.
        return [(Section("", "", 0, 0), [(0, 0, "")])]
    return sections


def searchable_ranges(blocks: list[BlockSpan]) -> list[tuple[int, int]]:
    """Return the range of each run of searchable blocks."""
    runs = (list(run) for searchable, run in groupby(blocks, lambda block: block.searchable) if searchable)
    return [(run[0].start, run[-1].end) for run in runs]


def _without_targets(text: bytes, start: int, end: int, targets: list[tuple[int, int]]) -> bytes:
    """Return a range of the text without the links' targets that start in it."""
    first = bisect_left(targets, (start,))
    last = bisect_left(targets, (end,), first)
    pieces = []
    for target_start, target_end in targets[first:last]:
        pieces.append(text[start:target_start])
        start = target_end
    pieces.append(text[start:end])
    return b"".join(pieces)
