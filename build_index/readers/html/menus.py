"""The menus of a page, as nested lists of labels and links."""

from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from build_index.document.nodes import MAX_DEPTH
from build_index.readers.html.parsing import attribute, child_elements, remove, select, words_in
from build_index.readers.html.roles import class_words

_HOLDERS = "nav, aside, [role=navigation], [class*=sidebar i], [id*=sidebar i], .navbar, .menu, ol.chapter"
_MAX_HOLDERS = 20
_CAPTION_WORDS = frozenset({"caption", "heading", "part"})
_LISTS = frozenset({"ul", "ol"})


@dataclass
class MenuItem:
    label: str = ""
    target: str = ""
    children: list["MenuItem"] = field(default_factory=list)


def read_menus(body: LexborNode) -> list[list[MenuItem]]:
    """Return whatever may be the site's navigation, outer elements first."""
    for unseen in select(body, "script, style, svg, select, [data-pagefind-ignore] .sr-only, .visually-hidden"):
        remove(unseen)
    holders = [holder for holder in select(body, _HOLDERS) if holder.tag not in {"body", "a", "li"}]
    holders = [holder for holder in holders if holder.css_first("li") and not holder.css_first("main, article, pre")]
    return [_items(holder, 0) for holder in holders[:_MAX_HOLDERS]]


def _items(parent: LexborNode, depth: int) -> list[MenuItem]:
    """A caption opens a group, which takes what follows it in the same element."""
    if depth >= MAX_DEPTH:
        return []
    items: list[MenuItem] = []
    group = items
    for child in child_elements(parent):
        if _is_caption(child):
            items.append(MenuItem(words_in(child)))
            group = items[-1].children
        elif child.tag == "a":
            group.append(MenuItem(words_in(child), attribute(child, "href")))
        elif child.tag != "li" or _holds_several_entries(child):
            group += _items(child, depth + 1)
        else:
            item = _item(child, depth)
            if group and not item.label:  # A list that is alone in its item belongs to the item before.
                group[-1].children += item.children
            else:
                group.append(item)
    return items


def _holds_several_entries(item: LexborNode) -> bool:
    return item.css_first("ul, ol") is None and sum(bool(words_in(link)) for link in item.css("a[href]")) > 2


def _is_caption(element: LexborNode) -> bool:
    if element.css_first("a[href], ul, ol") or not element.text().strip():
        return False
    is_named = not _CAPTION_WORDS.isdisjoint(class_words(attribute(element, "class")))
    return is_named or element.css_first("h2, h3, h4, h5, h6") is not None


def _item(element: LexborNode, depth: int) -> MenuItem:
    item = MenuItem()
    pending = list(element.iter(include_text=True))[::-1]
    while pending:
        node = pending.pop()
        if node.tag in _LISTS:
            item.children += _items(node, depth + 1)
        elif node.tag == "a" and "href" in node.attrs and words_in(node):
            if not item.target:
                item.label, item.target = words_in(node), attribute(node, "href")
        elif node.is_text_node:
            item.label = item.label or words_in(node)
        else:
            pending += reversed(list(node.iter(include_text=True)))
    return item
