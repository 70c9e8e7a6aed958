"""The rules of a style sheet that hide or show elements."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import tinycss2

from build_index.readers.html.selectors import Selector, Token, nest, read_selector, split_list, without_surrogates

MAX_SHEET_BYTES = 5_000_000
_MAX_SELECTOR = 20_000  # characters; nested rules can double a selector at each level
_HIDING_VALUES = {"display": {"none"}, "visibility": {"hidden", "collapse"}}
_GROUPS = frozenset({"media", "supports", "layer", "container", "scope"})
_EVERY_SCREEN = frozenset({"", "all", "screen", "only screen", "only all", "not print"})


class StyleSheetError(Exception):
    """Its text completes a sentence that starts with the sheet's name."""


class DisplayRule(NamedTuple):
    selector: Selector
    property: str
    value: str
    hides: bool
    is_conditional: bool  # It holds only in print, or on some screens or browsers.
    is_important: bool
    is_layered: bool


class SheetLink(NamedTuple):
    address: str
    is_conditional: bool


class StyleSheet(NamedTuple):
    imports: list[SheetLink]
    rules: list[DisplayRule]


class _Context(NamedTuple):
    selectors: str = ""
    is_conditional: bool = False
    is_layered: bool = False


def is_for_every_screen(media: str) -> bool:
    return any(" ".join(query.split()) in _EVERY_SCREEN for query in media.lower().split(","))


def linked_sheet(link: Mapping[str, str | None]) -> SheetLink | None:
    """Return the sheet that a `link` element with these attributes applies, if any."""
    relations = (link.get("rel") or "").lower().split()
    address = (link.get("href") or "").strip()
    # To load a sheet without blocking the page, sites link it as a preload or for print, and switch it on afterwards.
    on_load = link.get("onload") or ""
    is_sheet = "stylesheet" in relations or "stylesheet" in on_load
    if not is_sheet or not address or "alternate" in relations or "disabled" in link:
        return None
    return SheetLink(address, "media" not in on_load and not is_for_every_screen(link.get("media") or ""))


def read_style_sheet(css: bytes) -> StyleSheet:
    if len(css) > MAX_SHEET_BYTES:
        raise StyleSheetError(f"is larger than {MAX_SHEET_BYTES // 1_000_000} MB")
    try:
        nodes, _ = tinycss2.parse_stylesheet_bytes(css, skip_comments=True, skip_whitespace=True)
        imports = [node for node in nodes if node.type == "at-rule" and node.lower_at_keyword == "import"]
        return StyleSheet([_import(node.prelude) for node in imports], list(_rules(nodes, _Context())))
    except RecursionError as error:
        raise StyleSheetError("is nested too deeply") from error


def _import(prelude: Sequence[Token]) -> SheetLink:
    tokens = [token for token in prelude if token.type != "whitespace"]
    target = tokens[:1]
    if target and target[0].type == "function":
        target = target[0].arguments
    address = next((token.value for token in target if token.type in {"url", "string"}), "")
    conditions = (token.serialize() for token in tokens[1:])
    media = " ".join(condition for condition in conditions if not condition.startswith("layer"))
    return SheetLink(without_surrogates(address), not is_for_every_screen(media))


def _rules(nodes: Sequence[Token], context: _Context) -> Iterator[DisplayRule]:
    for node in nodes:
        if node.type == "declaration" and node.lower_name in _HIDING_VALUES and context.selectors:
            yield from _declared(node, context)
        elif node.type == "qualified-rule" and any(map(_may_matter, node.content)):
            selectors = nest(node.prelude, context.selectors)
            if context.selectors and len(selectors) > _MAX_SELECTOR:
                raise StyleSheetError("is nested too deeply")
            yield from _rules(tinycss2.parse_blocks_contents(node.content), context._replace(selectors=selectors))
        elif node.type == "at-rule" and node.lower_at_keyword in _GROUPS and node.content:
            yield from _rules(tinycss2.parse_blocks_contents(node.content), _inside(node, context))


def _may_matter(token: Token) -> bool:
    """Most rules set neither property, and need not be parsed further."""
    return bool(token.type == "{} block" or (token.type == "ident" and token.lower_value in _HIDING_VALUES))


def _inside(group: Token, context: _Context) -> _Context:
    condition = tinycss2.serialize(group.prelude).strip().lower()
    if group.lower_at_keyword == "layer":
        return context._replace(is_layered=True)
    if group.lower_at_keyword == "media" and is_for_every_screen(condition):
        return context
    if group.lower_at_keyword == "supports" and not condition.startswith("not"):
        return context
    return context._replace(is_conditional=True)


def _declared(declaration: Token, context: _Context) -> Iterator[DisplayRule]:
    name = declaration.lower_name
    hides = any(token.type == "ident" and token.lower_value in _HIDING_VALUES[name] for token in declaration.value)
    value = tinycss2.serialize(declaration.value).strip().lower()
    for tokens in filter(None, split_list(tinycss2.parse_component_value_list(context.selectors))):
        selector = read_selector(tokens)
        yield DisplayRule(
            selector, name, value, hides, context.is_conditional, declaration.important, context.is_layered
        )
