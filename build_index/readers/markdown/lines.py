"""The margins of lines: indentation, quote marks and list markers."""

import re

# Indentation, quote marks and list markers. The bound keeps a line of nothing else from being scanned again and again.
LEAD = r"(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])[ \t]){0,200}+"

_LEAD = re.compile(LEAD)


def lead_before(text: str, position: int) -> str:
    """Return the indentation, quote marks and list markers of the line."""
    start = text.rfind("\n", max(0, position - 2_000), position) + 1
    found = _LEAD.match(text, start, position)
    return found[0] if found else ""


def starts_line(found: re.Match[str]) -> bool:
    line_start = found.start() - len(lead_before(found.string, found.start()))
    return line_start == 0 or found.string[line_start - 1] == "\n"


def ends_line(found: re.Match[str]) -> bool:
    return not found.string[found.end() : found.end() + 200].partition("\n")[0].strip()


def is_alone(found: re.Match[str]) -> bool:
    return starts_line(found) and ends_line(found)


def remove_margin(text: str, lead: str) -> str:
    """Take from every line but the first as much of the lead's indentation and quote marks as it has."""
    if not lead:
        return text
    return re.sub("\n" + "".join(f"{char}?+" for char in _margin_of(lead)), "\n", text)


def add_margin(text: str, lead: str) -> str:
    """Keep every line but the first inside the list item or quote that the lead opens."""
    return text.replace("\n", "\n" + _margin_of(lead))


def _margin_of(lead: str) -> str:
    """Return the lead with spaces in place of its list markers."""
    return re.sub(r"[^>\s]", " ", lead)


def remove_quote_marks(text: str, lead: str) -> str:
    depth = lead.count(">")
    if not depth:
        return text
    return re.sub(rf"\n(?:[ \t]*+> ?){{1,{depth}}}", "\n", text)
