"""Formulas as TeX between dollar signs."""

import re

from selectolax.lexbor import LexborNode

from build_index.document.nodes import MAX_DEPTH, Markup, MathBlock, Node
from build_index.readers.html.parsing import attribute, child_elements, words_in

_DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$(.*)\$", re.DOTALL)
_TEX_FORMS = {
    ("msup", 2): "{}^{{{}}}",
    ("msub", 2): "{}_{{{}}}",
    ("mover", 2): "{}^{{{}}}",
    ("munder", 2): "{}_{{{}}}",
    ("msubsup", 3): "{}_{{{}}}^{{{}}}",
    ("munderover", 3): "{}_{{{}}}^{{{}}}",
    ("mfrac", 2): "\\frac{{{}}}{{{}}}",
    ("mroot", 2): "\\sqrt[{1}]{{{0}}}",
}
_SEPARATORS = {"mtable": " \\\\ ", "mtr": " & "}


def formula(element: LexborNode) -> list[Node]:
    """Read MathML, an image of a formula, or TeX that waits for a script."""
    mathml = element.css_first("math")
    image = element.css_first("img[alt]")
    is_block = element.tag == "div" or "mode=display" in attribute(element, "type")
    if mathml:
        source = mathml.css_first("annotation[encoding*=tex i]")
        tex = source.text() if source else attribute(mathml, "alttext") or _as_tex(mathml, 0)
        is_block = is_block or attribute(mathml, "display") == "block"
    elif image:
        tex = attribute(image, "alt")
    else:
        tex = element.text().strip()
        delimited = _DELIMITED.fullmatch(tex)
        if delimited:
            tex = "".join(filter(None, delimited.groups()))
    lines = [line.strip() for line in tex.split("\n") if line.strip()]
    if not lines:
        return []
    if is_block:
        return [MathBlock("\n".join(["$$", *lines, "$$"]))]
    return [Markup(f"${' '.join(lines)}$")]


def _as_tex(element: LexborNode, depth: int) -> str:
    children = child_elements(element)
    if not children or depth > MAX_DEPTH:
        return words_in(element)
    tag = element.tag or ""
    parts = [_as_tex(child, depth + 1) for child in children]
    form = _TEX_FORMS.get((tag, len(parts)))
    if form:
        return form.format(*parts)
    text = _SEPARATORS.get(tag, " ").join(parts)
    return f"\\sqrt{{{text}}}" if tag == "msqrt" else text
