"""Ranking a caller's capabilities for a query such as "refund my order"."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

from frontdesk.capabilities.declarations import CapabilitySummary
from frontdesk.suggestions import closest_name
from frontdesk.wording import listed

FILLER_WORDS = frozenset(
    """a about all am an and any are at be by can could do does for from how i in into is it its like me my need of on
    or our please should some that the their them these this to us want we what which with would you your""".split()  # noqa: SIM905
)
# APIs and people have different verbs for the same few actions.
SYNONYMS = [
    ["create", "add", "new", "make", "open", "post", "place"],
    ["delete", "remove", "erase", "destroy"],
    ["get", "show", "read", "fetch", "view", "retrieve", "see", "download"],
    ["update", "edit", "change", "modify", "set", "rename"],
    ["list", "search", "find", "show", "browse"],
]
NAME_WEIGHT = 3.0
TEXT_WEIGHT = 1.0
PART_OF_WORD_WEIGHT = 0.3
SYNONYM_FACTOR = 0.6
MAX_SUGGESTIONS = 5

_WORD = re.compile(r"[^\W_]+")
_QUALIFIER = re.compile(r" (for|by|in) .*")


class CapabilityMatches(NamedTuple):
    found: list[CapabilitySummary]  # The best is first.
    hint: str | None


class CapabilityIndex:
    def __init__(self, capabilities: Iterable[CapabilitySummary]) -> None:
        self._capabilities = list(capabilities)
        self._texts: list[str] = []
        self._titles: list[set[str]] = []
        self._weights: dict[str, dict[int, float]] = defaultdict(dict)  # By stem, and then by position in the list.
        for number, capability in enumerate(self._capabilities):
            name = _fold(f"{capability.capability_key} {capability.display_name}")
            text = _fold(f"{capability.category_code} {capability.category_name} {capability.description}")
            for stem in _stems(text):
                self._weights[stem][number] = TEXT_WEIGHT
            for stem in _stems(name):
                self._weights[stem][number] = NAME_WEIGHT
            self._texts.append(f"{name} {text}")
            self._titles.append(_main_stems(capability.display_name))

    def search(self, query: str) -> CapabilityMatches:
        """Find those that have most of the query's words. A word that no capability has is ignored, and named."""
        words = list(dict.fromkeys(_WORD.findall(_fold(query)))) or _fold(query).split()
        words = [word for word in words if word not in FILLER_WORDS] or words
        matches = {word: self._matches(word) for word in words}
        unknown = [word for word in words if not matches[word]]

        scores: dict[int, float] = defaultdict(float)
        word_counts: dict[int, int] = defaultdict(int)
        for weights in matches.values():
            rarity = math.log(1 + len(self._capabilities) / (len(weights) or 1))
            for number, weight in weights.items():
                scores[number] += weight * rarity
                word_counts[number] += 1
        # "Create an issue" is closer to "open an issue" than "Create an issue comment" is.
        asked = set(_stems(" ".join(words)))
        asked |= {synonym for stem in asked for synonym in _synonyms().get(stem, [])}
        for number in scores:
            title = self._titles[number]
            scores[number] *= 1 + len(title & asked) / (len(title) or 1)
        ranked = sorted(scores, key=lambda number: (-round(scores[number], 6), number))
        known_count = len(words) - len(unknown)
        found = [self._capabilities[number] for number in ranked if word_counts[number] > known_count / 2]
        # "Delete my account" must not find whatever else can be deleted.
        if unknown and not any(_names_a_subject(word, matches[word]) for word in words):
            found = []
        return CapabilityMatches(found, self._hint(unknown, ranked, has_results=bool(found)))

    def _matches(self, word: str) -> dict[int, float]:
        """Return how well each capability has the word. A part of a word counts, as some scripts have no spaces."""
        weights = {number: PART_OF_WORD_WEIGHT for number, text in enumerate(self._texts) if word in text}
        for stem in _stems(word):
            for synonym in _synonyms().get(stem, []):
                for number, weight in self._weights.get(synonym, {}).items():
                    weights[number] = max(weights.get(number, 0), weight * SYNONYM_FACTOR)
            for number, weight in self._weights.get(stem, {}).items():
                weights[number] = max(weights.get(number, 0), weight)
        return weights

    def _hint(self, unknown: list[str], ranked: list[int], *, has_results: bool) -> str | None:
        sentences = []
        if unknown:
            sentences.append(f"No capability of this key mentions: {listed(unknown)}.")
        if has_results:
            return " ".join(sentences) or None
        if ranked:
            closest = [self._capabilities[number].capability_key for number in ranked[:MAX_SUGGESTIONS]]
            sentences.append(f"Nothing has most of these words. The closest are: {listed(closest)}.")
        elif unknown:
            vocabulary = set(_WORD.findall(" ".join(self._texts)))
            corrections = [closest_name(word, vocabulary, cutoff=0.8) for word in unknown[:MAX_SUGGESTIONS]]
            if any(corrections):
                sentences.append(f"Did you mean {' '.join(filter(None, corrections))}?")
        if self._capabilities:
            categories = sorted({capability.category_name for capability in self._capabilities})
            sentences.append(f"The categories are: {listed(categories)}.")
        return " ".join([*sentences, "Try other words, or leave out query to list everything."])


def _names_a_subject(word: str, weights: dict[int, float]) -> bool:
    """Return whether the word is no common verb, and some capability has it as a whole word."""
    is_verb = any(stem in _synonyms() for stem in _stems(word))
    return not is_verb and max(weights.values(), default=0) >= TEXT_WEIGHT


def _main_stems(title: str) -> set[str]:
    """Return the stems of a title without its qualifier, such as "for the current user"."""
    words = _WORD.findall(_QUALIFIER.sub("", _fold(title)))
    return set(_stems(" ".join(word for word in words if word not in FILLER_WORDS)))


def _fold(text: str) -> str:
    """Remove differences of case and of Unicode form, so that texts can be compared."""
    return normalize("NFKC", text).casefold()


def _stems(text: str) -> list[str]:
    return _stemmer()(text)


@cache
def _stemmer() -> Callable[[str], list[str]]:
    import tantivy  # Only a search needs it.

    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    return builder.filter(tantivy.Filter.stemmer("english")).build().analyze


@cache
def _synonyms() -> dict[str, list[str]]:
    by_stem: dict[str, list[str]] = defaultdict(list)
    for group in SYNONYMS:
        stems = _stems(" ".join(group))
        for stem in stems:
            by_stem[stem] += stems
    return by_stem
