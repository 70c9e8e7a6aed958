"""Scanner rules for the includes that are blocks of their own: `<<< file`, `{* file *}` and DocFX's `[!INCLUDE]`."""

import re

from build_index.readers.markdown.cursor import Cursor
from build_index.readers.markdown.spans import Family, Span, TagSpan

_ARROWS = re.compile(r"<<< +(\S+?\.\w+)(?:#([\w.-]+))?(?: ?\{([^{}\n]*)\})?(?: ?\[(.*)\])?[ \t]*$", re.MULTILINE)
_STARS = re.compile(r"\{\* +(\S*\.\w+)([^{}\n]*) \*\}")
_DOCFX_INCLUDE = re.compile(r"\[!(?i:include) ?\[[^\]\n]*\]\(([^()\s]+)\)\]")
_DOCFX_CODE = re.compile(r"""\[!code-?([\w+#-]*) ?\[[^\]\n]*\]\(([^()\s#?]+)([#?][^()\s]*)?(?: "[^"\n]*")?\)\]""")


def arrows(cursor: Cursor, position: int) -> Span | None:
    """VitePress shows the file as code. Numbers in the braces only highlight lines."""
    found = cursor.match(_ARROWS, position)
    if not found:
        return None
    file, region, options, _ = found.groups("")
    language = re.search(r"[A-Za-z][\w#+-]*", options)
    target = f"{file}#{region}" if region else file
    return _include(found, file=target, lang=language[0] if language else file.rpartition(".")[2])


def stars(cursor: Cursor, position: int) -> Span | None:
    found = cursor.match(_STARS, position)
    if not found or not cursor.is_alone(*found.span()):
        return None
    lines = re.search(r"ln\[([\d:,]+)\]", found[2])
    return _include(found, file=found[1], lines=lines[1] if lines else "")


def docfx(cursor: Cursor, position: int) -> Span | None:
    found = cursor.match(_DOCFX_INCLUDE, position)
    if found:
        return _include(found, file=found[1])
    found = cursor.match(_DOCFX_CODE, position)
    if not found:
        return None
    language, file, part = found.groups("")
    lines = re.search(r"^#(L\d+(?:-L\d+)?)$|range=([\d,-]+)", part)
    if lines:
        return _include(found, file=file, lang=language, lines=(lines[1] or lines[2]).replace("L", ""))
    region = re.search(r"(?:^#|name=)([\w.-]+)", part)
    return _include(found, file=file, lang=language, region=region[1] if region else "")


def _include(found: re.Match[str], **props: str) -> TagSpan:
    return TagSpan(found.start(), found.end(), Family.DIRECTIVE, "include", props)
