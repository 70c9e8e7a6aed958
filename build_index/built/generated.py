"""Pages that a generator makes from other pages: indexes, source views, print copies and error pages.

An author may also write a `search.html` or a `print.html`, so a name only raises the question. The page answers it.
"""

import re
from collections.abc import Callable, Set
from functools import partial

from selectolax.lexbor import LexborNode

from build_index.readers.html.content import content_roots, text_key
from build_index.readers.html.head import Head
from build_index.readers.html.parsing import words_in

_CERTAIN = re.compile(
    r"(?:^|/)(?:genindex(?:-[^/]+)?|py-modindex|bookindex)$|(?:^|/)_(?:modules|static|sources|print)(?:/|$)|^_not-found$"
)
_JAVADOC_LISTS = re.compile(r"javadoc/(?:\w*Use|\w*Tree|Index|All\w+|Help|Search|SourceToHTML)(?:Writer|Converter)")
_ERROR = re.compile(r"(?:^|/)(?:404|500|not[-_]found)$")
_TOOL = re.compile(r"(?:^|/)(?:search|search-results|settings|help)$")
_INDEX = re.compile(
    r"(?:^|/)(?:toc|all|contents|sitemap|archive|index-all|allclasses[\w-]*|[\w-]+-(?:tree|frame|members)"
    r"|(?:globals|functions|namespacemembers)(?:_[\w~]+)?|(?:tags|categories|authors|class-use|index-files)(?:/.*)?)$"
)
_PAGED_LIST = re.compile(r"(?:^|/)page/\d+$")
_SOURCE = re.compile(r"(?:^|/)(?:src|src-html|source)/|[_-]source$|\.[a-z]{1,4}$")
_PRINT = re.compile(r"(?:^|/)(?:print|print_page|printall|all|single-?page|one-?page)$")
_NOT_FOUND = re.compile(r"not\s+found|not\s+exist|n.t\s+(?:find|exist)", re.IGNORECASE)
_MAX_TOOL_TEXT = 300
_MIN_SOURCE_SHARE = 0.95


def is_generated(stem: str, head: Head, read_body: Callable[[], LexborNode], titles: Set[str]) -> bool:
    """`stem` is the file's path under its locale and version, with no extension. `titles` are the site's."""
    name = stem.removesuffix("/index")
    generator = head.meta.get("generator", "")
    if _CERTAIN.search(name) or _JAVADOC_LISTS.match(generator) or name == "404":
        return True
    if generator == "rustdoc" and name in {"settings", "help"}:
        return True
    tests: list[Callable[[LexborNode], bool]] = [test for pattern, test in _TESTS if pattern.search(name)]
    if _PRINT.search(name):
        tests.append(partial(_is_print_copy, titles))
    if not tests:
        return False
    body = read_body()
    body.strip_tags(["script", "style", "noscript", "nav"])
    root = content_roots(body)[0]
    return any(test(root) for test in tests)


def _is_error(root: LexborNode) -> bool:
    text = words_in(root)
    return len(text) < _MAX_TOOL_TEXT and bool(_NOT_FOUND.search(text))


def _is_tool(root: LexborNode) -> bool:
    """A script fills such a page, which has a form or says nothing."""
    has_prose = any(paragraph.text().strip() for paragraph in root.css("p, li, pre, td"))
    return len(words_in(root)) < _MAX_TOOL_TEXT and (not has_prose or root.css_first("form, input") is not None)


def _is_index(root: LexborNode) -> bool:
    linked = sum(len(link.text().strip()) for link in root.css("a[href]"))
    return linked > 0.4 * len(words_in(root)) and root.css_first("pre") is None


def _is_source_view(root: LexborNode) -> bool:
    """Its lines can be linked to, and it has next to nothing else."""
    code = sum(len(words_in(block)) for block in root.css("pre, div.fragment"))
    has_line_anchors = root.css_first(":is(pre, div.fragment) :is([id], [name])") is not None
    has_prose = root.css_first("p") is not None
    return has_line_anchors and (not has_prose or code > _MIN_SOURCE_SHARE * len(words_in(root)))


def _is_print_copy(titles: Set[str], root: LexborNode) -> bool:
    headings = {text_key(heading.text()) for heading in root.css("h1, h2")}
    return len(headings & titles) >= max(2, len(titles) / 2)


def _is_list_of_posts(root: LexborNode) -> bool:
    return len(root.css("article")) > 1 or _is_index(root) or _has_only_excerpts(root)


def _has_only_excerpts(root: LexborNode) -> bool:
    """The heading of an excerpt links to the whole post."""
    headings = [article.css_first("h1, h2, h3") for article in root.css("article")]
    return bool(headings) and all(heading and heading.css_first("a[href]:not([href^='#'])") for heading in headings)


_TESTS = (
    (_ERROR, _is_error),
    (_TOOL, _is_tool),
    (_INDEX, _is_index),
    (_SOURCE, _is_source_view),
    (_PAGED_LIST, _is_list_of_posts),
    (re.compile(r"(?:^|/)(?:tags|categories|authors)/"), _is_list_of_posts),
    (re.compile(r"(?:^|/)(?:blog|news|posts)$"), _has_only_excerpts),
)
