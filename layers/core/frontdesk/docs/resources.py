"""Every page as an MCP resource."""

from dataclasses import dataclass
from typing import Any

from frontdesk.content import Page
from frontdesk.docs.context import DocsContext
from frontdesk.docs.paging import list_in_scope
from frontdesk.models import Model

MARKDOWN = "text/markdown"
# Clients read this list themselves, not through a model, and some stop after a few pages of it.
LIST_BYTES = 1_000_000


class Resource(Model):
    uri: str
    name: str
    title: str
    mime_type: str = MARKDOWN
    description: str | None = None


@dataclass(frozen=True, slots=True)
class PageResources:
    context: DocsContext

    def list(self, cursor: str | None) -> dict[str, Any]:
        directory = self.context.release.directory
        resources, next_cursor = list_in_scope(directory, (), cursor, self._describe, budget=LIST_BYTES)
        result: dict[str, Any] = {"resources": [resource.model_dump(exclude_none=True) for resource in resources]}
        if next_cursor:
            result["nextCursor"] = next_cursor
        return result

    def read(self, uri: str) -> dict[str, Any] | None:
        found = self.context.urls.find(uri)
        if found is None:
            return None
        return {"uri": uri, "mimeType": MARKDOWN, "text": self.context.release.files.text(found.number).decode()}

    def _describe(self, page: Page) -> Resource:
        url = self.context.urls.page(page)
        return Resource(uri=url, name=page.title, title=page.title, description=page.description or None)
