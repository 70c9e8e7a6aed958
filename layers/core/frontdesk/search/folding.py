"""Making the ways in which one word can be written equal."""

import re
import unicodedata

_ASCII_SIGNS_KEPT = "_-.+#"
_ASCII_PUNCTUATION = bytes(byte for byte in range(128) if not (chr(byte).isalnum() or chr(byte) in _ASCII_SIGNS_KEPT))
PUNCTUATION_TO_SPACE = bytes.maketrans(_ASCII_PUNCTUATION, b" " * len(_ASCII_PUNCTUATION))

_ZERO_WIDTH_SPACE = "\u200b"
_HYPHENS = "\u2010\u2011"
_OPTIONAL_MARK = re.compile(
    "[\u0300-\u036f"  # accents that have no letter to combine with, such as stress marks
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew vowel points
    "\u0610-\u061a\u0640\u064b-\u065f\u0670"  # Arabic vowel marks, and the tatweel that stretches a word
    "\ufe00-\ufe0f\U000e0100-\U000e01ef]"  # variation selectors
)
# Unicode does not decompose these letters, yet people type the plain letter for them.
_PLAIN_LETTERS = dict(zip("øłđðħıŧςٱةىیےکہۀ", "olddhitσاهيييكهه", strict=True))
_LIGATURES = str.maketrans({"æ": "ae", "œ": "oe", "þ": "th"})
_ACCENTED = re.compile("[\u00c0-\u02af\u0386-\u03ce\u0439\u0450-\u045f\u0622-\u0629\u0649\u0671-\u06d2\u1e00-\u1fff]")


class _Cleaning(dict[int, str]):
    """A table for `str.translate` that drops invisible and optional marks, and turns punctuation into spaces."""

    def __missing__(self, code: int) -> str:
        cleaned = character = chr(code)
        category = unicodedata.category(character)
        if code < 128:
            cleaned = chr(PUNCTUATION_TO_SPACE[code])
        elif _OPTIONAL_MARK.match(character) or (category == "Cf" and character != _ZERO_WIDTH_SPACE):
            cleaned = ""
        elif character in _HYPHENS:
            cleaned = "-"
        elif category == "Nd":
            cleaned = str(unicodedata.decimal(character))
        elif category[0] not in "LMN":
            cleaned = " "
        if code < 0x10000:  # Rarer characters are not cached, which bounds the table's size.
            self[code] = cleaned
        return cleaned


_CLEANING = _Cleaning()


def clean(text: str) -> str:
    """Return the text's words between spaces. They keep their case and accents, which stemmers need."""
    return unicodedata.normalize("NFKC", text).translate(_CLEANING)


def lower(word: str) -> str:
    return word.replace("İ", "i").casefold()  # Otherwise "İ" would leave its dot as a separate character.


def without_accents(text: str) -> str:
    """Remove accents from text in lower case. It keeps its length, so positions in it stay valid."""
    return _ACCENTED.sub(_plain_letter, text)


def fold(word: str) -> str:
    """Return a clean word in lower case as it is typed on a keyboard that has no accents."""
    if word.isascii():
        return word
    return without_accents(word).translate(_LIGATURES)


def fold_text(text: str) -> str:
    """Return running text in the form in which a term's prefix can be found."""
    text = text.lower()
    if text.isascii():
        return text
    return without_accents(text)


def _plain_letter(accented: re.Match[str]) -> str:
    letter = unicodedata.normalize("NFD", accented[0])[0]
    return _PLAIN_LETTERS.get(letter, letter)
