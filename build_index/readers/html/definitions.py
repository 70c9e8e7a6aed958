"""The definitions of an API reference: the qualified name of each, and its signature."""

import re

from selectolax.lexbor import LexborNode

from build_index.document.nodes import CodeBlock, Node
from build_index.readers.html.anchors import is_permalink
from build_index.readers.html.parsing import attribute, next_element, remove, select, words_in

_MAX_TERM = 120
_SPHINX_DOMAIN = re.compile(r"^(?:c|js|rb|php)\.")
_JAVA_CLASS = re.compile(r"package: ([\w.]+), [\w ]+: ([\w.]+)")
_RUST_ITEM = re.compile(r"[A-Z][\w ]*? ((?:\w+::)*\w+)")
_DOXYGEN_NAME = re.compile(r"[\w:~]+")
_NOT_OF_SIGNATURE = "a[href^='#'], .viewcode-link, .srclink, .notable-traits, br, .where"


def signature_text(element: LexborNode) -> str:
    for inner in select(element, _NOT_OF_SIGNATURE):
        if inner.tag == "br" or "where" in attribute(inner, "class").split():
            inner.insert_before(" ")
        elif not attribute(inner, "href").startswith("#") or is_permalink(inner):
            remove(inner)
    return words_in(element)


def sphinx_name(term: LexborNode) -> str:
    """Return the qualified name that a `dt` defines, if it is a signature. The id qualifies a method by its class."""
    name = term.css_first(".descname, .sig-name")
    if name is None:
        return ""
    short = words_in(name)
    qualified = _SPHINX_DOMAIN.sub("", term.id or "")
    if qualified == short or qualified.endswith(f".{short}"):
        return qualified
    prefix = term.css_first(".descclassname, .sig-prename")
    if short.startswith("-") or prefix is None:
        return ", ".join(words_in(option) for option in select(term, ".descname, .sig-name"))
    return words_in(prefix) + short


def is_defined_term(term: LexborNode) -> bool:
    """Whether a `dt` names something that can be linked to, such as a setting or an entry of a glossary."""
    if "label" in attribute(term, "class").split():  # a footnote
        return False
    text = words_in(term)
    return len(text) <= _MAX_TERM and any(char.isalpha() for char in text)


def page_subject(description: str, title: str) -> str:
    """Return the qualified name of the class or type that a page of Javadoc or rustdoc describes."""
    java = _JAVA_CLASS.search(description)
    if java:
        return f"{java[1]}.{java[2]}"
    rust = _RUST_ITEM.fullmatch(title)
    return rust[1] if rust else ""


def _doxygen_name(heading: LexborNode) -> str:
    item = next_element(heading)
    declaration = item.css_first("td.memname") if item else None
    names = _DOXYGEN_NAME.findall(words_in(declaration)) if declaration else []
    own = heading.text(deep=False).strip().removesuffix("()")
    return next((name for name in reversed(names) if name.rpartition("::")[2] == own), "")


def member_name(heading: LexborNode, anchor: str, subject: str) -> str:
    """Return the qualified name for a heading that shows only a member's own name, as in Javadoc and Doxygen."""
    if "doc-heading" in attribute(heading, "class").split():
        return anchor
    if "memtitle" in attribute(heading, "class").split():
        return _doxygen_name(heading)
    parent = heading.parent
    if subject and parent is not None and "detail" in attribute(parent, "class").split():
        return f"{subject}.{words_in(heading)}"
    return ""


def signature_in_heading(heading: LexborNode) -> list[Node]:
    codes = [code for code in heading.css("code") if not code.css_first(".doc-symbol")]
    signatures = [words_in(code) for code in codes]
    return [CodeBlock(text) for text in signatures if any(sign in text for sign in "(=:")]


def shows_source(details: LexborNode) -> bool:
    """mkdocstrings folds each definition's source under it, which would match most questions about its neighbours."""
    summary = details.css_first("summary")
    return summary is not None and words_in(summary).startswith("Source code in")
