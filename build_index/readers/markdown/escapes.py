"""Dropping escapes and entities that mean nothing to a reader, and only cost tokens and break up words."""

import html
import re

from build_index.readers.markdown.fences import fenced_ranges, is_in

_ENTITY = re.compile(r"(?<!\\)&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_UNDERSCORE_IN_WORD = re.compile(r"\\(?=_[^\W_])(?<=[^\W_]\\)")
_ESCAPED_SENTENCE_END = re.compile(r"\\\.(?<=[^\s\d\\]\\\.)(?: [A-Z]| *$)", re.MULTILINE)
# A power or a TeX command, before the parenthesis closes.
_FORMULA = re.compile(r"\\\((?:(?!\\\)).){0,300}?(?:[\w}]\^[\w{]|\\[A-Za-z])", re.DOTALL)


def escapes_everything(text: str) -> bool:
    """Whether a tool wrote the page and escaped all its punctuation. On other pages, `\\(` opens a formula."""
    found = _ESCAPED_SENTENCE_END.search(text)
    if not found:
        return False
    # No person escapes the end of a sentence, but a pattern in a code block may end in the same way.
    return not is_in(fenced_ranges(text[: found.end()]), found.start())


def tidy(markdown: str, escapes_parentheses: bool) -> str:
    """The writer puts back the escapes that the start of a line needs."""
    tidied = markdown.replace("\\.", ".")
    if "\\" in tidied:
        if "\\\\" in markdown:
            return "\\\\".join(tidy(part, escapes_parentheses) for part in markdown.split("\\\\"))
        tidied = _unescape_rarer_marks(tidied, escapes_parentheses)
    if "&" in tidied:
        tidied = _ENTITY.sub(_decode, tidied)
    return tidied


def _unescape_rarer_marks(markdown: str, escapes_parentheses: bool) -> str:
    if "<!" not in markdown:  # There the escape keeps a comment from forming.
        markdown = markdown.replace("\\-", "-")
    if "\\_" in markdown:
        markdown = _UNDERSCORE_IN_WORD.sub("", markdown)
    if escapes_parentheses and "\\" in markdown and not _FORMULA.search(markdown):
        # After a bracket, a bare parenthesis would make a link.
        markdown = markdown.replace("\\(", "(").replace("\\)", ")").replace("](", "]\\(")
    return markdown


def _decode(entity: re.Match[str]) -> str:
    char = html.unescape(entity[0]).replace("\xa0", " ")
    if len(char) != 1 or not char.isprintable():
        return entity[0]
    following = entity.string[entity.end() : entity.end() + 32]
    is_markup = (
        char in "*_`[]\\~"
        or (char == "<" and re.match("[A-Za-z/!?]", following))
        or (char in "\"'" and "](" in entity.string[max(0, entity.start() - 200) : entity.start()])
        or (char == "&" and re.match(r"#?\w+;", following))
    )
    return "\\" + char if is_markup else char
