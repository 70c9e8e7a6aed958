"""What the tools' replies share."""

from collections.abc import Mapping
from typing import Any

from pydantic_core import to_json

from frontdesk.content import Page
from frontdesk.docs.context import DocsContext
from frontdesk.docs.navigation import LONGEST_TITLE
from frontdesk.docs.paging import fitting
from frontdesk.models import Model
from frontdesk.problems import shorten

CONTINUE = "There is more. Call again with the same arguments and cursor set to nextCursor."
FACETS_BYTES = 1_500
LONGEST_ANCHOR = 300


class PageReference(Model):
    route: str
    title: str
    url: str
    content_type: str
    facets: dict[str, str | list[str]] | None = None
    version: str | None = None
    locale: str | None = None


def reference_fields(context: DocsContext, page: Page, route: str | None = None) -> dict[str, Any]:
    """A site with one version, or one locale, does not repeat it on every page."""
    settings = context.settings
    return {
        "route": route or page.route,
        "title": shorten(page.title, LONGEST_TITLE),
        "url": context.urls.page(page, route),
        "content_type": page.content_type,
        "facets": some_facets(page.facets) or None,
        "version": page.version if settings.versions else None,
        "locale": page.locale if len(settings.locales) > 1 else None,
    }


def some_facets(facets: Mapping[str, str | list[str]]) -> dict[str, str | list[str]]:
    """All of them if they fit. Else the first names, each with its first values."""
    if not facets or _size(facets) <= FACETS_BYTES:
        return dict(facets)
    share = FACETS_BYTES // len(facets)
    shortened = (
        (name, shorten(values) if isinstance(values, str) else some_values(values, share))
        for name, values in facets.items()
    )
    return dict(fitting(shortened, _size, FACETS_BYTES))


def some_values(values: list[str], budget: int) -> list[str]:
    return fitting(map(shorten, values), _size, budget)


def usable_anchor(anchor: str) -> str | None:
    """A paragraph above a rule counts as a heading, with an anchor as long as itself."""
    return anchor if 0 < len(anchor) <= LONGEST_ANCHOR else None


def _size(value: object) -> int:
    return len(to_json(value))


def text_blocks(payload: object, **more: object) -> list[str]:
    first = payload if isinstance(payload, str) else to_json(payload, exclude_none=True).decode()
    more = {name: value for name, value in more.items() if value}
    return [first, to_json(more, exclude_none=True).decode()] if more else [first]
