"""What an element is for, going by the words in its class names. Themes differ in their names, but share the words."""

import re
from enum import Enum, auto
from functools import lru_cache


class Role(Enum):
    PLAIN = auto()
    DECORATION = auto()
    ADMONITION = auto()
    FORMULA = auto()
    CODE = auto()  # a code block that is not in `pre`
    SIGNATURE = auto()
    GRID = auto()  # a table that is laid out by a style sheet


ADMONITION_KINDS = ("danger", "error", "warning", "caution", "important", "attention", "tip", "hint", "info", "note")

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ADMONITION = re.compile(r"(?:.*[-_])?(?:admonition(?:block)?|callout|alert|custom-block)|.*-aside|seealso")
_SIGNATURE = re.compile(r"(?:.*[-_])?signature|memproto")
_FORMULAS = frozenset({"math", "katex", "katex-display", "arithmatex"})
# Line numbers, links to source views, and the labels of controls.
_DECORATIONS = frozenset(
    {"permalink", "viewcode-link", "hideme", "out-of-band", "sub-heading"}
    | {"line-numbers-wrapper", "line-numbers-rows", "copybutton", "copy-button", "notable-traits", "MathJax_Preview"}
)
_CONTAINERS = frozenset({"div", "aside", "section", "blockquote"})


@lru_cache(maxsize=4096)
def class_words(classes: str) -> frozenset[str]:
    """Split `theme-doc_tocMobile` into theme, doc, toc and mobile."""
    return frozenset(word.lower() for word in _WORD.findall(classes))


@lru_cache(maxsize=4096)
def role_of(tag: str, classes: str) -> Role:
    names = classes.split()
    if tag != "a" and not _DECORATIONS.isdisjoint(names):
        return Role.DECORATION
    if tag in {"span", "div", "img"} and not _FORMULAS.isdisjoint(names):
        return Role.FORMULA
    if tag not in _CONTAINERS:
        return Role.PLAIN
    if any(name in ADMONITION_KINDS or _ADMONITION.fullmatch(name) for name in names):
        return Role.ADMONITION
    if any(map(_SIGNATURE.fullmatch, names)):
        return Role.SIGNATURE
    if "fragment" in names:
        return Role.CODE
    if "summary-table" in names:
        return Role.GRID
    return Role.PLAIN


@lru_cache(maxsize=4096)
def is_source_link(classes: str) -> bool:
    return not {"srclink", "src", "viewcode-back", "test-arrow"}.isdisjoint(classes.split())
