"""Terms for what means something only in code: operators such as `??`, and keywords such as `with`."""

import re
from functools import lru_cache

from frontdesk.search.languages import STOP_WORDS

KEYWORD_MARK = "`"

_SIGN = r"[-!#$%&*+./:<=>?@\\^|~]"
_OPERATOR = re.compile(rf"""\s[`"'(]*({_SIGN}{{1,4}})(?=[`"'),]*\s)""")
_CODE_SPAN = re.compile(rb"`([^`\n]+)`")
_MAX_SPAN_BYTES = 24  # A longer span is an example, and is not about the operators or keywords in it.
# In a code block, only what stands between spaces is taken for an operator. One sign alone is too common to tell much.
_OPERATOR_IN_BLOCK = re.compile(rf" ({_SIGN}{{2,4}})(?= )".encode())


def keyword_term(word: str) -> str:
    return KEYWORD_MARK + word.lower()


def operators(text: str) -> list[str]:
    """Return the operators that stand between the spaces of a query or a heading."""
    return _OPERATOR.findall(f" {text} ")


def code_terms(markdown: bytes) -> str:
    """Return the terms of a passage's operators and keywords, each followed by a space."""
    if b"`" not in markdown:
        return ""
    terms = "".join(map(_span_terms, _CODE_SPAN.findall(markdown)))
    fence = markdown.find(b"```")
    if fence >= 0:
        for operator in sorted(set(_OPERATOR_IN_BLOCK.findall(markdown, fence))):
            terms += operator.decode() + " "
    return terms


@lru_cache(maxsize=16384)
def _span_terms(span: bytes) -> str:
    if len(span) > _MAX_SPAN_BYTES:
        return ""
    code = span.decode().replace("\\|", "|")  # A table escapes its cells' bars.
    if code.isidentifier() and code not in STOP_WORDS:  # Most spans are names.
        return ""
    keywords = [keyword_term(word) for word in code.split() if word in STOP_WORDS]
    return "".join([f"{term} " for term in (*operators(code), *keywords)])
