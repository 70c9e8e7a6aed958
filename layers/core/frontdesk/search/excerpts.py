"""Choosing the part of a passage that a hit shows."""

from itertools import filterfalse, pairwise
from typing import NamedTuple

from frontdesk.content import BlockSpan
from frontdesk.problems import shorten
from frontdesk.search.analysis import analyse, has_unspaced_script
from frontdesk.search.folding import without_accents
from frontdesk.search.languages import STOP_WORDS
from frontdesk.search.plain_text import PassageText
from frontdesk.search.query import Query

LENGTH = 170  # characters

_MAX_LEAD_IN = LENGTH * 2 // 3  # how far before a match its sentence may start
_ROOM_FOR_MARKS = 40  # Markdown's marks are removed after the text is cut, so this much more is taken.
_MAX_LAST_WORD = 20  # An excerpt ends at a space unless that would lose more characters than this.
_MAX_HEADER_LENGTH = 70
_MAX_TERMS_IN_PHRASES = 8
_MAX_TERMS_SHOWN = 5
_MAX_PHRASES = 8
_MAX_STARTS_TRIED = 3
_GOOD_ENOUGH = 0.8  # An excerpt with this share of the weight of the passage's matches is taken at once.
_PHRASE_WEIGHT = 2.5  # A term's weight is its rarity, which is about this for a word on one page in ten.
_PUNCTUATION = "\"'`()[]{}<>.,:;?!“”‘’"

Needle = tuple[str, float]  # a substring to look for, in lower case, and its weight


class Excerpt(NamedTuple):
    text: str
    phrase_score: float  # how many of the query's phrases the passage holds, times their share of all its phrases
    table: BlockSpan | None  # the table that it starts in, if it lacks that table's header


class Excerpter:
    """Looks for plain substrings, since analysing ten passages would take longer than the rest of a search."""

    def __init__(self, query: Query) -> None:
        self._needles: list[Needle] = []
        if query.terms and " " not in query.text:
            self._needles += [(spelling, _PHRASE_WEIGHT) for spelling in _spellings(query.text)]
        self._needles += [(term.prefix, term.weight * (term.rarity + 1)) for term in query.terms[:_MAX_TERMS_SHOWN]]
        self._query_is_ascii = query.text.isascii()
        prefixes = [term.prefix for term in query.terms[:_MAX_TERMS_IN_PHRASES]]
        self._phrases = _phrases(without_accents(query.text.lower()), prefixes)

    def excerpt(self, passage: PassageText) -> Excerpt:
        text = passage.text
        lowered = text.replace("İ", "i").lower()  # In lower case "İ" is two characters, which would shift positions.
        needles = [needle for needle in self._needles if needle[0] in lowered]
        # Removing accents is slow, so it is skipped when an ASCII query has matched without it.
        if not (text.isascii() or (self._query_is_ascii and needles)):
            lowered = without_accents(lowered)
            needles = [needle for needle in self._needles if needle[0] in lowered]
        phrases = [(phrase, _PHRASE_WEIGHT) for phrase in self._phrases if phrase in lowered]

        start, starts_sentence = 0, True
        if len(text) > LENGTH:
            start, starts_sentence = _best_start(text, lowered, phrases + needles)
        end = start + LENGTH + _ROOM_FOR_MARKS
        shown = passage.one_line(start, end)
        if len(shown) > LENGTH or end < len(text):
            shown = _truncate(shown)
        if not starts_sentence:
            shown = "…" + shown

        phrase_score = 0.0
        if phrases:
            phrase_score = len(phrases) ** 2 / len(self._phrases)
        return Excerpt(shown, phrase_score, passage.table_entered_at(start))


def with_header(excerpt: str, header: PassageText) -> str:
    """Put a table's header row before an excerpt of its rows."""
    columns = shorten(header.one_line(), _MAX_HEADER_LENGTH)
    return f"{columns}; {excerpt}" if columns else excerpt


def _truncate(text: str) -> str:
    end = text.rfind(" ", LENGTH - _MAX_LAST_WORD, LENGTH)
    if end < 0:
        end = LENGTH - 1
    return text[:end] + "…"


def _spellings(word: str) -> list[str]:
    """Return a one-word query as it was typed or, for an identifier, in snake case and kebab case."""
    identifiers = [parts for role, parts, _ in analyse(word) if role == "part"]
    spellings = [word.strip(_PUNCTUATION)]
    if identifiers:
        spellings = ["_".join(identifiers[0]), "-".join(identifiers[0])]
    return [without_accents(spelling.lower()) for spelling in spellings if spelling]


def _phrases(query: str, prefixes: list[str]) -> list[str]:
    """Return the query's longest phrases: names from code, and pairs of words with any stop words between them."""
    words = [word.strip(_PUNCTUATION) for word in query.split()]
    positions = [index for index, word in enumerate(words) if word and word not in STOP_WORDS]
    searched = {word for word in set(words) - STOP_WORDS for prefix in prefixes if prefix in word}
    # In a script without spaces, pairs of characters are terms, so they have been scored as phrases already.
    searched = set(filterfalse(has_unspaced_script, searched))
    phrases = {word for word in searched if "_" in word or "." in word or word.startswith("-")}
    for first, last in pairwise(positions):
        if words[first] in searched and words[last] in searched:
            phrases.add(" ".join(words[first : last + 1]).removesuffix("s"))
    return sorted(sorted(phrases), key=len, reverse=True)[:_MAX_PHRASES]


def _best_start(text: str, lowered: str, needles: list[Needle]) -> tuple[int, bool]:
    """Return where to start so as to show the most matches, and whether a sentence starts there."""
    full_stop = "。" if "。" in text else ". "
    good_enough = _GOOD_ENOUGH * sum([weight for _, weight in needles])
    best = (0, True)
    best_weight = 0.0
    tried: list[int] = []
    for needle, _ in needles[:_MAX_STARTS_TRIED]:
        position = lowered.find(needle)
        while position >= 0:
            if _is_inside_word(text, position, len(needle)):
                position = lowered.find(needle, position + 1)
                continue
            start, starts_sentence = _start_before(text, position, full_stop)
            if start not in tried:
                tried.append(start)
                window = lowered[start : start + LENGTH]
                shown_weight = sum([weight for other, weight in needles if other in window])
                if shown_weight > best_weight:
                    best = (start, starts_sentence)
                    best_weight = shown_weight
                if shown_weight >= good_enough or len(tried) == _MAX_STARTS_TRIED:
                    return best
            position = lowered.find(needle, position + LENGTH // 2)
    return best


def _is_inside_word(text: str, position: int, length: int) -> bool:
    """Whether a match is part of another word, as "id" is in "valid" and "idle" but not in "userId"."""
    # Letters may follow a longer match, since it is a stem.
    if length <= 2 and text[position].isascii() and text[position + length : position + length + 1].islower():
        return True
    return position > 0 and text[position - 1].islower() and text[position].islower()


def _start_before(text: str, position: int, full_stop: str) -> tuple[int, bool]:
    """Return the start of the sentence or line that holds a match and True, or else a nearby word's and False."""
    earliest = max(position - _MAX_LEAD_IN, 0)
    line_break = text.rfind("\n", earliest, position)
    sentence_end = text.rfind(full_stop, earliest, position)
    is_wrapped_line = line_break > 0 and text[line_break - 1].islower() and text[line_break + 1].islower()
    starts_on_line_above = is_wrapped_line and sentence_end >= 0 and "\n" not in text[sentence_end:line_break]
    if sentence_end > line_break or starts_on_line_above:
        return sentence_end + len(full_stop), True
    if line_break >= 0 or earliest == 0:
        return line_break + 1, True
    start = position - LENGTH // 3
    space = text.find(" ", start, position)
    return max(start, space + 1), False
