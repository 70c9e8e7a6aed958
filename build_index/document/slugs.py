"""Each generator's rule for turning a heading into an anchor."""

import re
import unicodedata
from collections import Counter

from build_index.syntax import MarkdownSettings, SlugRule

_EMOJI_NAME = re.compile(r"(?<![\w:]):[a-z][a-z0-9_+-]*:(?![\w:])")
# GitHub keeps letters, marks, decimal digits, letter-like numbers and connectors such as `_`.
_KEPT_BY_GITHUB = frozenset({"Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc", "Me", "Nd", "Nl", "Pc"})


def github_slug(heading: str) -> str:
    heading = heading.lower()
    if heading.isascii():
        return re.sub(r"[^\w -]", "", heading).replace(" ", "-")
    return "".join(char for char in heading if char in " -" or _is_kept_by_github(char)).replace(" ", "-")


def _is_kept_by_github(char: str) -> bool:
    # Letters in circles and squares count as symbols, but Unicode also calls them alphabetic.
    return unicodedata.category(char) in _KEPT_BY_GITHUB or char.islower() or char.isupper()


def sphinx_slug(heading: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", _as_ascii(heading.lower())).lstrip("-0123456789").rstrip("-")


def _mintlify_slug(heading: str) -> str:
    words = re.sub(r"""[?,;:!'"()\[\]{}`*]""", "", heading.lower())
    return re.sub(r"[\s.-]+", "-", words).strip("-_")


def _mkdocs_slug(heading: str, separator: str) -> str:
    words = re.sub(r"[^\w\s-]", "", _as_ascii(heading)).strip().lower()
    return separator.join(re.split(rf"[{re.escape(separator)}\s]+", words))


def _vitepress_slug(heading: str) -> str:
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", heading))
    words = re.sub(r"[\s!-/:-@\[-`{-~“”‘’]+", "-", letters).strip("-").lower()
    return f"_{words}" if words[:1].isdigit() else words


def _as_ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


class Slugger:
    """Gives each heading of one page an anchor that no earlier one has."""

    def __init__(self, settings: MarkdownSettings) -> None:
        self._rule = settings.slug_rule
        self._separator = settings.slug_separator
        self._repeats: Counter[str] = Counter()
        self._is_mkdocs = self._rule in {SlugRule.MKDOCS, SlugRule.MKDOCS_UNICODE}
        if self._is_mkdocs:
            self.reserve("")  # A heading with no Latin letter becomes _1, _2 and so on.

    def reserve(self, anchor: str) -> None:
        self._repeats.setdefault(anchor, 0)

    def anchor(self, heading: str) -> str:
        anchor = slug = self._slug(heading)
        separator = "_" if self._is_mkdocs else "-"
        first_number = 2 if self._rule is SlugRule.MINTLIFY else 1
        while anchor in self._repeats:
            anchor = f"{slug}{separator}{self._repeats[slug] + first_number}"
            self._repeats[slug] += 1
        self.reserve(anchor)
        return anchor

    def _slug(self, heading: str) -> str:
        if self._is_mkdocs or self._rule is SlugRule.VITEPRESS:
            heading = _EMOJI_NAME.sub("", heading).strip()
        match self._rule:
            case SlugRule.BLUME:
                return github_slug(heading).rstrip("-")
            case SlugRule.MINTLIFY:
                return _mintlify_slug(heading)
            case SlugRule.MKDOCS:
                return _mkdocs_slug(heading, self._separator)
            case SlugRule.MKDOCS_UNICODE:
                return github_slug(heading.replace(" ", self._separator))
            case SlugRule.SPHINX:
                return sphinx_slug(heading)
            case SlugRule.VITEPRESS:
                return _vitepress_slug(heading)
        return github_slug(heading)
