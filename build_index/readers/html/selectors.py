"""What a CSS selector needs of a page, and how much it weighs."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import tinycss2

Token = Any  # tinycss2 has no type annotations.
Specificity = tuple[int, int, int]

_ANYTHING = ":is(*)"
_COMBINATORS = (">", "+", "~")
_LOGICAL = frozenset({"is", "where", "not", "has"})
# A reader changes each of these by a click, a key or a choice of theme, or a script does so as it starts.
_STATE_PSEUDO_CLASSES = frozenset(
    {"hover", "focus", "focus-within", "focus-visible", "active", "checked", "target", "open", "popover-open"}
)
_STATE_ATTRIBUTE = re.compile(
    r"open|aria-(?:expanded|selected|current|hidden|pressed)|[vx]-cloak|ng-cloak"
    r"|data-(?:[\w-]*-)?(?:state|open|closed|active|selected|expanded|collapsed|theme|scheme|mode)"
)
_STATE_CLASS = re.compile(
    r"in|on|js|no-js|dark|light"
    r"|(?!.*(?:no|not|dont|never)[-_])(?:.*[-_])?"
    r"(?:(?:in)?active|open(?:ed)?|closed|shown?|visible|selected|current|checked|expanded|collapsed)"
)


class Selector(NamedTuple):
    text: str  # with each part that depends on a state replaced by one that always matches
    has_state: bool
    names: frozenset[str]  # the `.class` and `#id` names that the matched element itself must have
    tag: str  # that the matched element must have, if any
    specificity: Specificity

    def fits(self, tag: str | None, names: set[str]) -> bool:
        """Return False if an element with this tag and these names cannot match. It is quicker than matching."""
        return self.tag in {"", tag} and self.names <= names


class _Part(NamedTuple):
    """A simple selector, or what stands between two."""

    text: str
    specificity: Specificity = (0, 0, 0)
    name: str = ""
    tag: str = ""
    has_state: bool = False
    is_combinator: bool = False


def is_state_class(name: str) -> bool:
    return _STATE_CLASS.fullmatch(name) is not None


def without_surrogates(text: str) -> str:
    """A CSS escape may name half of a surrogate pair, which tinycss2 passes on and nothing can encode."""
    return text.encode(errors="replace").decode()


def split_list(tokens: Sequence[Token]) -> list[list[Token]]:
    """Split at each comma, and strip the white space around each item."""
    items: list[list[Token]] = [[]]
    for token in tokens:
        if token == ",":
            items.append([])
        elif token.type != "comment" and (items[-1] or token.type != "whitespace"):
            items[-1].append(token)
    for item in items:
        while item and item[-1].type == "whitespace":
            item.pop()
    return items


def read_selector(tokens: Sequence[Token]) -> Selector:
    parts = list(_parts(tokens))
    last = list(takewhile(lambda part: not part.is_combinator, reversed(parts)))
    names = frozenset(part.name for part in last if part.name)
    tag = "".join(part.tag for part in last)
    ids, classes, types = (sum(part.specificity[place] for part in parts) for place in range(3))
    text = without_surrogates("".join(part.text for part in parts))
    return Selector(text, any(part.has_state for part in parts), names, tag, (ids, classes, types))


def _parts(tokens: Sequence[Token]) -> Iterator[_Part]:
    prefix = ""
    for token in tokens:
        if token in (".", ":"):
            prefix += token.value
        else:
            yield _part(prefix, token)
            prefix = ""


def _part(prefix: str, token: Token) -> _Part:
    text = prefix + token.serialize()
    if prefix == ":" and token.type == "function" and token.lower_name in _LOGICAL:
        return _logical_part(token)
    if _is_state(prefix, token):
        return _Part(_ANYTHING, (0, 1, 0), has_state=True)
    if prefix == "." and token.type == "ident":
        return _Part(text, (0, 1, 0), f".{token.value}")
    if token.type == "hash":
        return _Part(text, (1, 0, 0), f"#{token.value}")
    if prefix or token.type == "[] block":
        return _Part(text, (0, 1, 0))
    if token.type == "ident":
        return _Part(text, (0, 0, 1), tag=token.lower_value)
    return _Part(text, is_combinator=token.type == "whitespace" or token in _COMBINATORS)


def _is_state(prefix: str, token: Token) -> bool:
    if token.type == "[] block":
        name = next((inner.lower_value for inner in token.content if inner.type == "ident"), "")
        return _STATE_ATTRIBUTE.fullmatch(name) is not None
    if token.type != "ident":
        return False
    if prefix == ":":
        return token.lower_value in _STATE_PSEUDO_CLASSES
    return prefix == "." and is_state_class(token.value)


def _logical_part(function: Token) -> _Part:
    choices = [read_selector(choice) for choice in split_list(function.arguments)]
    has_state = any(choice.has_state for choice in choices)
    specificity = max(choice.specificity for choice in choices)
    if function.lower_name == "where":
        specificity = (0, 0, 0)
    if has_state and function.lower_name == "not":
        return _Part(_ANYTHING, specificity, has_state=True)
    arguments = ",".join(choice.text for choice in choices)
    return _Part(f":{function.lower_name}({arguments})", specificity, has_state=has_state)


def nest(tokens: Sequence[Token], parent: str) -> str:
    """Return the selectors of a nested rule as they would be written outside its parent's rule."""
    selectors = []
    for item in split_list(tokens):
        text = tinycss2.serialize(item)
        if not parent:
            selectors.append(text)
        elif "&" in text:
            selectors.append(text.replace("&", f":is({parent})"))
        else:
            selectors.append(f":is({parent}) {text}")
    return ",".join(selectors)
