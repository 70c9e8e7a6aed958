"""The four docs tools. Each puts its payload in the first text block, and anything more in a second."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from frontdesk.docs.context import DocsContext
from frontdesk.docs.tools.browsing import get_navigation
from frontdesk.docs.tools.listing import list_pages
from frontdesk.docs.tools.reading import get_page
from frontdesk.docs.tools.searching import search_docs
from frontdesk.operations import Operation
from frontdesk.problems import shorten

_ALL: list[Operation[DocsContext, Any, Any]] = [search_docs, get_page, list_pages, get_navigation]
TOOLS = {tool.name: tool for tool in _ALL}

_MAX_TITLE_LENGTH = 100


@lru_cache(maxsize=4)
def tools_for(title: str) -> dict[str, Operation[DocsContext, Any, Any]]:
    """Return the tools with descriptions that name the docs, since an agent may have those of several products."""
    subject = f"Documentation: {shorten(title, _MAX_TITLE_LENGTH)}."
    return {name: replace(tool, description=f"{subject} {tool.description}") for name, tool in TOOLS.items()}
