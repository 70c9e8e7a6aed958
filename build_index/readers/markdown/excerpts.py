"""Choosing the part of a file that an include asks for. Each function gives None if the file has no such part."""

import ast
import re
import textwrap

_MAX_RANGES = 100
_MARKER_OPTIONS = ("start-after", "start-at", "end-before", "end-at")
_RANGE = re.compile(r"(?=[\d:-])(\d{0,9})([:-]?)(\d{0,9})")

# The ways that files mark a region: its first line, its last line, and any such marker.
_EDITOR_REGION = r"(?:#\s?(?:pragma )?|(?://|/\*|<!--|::|REM)\s*#?)"
_REGION_MARKERS = [
    (rf"(?i:{_EDITOR_REGION}region)\s+NAME", rf"(?i:{_EDITOR_REGION}end ?region)(?:\s+NAME|(?!\s+\w))"),
    (r"\bANCHOR:\s*NAME", r"\bANCHOR_END:\s*NAME"),
    (r"-8<-+\s+\[\s*start\s*:\s*NAME", r"-8<-+\s+\[\s*end\s*:\s*NAME"),
    (r"<NAME(?=>)", r"</NAME(?=>)"),
]
_ANY_MARKER = re.compile(
    rf"^\s*(?i:{_EDITOR_REGION}(?:end ?)?region)\b(?! [\w.-]+ +\w)|\bANCHOR(?:_END)?:|-8<-+\s+\[\s*(?:start|end)\s*:"
)
_ANY_REGION_START = re.compile(rf"^\s*(?i:{_EDITOR_REGION}region)\b")


def select_lines(text: str, ranges: str) -> str:
    """Return lines by their numbers from 1, written as `1,5-9`, `3:` or `:7`."""
    lines = text.split("\n")
    selected = []
    for first, separator, last in _RANGE.findall(ranges)[:_MAX_RANGES]:
        start = max(0, int(first or 1) - 1)
        end = int(last or len(lines)) if separator else start + 1
        selected += lines[start:end]
    return "\n".join(selected)


def select_region(text: str, name: str) -> str | None:
    """Return the lines between the markers of a named region, without the markers of regions inside it."""
    lines = text.split("\n")
    whole_name = re.escape(name) + r"(?![\w.]|-\w)"
    for opening, closing in _REGION_MARKERS:
        opener = re.compile(opening.replace("NAME", whole_name))
        start = next((index for index, line in enumerate(lines) if opener.search(line)), None)
        if start is not None:
            region = _until_closer(lines[start + 1 :], re.compile(closing.replace("NAME", whole_name)), name)
            return "\n".join(line for line in region if not _ANY_MARKER.search(line))
    return None


def _until_closer(lines: list[str], closer: re.Pattern[str], name: str) -> list[str]:
    """A closer with no name belongs to the innermost open region."""
    depth = 0
    for index, line in enumerate(lines):
        if closer.search(line) and (depth == 0 or name in line):
            return lines[:index]
        if _ANY_REGION_START.search(line):
            depth += 1
        elif depth and re.search(r"(?i)end ?region", line):
            depth -= 1
    return lines


def select_between(text: str, after: str, before: str) -> str | None:
    """Return the text between two markers, of which either may be empty."""
    if after:
        _, found, text = text.partition(after)
        if not found:
            return None
    if before:
        text, found, _ = text.partition(before)
        if not found:
            return None
    return text


def asks_for_part(options: dict[str, str]) -> bool:
    return any(options.get(name) for name in ("region", "pyobject", "lines", *_MARKER_OPTIONS))


def select(text: str, options: dict[str, str]) -> str | None:
    """Apply the options of an include: `region`, `lines`, `dedent`, and Sphinx's ways to name a part."""
    selected: str | None = text
    if options.get("region"):
        selected = select_region(text, options["region"])
    elif options.get("pyobject"):
        selected = _python_definition(text, options["pyobject"])
    elif any(options.get(name) for name in _MARKER_OPTIONS):
        selected = _between_lines(text, options)
    if selected is not None and options.get("lines"):
        selected = select_lines(selected, options["lines"])
    if selected is not None and "dedent" in options:
        return textwrap.dedent(selected)
    return selected


def _between_lines(text: str, options: dict[str, str]) -> str | None:
    lines = text.split("\n")
    for option in _MARKER_OPTIONS:
        marker = options.get(option, "").strip("\"'")
        if not marker:
            continue
        index = next((index for index, line in enumerate(lines) if marker in line), None)
        if index is None:
            return None
        if option in {"start-after", "end-at"}:
            index += 1
        lines = lines[index:] if option.startswith("start") else lines[:index]
    return "\n".join(lines)


def _python_definition(text: str, name: str) -> str | None:
    try:
        node: ast.AST = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    for part in name.split("."):
        definitions = (child for child in ast.iter_child_nodes(node) if getattr(child, "name", None) == part)
        node = next(definitions, ast.Pass())
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return None
    first = min(item.lineno for item in [node, *node.decorator_list])
    return select_lines(text, f"{first}-{node.end_lineno}")
