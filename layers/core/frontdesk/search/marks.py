"""Removing Markdown's inline marks from a short range of text. The page's structure does not record them."""

import re

_ESCAPE = re.compile(r"\\(?=[*_#\[\]<>|{}])")
_RUN = re.compile(r"[`*\\](?:(?<=`)`*|(?<=\*)\**|[*_#\[\]<>|{}`])")  # backticks, stars or an escape
_LONGEST_RUN = 3
_CONTEXT = 300  # how far outside the range a mark's partner is looked for


def without_marks(text: str, start: int, end: int) -> str:
    """Return a range of text without emphasis, escapes or backticks. A code span keeps every character in it."""
    piece = text[start:end]
    # Each test for a character is much faster than the work that it guards.
    if "*" in piece or ("\\" in piece and "`" in text[max(start - _CONTEXT, 0) : end]):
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
    """Return the ranges of the marks in a range and before it, in order."""
    earliest = max(start - _CONTEXT, 0)
    position = max(text.rfind("\n\n", earliest, start), earliest)
    latest = end + _CONTEXT
    marks = []
    openers: dict[str, int] = {}  # where each run of stars that is still open starts
    while found := _RUN.search(text, position, latest if openers else end + _LONGEST_RUN):
        run = found[0]
        left, position = found.span()
        if run[0] == "\\":
            marks.append((left, left + 1))
        elif run[0] == "`":
            closer = text.find(run, position, latest)
            if closer >= 0 and "\n\n" not in text[position:closer]:
                marks += [(left, position), (closer, closer + len(run))]
                position = closer + len(run)
        else:
            before = text[left - 1 : left] or " "
            after = text[position : position + 1] or " "
            opener = openers.get(run)
            if opener is not None and _is_emphasis_edge(run, before, after) and "\n\n" not in text[opener:left]:
                marks += [(opener, opener + len(run)), (left, position)]
                del openers[run]
            elif _is_emphasis_edge(run, after, before):
                openers[run] = left
    return sorted(marks)


def _is_emphasis_edge(stars: str, inner: str, outer: str) -> bool:
    """Whether stars between these characters open or close emphasis. Those in `a*b`, `f(**a)` and `src/*` stay."""
    if inner.isspace() or outer == "/" or (inner == "/" and stars == "*"):
        return False
    touches_word = outer.isascii() and outer.isalnum()
    return not touches_word or (stars != "*" and inner.isalnum())
