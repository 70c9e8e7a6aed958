"""What a release records about a page, apart from its text."""

from build_index.data import dig, number
from build_index.front_matter import FrontMatter
from build_index.site.model import Site
from build_index.site.sources import SourceFile
from frontdesk.content import Page

MAX_BOOST = 1000

_KEYWORD_KEYS = ("search.keywords", "search.tags", "keywords", "tags")
_MODIFIED_KEYS = ("lastModified", "lastUpdated", "last_update.date", "lastmod", "last_modified_at", "updated", "date")


def describe_page(site: Site, source: SourceFile, title: str, description: str) -> Page:
    """Raises SourceError for a field with a wrong value."""
    front_matter = source.front_matter
    facets = {**site.settings.facets, **{name: kind.facets for name, kind in site.config.content.types.items()}}
    content_type = front_matter.text("type") or source.mount.content_type
    if content_type == "docs" and content_type not in facets:  # The name of a layout in Hugo's themes.
        content_type = "doc"
    values = {name: _facet(front_matter, name) for name in facets.get(content_type, ())}
    is_unsearched = front_matter.is_on("search.exclude", "exclude_search", "search_exclude")
    is_unindexed = front_matter.is_on("noindex", "seo.noindex") or "noindex" in front_matter.text("robots").lower()
    return Page(
        route=source.route,
        title=title,
        source=source.name,
        site_path=source.site_path if site.routes.address and source.site_path != source.route else "",
        description=description,
        content_type=content_type,
        facets={name: value for name, value in values.items() if value},
        last_modified=_last_modified(front_matter),
        locale=source.locale,
        fallback_routes=dict(source.fallback_routes),
        version=source.version,
        listed=source.listed,
        searchable=not is_unsearched and not front_matter.is_off("search", "searchable", "pagefind"),
        in_llms_files=not is_unindexed,
        keywords=_keywords(front_matter),
        boost=_boost(front_matter),
    )


def _facet(front_matter: FrontMatter, name: str) -> str | list[str]:
    key = name if dig(front_matter.fields, name) else f"params.{name}"
    values = list(dict.fromkeys(front_matter.texts(key)))
    return values if isinstance(dig(front_matter.fields, key), list) else "".join(values)


def _keywords(front_matter: FrontMatter) -> tuple[str, ...]:
    words = (word.strip() for key in _KEYWORD_KEYS for text in front_matter.texts(key) for word in text.split(","))
    return tuple(dict.fromkeys(word for word in words if word))


def _boost(front_matter: FrontMatter) -> float:
    key = "search.boost" if front_matter.text("search.boost") else "boost"
    boost = number(front_matter.text(key) or "1")
    if boost is None or not 0 < boost <= MAX_BOOST:
        raise front_matter.error(key, f"'boost' must be a number above 0 and up to {MAX_BOOST}.")
    return boost


def _last_modified(front_matter: FrontMatter) -> str | None:
    moment = front_matter.date(*_MODIFIED_KEYS)
    if moment is None:
        return None
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
