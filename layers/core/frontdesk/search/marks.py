"""Removing Markdown's inline marks from a short range of text. The page's structure does not record them."""

import re

_ESCAPE = re.compile(r"\\(?=[*_#\[\]<>|{}])")
_INLINE = re.compile(r"(?P<ticks>`+)(?P<code>[^`].*?)(?P=ticks)(?!`)|\\[*_#\[\]<>|{}`]|(?P<stars>\*+)", re.DOTALL)
_CONTEXT = 300  # how far outside the range a mark's partner is looked for


def without_marks(text: str, start: int, end: int) -> str:
    """Return a range of text without emphasis, escapes or backticks. A code span keeps every character in it."""
    piece = text[start:end]
    # Each test for a character is much faster than the work that it guards.
    if "*" in piece or ("\\" in piece and "`" in text):
        kept = []
        for mark_start, mark_end in _marks_around(text, start, end):
            if start < mark_end and mark_start < end:
                kept.append(text[start:mark_start])
                start = mark_end
        piece = "".join(kept) + text[start:end]
    else:
        piece = piece.replace("`", "")
        if "\\" in piece:
            piece = _ESCAPE.sub("", piece)
    return piece


def _marks_around(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Return the ranges of the marks in the paragraphs that overlap a range, in order."""
    earliest = max(start - _CONTEXT, 0)
    position = max(text.rfind("\n\n", earliest, start), earliest)
    marks = []
    while position < end:
        paragraph_end = text.find("\n\n", position + 1, end + _CONTEXT)
        if paragraph_end < 0:
            paragraph_end = end + _CONTEXT
        marks += _marks_in_paragraph(text, position, paragraph_end)
        position = paragraph_end
    return sorted(marks)


def _marks_in_paragraph(text: str, start: int, end: int) -> list[tuple[int, int]]:
    marks = []
    openers: dict[str, tuple[int, int]] = {}
    for found in _INLINE.finditer(text, start, end):
        left, right = found.span()
        stars = found["stars"]
        if found["code"]:
            marks += [found.span("ticks"), (found.end("code"), right)]
        elif not stars:
            marks.append((left, left + 1))
        else:
            before = text[left - 1 : left] or " "
            after = text[right : right + 1] or " "
            if stars in openers and _is_emphasis_edge(stars, inner=before, outer=after):
                marks += [openers.pop(stars), (left, right)]
            elif _is_emphasis_edge(stars, inner=after, outer=before):
                openers[stars] = (left, right)
    return marks


def _is_emphasis_edge(stars: str, *, inner: str, outer: str) -> bool:
    """Whether stars between these characters open or close emphasis. Those in `a*b`, `f(**a)` and `src/*` stay."""
    if inner.isspace() or outer == "/" or (inner == "/" and stars == "*"):
        return False
    touches_word = outer.isascii() and outer.isalnum()
    return not touches_word or (stars != "*" and inner.isalnum())
