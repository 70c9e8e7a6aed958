"""The arguments that narrow a search or a list, and the scope they come to."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, WithJsonSchema
from pydantic_core import to_json

from frontdesk.content import Scope
from frontdesk.docs.context import DocsContext
from frontdesk.docs.paging import fitting
from frontdesk.docs.settings import DocsSettings
from frontdesk.models import Arguments, StringList, decode_json_string
from frontdesk.problems import Problem, shorten
from frontdesk.wording import listed

CURRENT_VERSION_NAMES = ("", "current", "latest")
REMARKS_BYTES = 1_500


def _as_choices(value: Any) -> Any:
    values = value if isinstance(value, list) else [value]
    return [to_json(item).decode() if isinstance(item, bool) else item for item in values]


Filters = Annotated[
    dict[str, Annotated[list[str], BeforeValidator(_as_choices)]],
    BeforeValidator(decode_json_string),
    WithJsonSchema({"type": "object", "propertyNames": {"type": "string"}, "additionalProperties": {"type": "string"}}),
]


class Place(Arguments):
    locale: str | None = Field(None, description="A locale code, such as `fr`.")
    version: str | None = Field(None, description="An archived version's id. Default: the current docs.")
    prefix: str | None = Field(None, description="Only pages at or under this route, such as `/guides`.")

    @property
    def folder(self) -> str:
        """The prefix as a route; empty for the whole site."""
        return f"/{(self.prefix or '').strip().strip('/')}".rstrip("/")


class Narrowing(Place):
    content_types: StringList | None = Field(None, description='Only pages of these types, such as `["rfc"]`.')
    filters: Filters | None = Field(None, description='Facet values that must all match: `{"status": "enforced"}`.')
    locale: str | None = Field(None, description="A locale code, such as `fr`. Default: every language.")
    version: str | None = Field(None, description="An archived version's id, or `all`. Default: the current docs.")


def scope_of(context: DocsContext, narrowing: Narrowing, *, with_fallbacks: bool = False) -> Scope:
    clauses = []
    if narrowing.content_types:
        clauses.append({f"type={name}" for name in narrowing.content_types})
    for name, values in (narrowing.filters or {}).items():
        if name not in context.release.directory.facets:
            raise _unknown("facet", name, context.release.directory.facets)
        clauses.append({f"facet={name}={value}" for value in values})
    if context.settings.versions and narrowing.version != "all":
        clauses.append({f"version={chosen_version(context.settings, narrowing.version)}"})
    locale, folder = chosen_locale(context.settings, narrowing.locale), narrowing.folder
    stand_ins = {f"fallback={locale}{folder}"} if locale and with_fallbacks else set()
    if locale:
        clauses.append({f"locale={locale}"} | stand_ins)
    if folder:
        clauses.append({f"under={folder}"} | stand_ins)
    return tuple(map(frozenset, clauses))


def chosen_locale(settings: DocsSettings, wanted: str | None) -> str | None:
    """None where there is nothing to choose between."""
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


def remarks(context: DocsContext, narrowing: Narrowing) -> list[str]:
    """A sentence for each part of the narrowing that matches nothing or had no effect."""
    directory, settings = context.release.directory, context.settings
    sentences = []
    if not set(narrowing.content_types or ()) <= set(directory.content_types):
        sentences.append(f"The content types in use are {listed(directory.content_types)}.")
    for name, values in (narrowing.filters or {}).items():
        if not values or not set(values) <= set(directory.facets[name]):
            sentences.append(f"The values of {name} are {listed(directory.facets[name])}.")
    if len(settings.locales) == 1 and narrowing.locale not in {None, "", settings.locales[0].id}:
        sentences.append("These docs are in one language, so locale had no effect.")
    if not settings.versions and (narrowing.version or "") not in (*CURRENT_VERSION_NAMES, "all"):
        sentences.append("These docs have one version, so version had no effect.")
    if folder := narrowing.folder:
        there = {f"under={folder}", *(f"fallback={locale.id}{folder}" for locale in settings.locales)}
        if not directory.select((frozenset(there),)):
            sentences.append(f"No page is under {shorten(folder)}; get_navigation shows the routes.")
    return fitting(sentences, lambda sentence: len(sentence.encode()), REMARKS_BYTES)


def _unknown(kind: str, value: str, choices: Iterable[str]) -> Problem:
    detail = f"These docs have no {kind} {shorten(value)!r}."
    return Problem(404, f"UNKNOWN_{kind.upper()}", detail, f"Valid choices: {listed(choices)}.")
