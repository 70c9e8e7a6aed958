"""Built pages that give an agent nothing."""

import re

from selectolax.lexbor import LexborNode

from build_index.diagnostics import Diagnostics, Loss, Severity
from build_index.document.inline import literal_text, omission_mark
from build_index.document.nodes import Node, Omission, Paragraph
from build_index.document.tree import is_blank
from build_index.readers.html.parsing import attribute
from build_index.readers.html.tabs import UNFILLED
from build_index.site.sources import SourceFile

NEEDS_JAVASCRIPT = Loss(
    Severity.PAGES,
    "Pages are empty without JavaScript",
    "Have the site render them when it is built, or add them to content.exclude. If their script only shows Markdown "
    "files, as Docsify does, give Frontdesk those files.",
)
NOT_SELECTED = Loss(
    Severity.PAGES,
    "content.selector matches nothing on these pages",
    "Correct the selector, or add them to content.exclude.",
)
NO_CONTENT = Loss(
    Severity.EMPTY_PAGES,
    "Pages have no content",
    "Build the site again, say with content.selector where their content is, or add them to content.exclude.",
)
EMPTY_TABS = Loss(
    Severity.PARTS,
    "Tabs or accordions lack their content without JavaScript",
    "Have the site write every panel into its HTML, with an option such as forceMount, or have it publish Markdown "
    "copies of its pages and an llms.txt that lists them.",
)
HIDDEN_TEXT = Loss(
    Severity.PARTS,
    "Left out text that the site's style sheets hide with",
    "If that is right, add these selectors to content.remove. If a click shows the text, give it an id, and name that "
    "in the aria-controls of what is clicked.",
)

_PLACEHOLDER = re.compile(
    r"\W*(?:loading|please wait)[^.]{0,30}\W*|.{0,80}\b(?:enable|requires?) javascript.{0,80}", re.I
)


def awaits_script(blocks: list[Node], roots: list[LexborNode], has_title: bool) -> bool:
    """Whether a page that has a script leaves it to fill the content. A page may also just be a title."""
    if not is_blank(blocks):
        return len(blocks) < 3 and bool(_PLACEHOLDER.fullmatch(literal_text(blocks)))
    if not has_title:
        return True
    elements = (element for root in roots for element in root.traverse())
    places = (
        element for element in elements if "-" in (element.tag or "")[1:] or (element.tag == "div" and element.id)
    )
    return any(not place.text().strip() for place in places)


def mark_unfilled(roots: list[LexborNode], source: SourceFile, diagnostics: Diagnostics) -> None:
    for part in (part for root in roots for part in root.css(f"[{UNFILLED}]")):
        part.insert_child(omission_mark(f"{attribute(part, UNFILLED)} that needs JavaScript"))
        diagnostics.lose_once(EMPTY_TABS, source.name)


def mark_unrendered(source: SourceFile, diagnostics: Diagnostics) -> list[Node]:
    diagnostics.lose(NEEDS_JAVASCRIPT, source.name)
    return [Paragraph([Omission("content that needs JavaScript")])]


def mark_unselected(source: SourceFile, diagnostics: Diagnostics) -> list[Node]:
    diagnostics.lose(NOT_SELECTED, source.name)
    return [Paragraph([Omission("content that was not selected")])]
