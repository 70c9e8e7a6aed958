"""What the tools' replies share."""

from collections.abc import Mapping
from typing import Any

from pydantic_core import to_json

from frontdesk.content import Page
from frontdesk.docs.context import DocsContext
from frontdesk.docs.navigation import MAX_TITLE_LENGTH
from frontdesk.docs.paging import json_size
from frontdesk.models import Model
from frontdesk.paging import take_within_budget
from frontdesk.problems import shorten

CONTINUE_HINT = "There is more. Call again with the same arguments and cursor set to nextCursor."
FACETS_BYTES = 1_500
MAX_ANCHOR_LENGTH = 300


class PageReference(Model):
    route: str
    title: str
    url: str
    content_type: str
    facets: dict[str, str | list[str]] | None = None
    version: str | None = None
    locale: str | None = None


def reference_fields(context: DocsContext, page: Page, route: str | None = None) -> dict[str, Any]:
    """Return the fields of a PageReference. A site with one version, or one locale, leaves that field out."""
    fields: dict[str, Any] = {
        "route": route or page.route,
        "title": shorten(page.title, MAX_TITLE_LENGTH),
        "url": context.urls.page(page, route),
        "content_type": page.content_type,
        "facets": truncate_facets(page.facets) or None,
    }
    settings = context.settings
    if settings.versions:
        fields["version"] = page.version
    if len(settings.locales) > 1:
        fields["locale"] = page.locale
    return fields


def truncate_facets(facets: Mapping[str, str | list[str]]) -> dict[str, str | list[str]]:
    """Return all the facets if they fit. Otherwise return the first ones, each with its first values."""
    if not facets or len(to_json(facets)) <= FACETS_BYTES:
        return dict(facets)
    truncated: dict[str, str | list[str]] = {}
    for name, values in facets.items():
        if isinstance(values, str):
            truncated[name] = shorten(values)
        else:
            truncated[name] = truncate_values(values, FACETS_BYTES // len(facets))
    kept, _ = take_within_budget(truncated.items(), json_size, FACETS_BYTES)
    return dict(kept)


def truncate_values(values: list[str], budget: int) -> list[str]:
    kept, _ = take_within_budget(map(shorten, values), json_size, budget)
    return kept


def usable_anchor(anchor: str) -> str | None:
    """Return None for an anchor that is empty, or too long to repeat in a reply."""
    return anchor if 0 < len(anchor) <= MAX_ANCHOR_LENGTH else None


def text_blocks(payload: object, **details: object) -> list[str]:
    """Return a tool's text blocks: the payload, then a JSON object of those details that are not empty."""
    if not isinstance(payload, str):
        payload = to_json(payload, exclude_none=True).decode()
    details = {name: value for name, value in details.items() if value}
    if not details:
        return [payload]
    return [payload, to_json(details, exclude_none=True).decode()]
