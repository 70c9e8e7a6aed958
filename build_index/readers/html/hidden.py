"""Removing what a page does not show, and its controls. What a click would show is kept."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from build_index.document.visibility import has_hiding_attributes
from build_index.readers.html.cascade import HIDDEN_BY
from build_index.readers.html.parsing import ancestors, attribute, remove, select, words_in
from build_index.readers.html.roles import class_words

FOLDING_TITLES = frozenset({"h2", "h3", "h4", "h5", "h6", "dt"})

_NEVER_READ = frozenset({"style", "template", "noscript", "textarea", "select", "dialog", "datalist"})
# In mdBook, `.boring` marks the lines that a sample hides.
_HIDING_CLASSES = frozenset({"hidden", "is-hidden", "d-none", "sr-only", "visually-hidden", "invisible", "boring"})
_SUSPECTS = ", ".join(
    [
        "script, button, [hidden], [style*=none i], [style*=hidden i], [aria-hidden=true], [data-pagefind-ignore]",
        *sorted(_NEVER_READ),
        "[class*=hidden]",  # Each selector costs a walk of the page, and this one stands for several.
        *(f".{name}" for name in sorted(_HIDING_CLASSES) if "hidden" not in name),
    ]
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:(?:sm|md|lg|xl):|d-(?:sm|md|lg|xl)-)(?:block|flex|grid|inline|table)")
_STREAMED_PART = re.compile(r"S:[0-9a-f]+")  # React sends a part of a page hidden, and a script moves it into place.
_MAX_CODE_CAPTION = 100


class Gap(NamedTuple):
    """Where an element stood that only a style sheet hides."""

    marker: LexborNode  # an empty element, which goes with the frame if it stands in the frame
    element: LexborNode
    selector: str


def remove_hidden(body: LexborNode, panels: set[int], *, has_marks: bool) -> list[Gap]:
    """`panels` has the `mem_id` of each tab's panel, which is hidden only until its tab is chosen.

    `has_marks` says whether any element was marked as hidden by a style sheet.
    """
    suspects = select(body, _SUSPECTS)
    openers = [element for element in suspects if element.tag == "button" and "aria-expanded" in element.attrs]
    opened_ids = {attribute(button, "aria-controls") for button in openers} - {""}
    # Inner elements go first, so that each is judged by what it shows.
    for element in reversed(suspects):
        opens_on_click = element.mem_id in panels or element.id in opened_ids
        if element.tag != "body" and _is_left_out(element, opens_on_click):
            remove(element)
    marked = body.css(f"[{HIDDEN_BY}]") if has_marks else []
    return [_leave_gap(element) for element in marked if element.mem_id not in panels]


def _leave_gap(element: LexborNode) -> Gap:
    element.insert_before(element.parser.create_node("template"))
    marker = element.prev or element  # What is inserted is a copy.
    remove(element)
    return Gap(marker, element, attribute(element, HIDDEN_BY))


def _is_left_out(element: LexborNode, opens_on_click: bool) -> bool:
    if element.tag in _NEVER_READ:
        return True
    props = element.attributes
    if element.tag == "script":
        return not (props.get("type") or "").startswith("math/tex")
    if element.tag == "button":
        return not _is_title(element)
    if "data-pagefind-ignore" in props and not (_is_code_block(element) or _is_file_tree(element)):
        return True
    if opens_on_click or _STREAMED_PART.fullmatch(props.get("id") or ""):
        return False
    classes = props.get("class") or ""
    if not _HIDING_CLASSES.isdisjoint(classes.split()) and not _SHOWN_WHEN_WIDE.search(classes):
        return True
    return props.get("aria-hidden") == "true" or has_hiding_attributes(props)


def _is_title(button: LexborNode) -> bool:
    """A button may hold the words of a heading that unfolds, or those of a column that can be sorted."""
    parent = next(ancestors(button))
    if parent.tag == "th":
        return words_in(parent) == words_in(button)
    return parent.tag in FOLDING_TITLES and "aria-expanded" in button.attrs


def _is_file_tree(element: LexborNode) -> bool:
    """A theme marks these for the same reason as code blocks, and the text around one refers to it."""
    return {"file", "tree"} <= class_words(f"{element.tag} {attribute(element, 'class')}")


def _is_code_block(element: LexborNode) -> bool:
    """Some themes mark every code block, only to keep code out of their search."""
    blocks = element.css("pre")
    if len(blocks) != 1 or not attribute(element, "class"):
        return False
    beside_code = len(element.text(strip=True)) - len(blocks[0].text(strip=True))
    return beside_code < _MAX_CODE_CAPTION and element.css_first("p") is None
