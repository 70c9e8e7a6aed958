"""Links between pages, rewritten as routes."""

import re

from build_index.markdown.context import BROKEN_LINK, Conversion
from build_index.markdown.myst import site_labels
from build_index.site.links import LinkKind

_EXTERNAL = r"(?!<?(?:[a-zA-Z][a-zA-Z+.-]*:|//))"
_TARGET = r"(<[^<>\n]*>|(?:[^\s()\\]++|\\.|\([^\s()]*\))++)"
_INLINE = re.compile(rf"""\]\(\s*+{_EXTERNAL}{_TARGET}(\s+(?:"[^"\n]*"|'[^'\n]*'))?\s*\)""")
_DEFINITION = re.compile(rf"""(\n[ \t>]*\[(?!\^)[^][\n]+\]:\s{{0,80}}+){_EXTERNAL}{_TARGET}( +["'(].*)? *(?=\n|\Z)""")
_ESCAPED_TARGET = re.compile(r"\]\(https?://(?:[^\s()\\]++|\\[^()])*+\\[()](?:[^\s()\\]|\\.)*+")
_UNLINKED = re.compile(r"\[((?:[^][\\]|\\.|\[[^][]*\]){0,2000}+)\]\0\x03|\0\x03")
_UNSAFE = re.compile('[ ()<>"|`]')


def rewrite(text: str, page: Conversion) -> str:
    def inline(found: re.Match[str]) -> str:
        target = _resolve(found[1], page)
        return "]\0\x03" if target is None else f"]({target}{found[2] or ''})"

    def definition(found: re.Match[str]) -> str:
        target = _resolve(found[2], page)
        return "" if target is None else f"{found[1]}{target}{found[3] or ''}"

    if "\\" in text:
        text = _ESCAPED_TARGET.sub(lambda found: found[0].replace("\\(", "%28").replace("\\)", "%29"), text)
    text = _INLINE.sub(inline, text)
    if "]:" in text:
        text = _DEFINITION.sub(definition, "\n" + text)
    return _UNLINKED.sub(r"\1", text) if "\x03" in text else text


def _resolve(written: str, page: Conversion) -> str | None:
    target = (re.sub(r"\\(\W|_)", r"\1", written) if "\\" in written else written).strip("<>")
    if label := site_labels(page.site).get(target.lstrip("#").lower()):
        return _quote(f"{label[0].route}#{label[1]}")
    link = page.site.links.resolve(target, page.source)
    if link.kind is LinkKind.PAGE:
        return _quote(link.target + (link.anchor and f"#{link.anchor}"))
    if link.kind is LinkKind.OTHER:
        return written if link.target == target or "\0" in target else _quote(link.target)
    if link.kind is LinkKind.MISSING:
        page.count(BROKEN_LINK, link.target)
    return None


def _quote(target: str) -> str:
    return _UNSAFE.sub(lambda char: f"%{ord(char[0]):02X}", target)
