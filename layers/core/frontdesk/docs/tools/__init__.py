"""The four docs tools. Each puts its payload in the first text block, and anything more in a second."""

from typing import Any

from frontdesk.docs.context import DocsContext
from frontdesk.docs.tools.browsing import get_navigation
from frontdesk.docs.tools.listing import list_pages
from frontdesk.docs.tools.reading import get_page
from frontdesk.docs.tools.searching import search_docs
from frontdesk.operations import Operation

_ALL: list[Operation[DocsContext, Any, Any]] = [search_docs, get_page, list_pages, get_navigation]
TOOLS = {tool.name: tool for tool in _ALL}
