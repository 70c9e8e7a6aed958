"""Finding what a page's style sheets hide from every reader.

An element counts as hidden if a rule hides it on every screen and in every state, and nothing can show it: no stronger
rule, for whatever screen or state, and no control on the page.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from selectolax.lexbor import LexborNode, SelectolaxError

from build_index.readers.html.css import DisplayRule
from build_index.readers.html.layout import ClassLayout
from build_index.readers.html.parsing import ancestors, attribute, child_elements, previous_element
from build_index.readers.html.selectors import Selector, Specificity, is_state_class

HIDDEN_BY = "data-frontdesk-hidden-by"  # Its value is the selector that hides the element.

_TARGET_ATTRIBUTES = ("aria-controls", "data-target", "data-bs-target", "popovertarget", "onclick", "href")
_CONTROLS = (
    "[aria-controls], [data-target], [data-bs-target], [popovertarget], [onclick], [data-toggle], [data-bs-toggle]"
)
_SCRIPT_LOOKUP = re.compile(r"(?:getElementById|getElementsByClassName|querySelector(?:All)?|\$)\(\s*['\"]([^'\"]+)")
_NAME = re.compile(r"[\w-]+")
_SHOWING_STYLE = re.compile(r"(display|visibility)\s*:\s*(?!none|hidden|collapse)\w", re.IGNORECASE)
_NAMES_SOMETHING = re.compile(r"[.#\[]")
_NAMING_ATTRIBUTE = re.compile(r' (class|id)="([^"]*)"')  # as lexbor writes it
_NAME_PREFIXES = {"class": ".", "id": "#"}
_FEW_RULES = 20


class _RankedRule(NamedTuple):
    rank: tuple[bool, bool, Specificity, int]  # Of two rules for one property, the higher one wins.
    rule: DisplayRule


class Cascade:
    """The rules of all of a page's style sheets. Pages that have the same sheets share one."""

    def __init__(self, rules: Sequence[DisplayRule]) -> None:
        self.layout = ClassLayout(rules)
        self._hiding: list[_RankedRule] = []
        self._showing: dict[str, list[_RankedRule]] = defaultdict(list)  # by a name that the element must have
        for order, rule in enumerate(rules):
            selector = rule.selector
            ranked = _RankedRule((rule.is_important, not rule.is_layered, selector.specificity, order), rule)
            if rule.hides and not rule.is_conditional and not selector.has_state:
                self._hiding.append(ranked)
            # With its state taken out, a selector such as `.active` would match every element.
            elif not rule.hides and (not selector.has_state or _NAMES_SOMETHING.search(selector.text)):
                self._showing[min(selector.names, default="")].append(ranked)

    def mark_hidden(self, body: LexborNode) -> bool:
        """Give each hidden element the attribute `HIDDEN_BY`, and return whether there is any."""
        has_marks = False
        page = _StyledPage(body)
        for hiding in self._hiding_rules(body):
            for element in _matches(body, hiding.rule.selector):
                if _says_something(element) and not self._can_be_shown(element, hiding, page):
                    element.attrs[HIDDEN_BY] = hiding.rule.selector.text
                    has_marks = True
        return has_marks

    def _hiding_rules(self, body: LexborNode) -> list[_RankedRule]:
        """Each rule costs a walk of the page. Where there are many, it pays to learn first which names the page has."""
        if len(self._hiding) <= _FEW_RULES:
            return self._hiding
        values = set(_NAMING_ATTRIBUTE.findall(body.html or ""))
        names = {_NAME_PREFIXES[kind] + name for kind, value in values for name in html.unescape(value).split()}
        return [ranked for ranked in self._hiding if ranked.rule.selector.names <= names]

    def _can_be_shown(self, element: LexborNode, hiding: _RankedRule, page: "_StyledPage") -> bool:
        if _is_maths(element) or _style_shows(element, hiding.rule):
            return True
        names = _names_of(element)
        for rank, rule in (ranked for name in ("", *names) for ranked in self._showing.get(name, ())):
            is_rival = rank > hiding.rank and rule.property == hiding.rule.property
            if is_rival and rule.selector.fits(element.tag, names) and _is_matched(element, rule.selector):
                return True
        return page.has_control_for(element, names) or page.is_one_of_a_set(element, hiding.rule.selector)


class _StyledPage:
    def __init__(self, body: LexborNode) -> None:
        self._body = body
        self._chosen: dict[int, set[str]] = {}

    def has_control_for(self, element: LexborNode, names: set[str]) -> bool:
        """Whether something to click names the element, or stands directly before it."""
        previous = previous_element(element)
        if previous is not None and _is_clicked(previous):
            return True
        return any(name[1:] in self._controlled_names for name in names)

    @cached_property
    def _controlled_names(self) -> set[str]:
        texts = [attribute(control, name) for control in self._body.css(_CONTROLS) for name in _TARGET_ATTRIBUTES]
        for script in self._body.parser.css("script"):
            code = script.text()
            if "click" in code:
                texts += _SCRIPT_LOOKUP.findall(code)
        return set(_NAME.findall(" ".join(texts)))

    def is_one_of_a_set(self, element: LexborNode, selector: Selector) -> bool:
        """Whether the rule also covers a sibling that is marked as the chosen one, as with tabs and slides."""
        parent = next(ancestors(element))
        if parent.mem_id not in self._chosen:
            self._chosen[parent.mem_id] = set(_names_of_chosen(parent))
        return bool(selector.names) and selector.names <= self._chosen[parent.mem_id]


def _is_clicked(element: LexborNode) -> bool:
    if attribute(element, "role") == "tab":  # It opens its panel, and not the next tab.
        return False
    return element.tag == "button" or "aria-expanded" in element.attrs or "onclick" in element.attrs


def _names_of_chosen(parent: LexborNode) -> Iterator[str]:
    for child in child_elements(parent):
        if any(map(is_state_class, attribute(child, "class").split())):
            yield from _names_of(child)


def _matches(root: LexborNode, selector: Selector) -> list[LexborNode]:
    """Return the matches in order, so that `root` comes first if it is one."""
    try:
        return root.css(selector.text)
    except SelectolaxError:  # A browser also skips a selector that it does not know.
        return []


def _is_matched(element: LexborNode, selector: Selector) -> bool:
    return any(first.mem_id == element.mem_id for first in _matches(element, selector)[:1])


def _names_of(element: LexborNode) -> set[str]:
    names = {f".{name}" for name in attribute(element, "class").split()}
    if element.id:
        names.add(f"#{element.id}")
    return names


def _says_something(element: LexborNode) -> bool:
    """A sign such as ¶ gives nothing away, and leads to its heading's anchor."""
    if element.tag == "body":  # Some sites hide it until their script has run.
        return False
    text = element.text()
    return any(map(str.isalnum, text)) or (not text.strip() and element.css_first("img") is not None)


def _style_shows(element: LexborNode, rule: DisplayRule) -> bool:
    shown = _SHOWING_STYLE.findall(attribute(element, "style").lower())
    return rule.property in shown and not rule.is_important


def _is_maths(element: LexborNode) -> bool:
    """A formula is often drawn by other means, and its MathML hidden."""
    if any(parent.tag == "math" for parent in (element, *ancestors(element))):
        return True
    children = child_elements(element)
    return len(children) == 1 and children[0].tag == "math" and not element.text(deep=False).strip()
