"""The arguments that narrow a search or a list, and their translation into a scope."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, WithJsonSchema
from pydantic_core import to_json

from frontdesk.content import Scope
from frontdesk.docs.context import DocsContext
from frontdesk.docs.paging import json_size
from frontdesk.docs.settings import DocsSettings
from frontdesk.models import Arguments, StringList, decode_json_string
from frontdesk.paging import take_within_budget
from frontdesk.problems import Problem, shorten
from frontdesk.wording import listed

CURRENT_VERSION_NAMES = ("", "current", "latest")
HINTS_BYTES = 1_500


def _as_text_list(value: Any) -> Any:
    """Accept one value in place of a list, and a boolean in place of "true" or "false"."""
    values = value if isinstance(value, list) else [value]
    return [to_json(item).decode() if isinstance(item, bool) else item for item in values]


Filters = Annotated[
    dict[str, Annotated[list[str], BeforeValidator(_as_text_list)]],
    BeforeValidator(decode_json_string),
    WithJsonSchema({"type": "object", "propertyNames": {"type": "string"}, "additionalProperties": {"type": "string"}}),
]


class LocationFilters(Arguments):
    locale: str | None = Field(None, description="A locale code, such as `fr`.")
    version: str | None = Field(None, description="An archived version's id. Default: the current docs.")
    prefix: str | None = Field(None, description="Only pages at or under this route, such as `/guides`.")

    @property
    def folder(self) -> str:
        """The prefix as a route; empty for the whole site."""
        return f"/{(self.prefix or '').strip().strip('/')}".rstrip("/")


class PageFilters(LocationFilters):
    content_types: StringList | None = Field(None, description='Only pages of these types, such as `["rfc"]`.')
    filters: Filters | None = Field(None, description='Facet values that must all match: `{"status": "enforced"}`.')
    locale: str | None = Field(None, description="A locale code, such as `fr`. Default: every language.")
    version: str | None = Field(None, description="An archived version's id, or `all`. Default: the current docs.")


def scope_of(context: DocsContext, arguments: PageFilters, *, with_fallbacks: bool = False) -> Scope:
    clauses = []
    if arguments.content_types:
        clauses.append({f"type={name}" for name in arguments.content_types})
    for name, values in (arguments.filters or {}).items():
        if name not in context.release.directory.facets:
            raise _unknown("facet", name, context.release.directory.facets)
        clauses.append({f"facet={name}={value}" for value in values})
    if context.settings.versions and arguments.version != "all":
        clauses.append({f"version={chosen_version(context.settings, arguments.version)}"})
    locale = chosen_locale(context.settings, arguments.locale)
    folder = arguments.folder
    fallbacks = set()
    if locale and with_fallbacks:
        fallbacks.add(f"fallback={locale}{folder}")
    if locale:
        clauses.append({f"locale={locale}"} | fallbacks)
    if folder:
        clauses.append({f"under={folder}"} | fallbacks)
    return tuple(map(frozenset, clauses))


def chosen_locale(settings: DocsSettings, wanted: str | None) -> str | None:
    """Return the locale's id as the site spells it. None if no locale was asked for, or the site has only one."""
    if not wanted or len(settings.locales) == 1:
        return None
    spelled = wanted.replace("_", "-").lower()
    for locale in settings.locales:
        if locale.id.replace("_", "-").lower() == spelled:
            return locale.id
    raise _unknown("locale", wanted, [locale.id for locale in settings.locales])


def chosen_version(settings: DocsSettings, wanted: str | None) -> str:
    archived = [version.id for version in settings.versions]
    if wanted and wanted in archived:
        return wanted
    if not archived or (wanted or "") in CURRENT_VERSION_NAMES:
        return ""
    raise _unknown("version", wanted or "", ["current", *archived])


def filter_hints(context: DocsContext, arguments: PageFilters) -> list[str]:
    """Return a sentence for each argument that matches nothing or had no effect."""
    directory = context.release.directory
    settings = context.settings
    sentences = []
    if not set(arguments.content_types or ()) <= set(directory.content_types):
        sentences.append(f"The content types in use are {listed(directory.content_types)}.")
    for name, values in (arguments.filters or {}).items():
        if not values or not set(values) <= set(directory.facets[name]):
            sentences.append(f"The values of {name} are {listed(directory.facets[name])}.")
    if len(settings.locales) == 1 and arguments.locale not in {None, "", settings.locales[0].id}:
        sentences.append("These docs are in one language, so locale had no effect.")
    if not settings.versions and (arguments.version or "") not in (*CURRENT_VERSION_NAMES, "all"):
        sentences.append("These docs have one version, so version had no effect.")
    folder = arguments.folder
    if folder:
        labels = {f"under={folder}", *(f"fallback={locale.id}{folder}" for locale in settings.locales)}
        if not directory.select((frozenset(labels),)):
            sentences.append(f"No page is under {shorten(folder)}; get_navigation shows the routes.")
    hints, _ = take_within_budget(sentences, json_size, HINTS_BYTES)
    return hints


def _unknown(kind: str, value: str, choices: Iterable[str]) -> Problem:
    detail = f"These docs have no {kind} {shorten(value)!r}."
    return Problem(404, f"UNKNOWN_{kind.upper()}", detail, f"Valid choices: {listed(choices)}.")
