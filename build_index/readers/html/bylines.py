"""What a blog's theme puts under the title of each post."""

from selectolax.lexbor import LexborNode

from build_index.readers.html.parsing import ancestors, attribute, remove
from build_index.readers.html.roles import class_words

_BYLINE_WORDS = frozenset({"avatar", "byline"})
_SEPARATORS = ("·", "•", "|")


def remove_byline(title: LexborNode) -> None:
    """Remove the authors' cards and the reading time from the title's `header`. The date says something, and stays."""
    header = next((parent for parent in ancestors(title) if parent.tag == "header"), None)
    if header is None:
        return
    for date in header.css("time"):
        following = date.next
        if following is not None and following.text().strip().startswith(_SEPARATORS):
            while date.next is not None:
                remove(date.next)
    for element in header.css("[class]"):
        is_card = not _BYLINE_WORDS.isdisjoint(class_words(attribute(element, "class")))
        if is_card and element.css_first(title.tag or "") is None:
            remove(element)
