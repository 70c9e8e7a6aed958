"""Finding front matter that a site's own layouts show on the page, such as a function's signature."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from build_index.data import as_list, dig, number, truth
from build_index.diagnostics import Diagnostics, Loss, Severity, SourceError
from build_index.files import is_allowed, read_text
from build_index.release import CompiledPage
from build_index.site.model import Site

SHOWN_FIELDS = Loss(Severity.PARTS, "Front matter that the site's layouts show was left out")


class _Layouts(NamedTuple):
    folders: tuple[str, ...]  # patterns, from the folder of the site's settings
    field: re.Pattern[str]  # finds a page's field in a template's action
    prefixes: tuple[str, ...] = ("",)  # under which front matter may have that field


_LAYOUTS = {
    "Hugo": _Layouts(("layouts", "themes/*/layouts"), re.compile(r"(?<![sS]ite)\.Params\.([\w.]+)"), ("params.", "")),
    "Jekyll": _Layouts(("_layouts", "_includes"), re.compile(r"\bpage\.([\w.]+)")),
    "Zola": _Layouts(("templates", "themes/*/templates"), re.compile(r"\b(?:page|section)\.(extra\.[\w.]+)")),
    "MkDocs": _Layouts(("overrides", "docs/overrides"), re.compile(r"\bpage\.meta\.([\w.]+)")),
}
# These describe a page or place it in the site, and are not part of what it says.
_ABOUT_THE_PAGE = re.compile(
    r"(?i).*(?:title|description|summary|excerpt|tag|category|categories|keyword|author|date|lastmod|image|icon|url"
    r"|link|layout|class)s?|type"
)
_ACTION = re.compile(r"\{[{%][-\s]*+([^{}]*+)[}%]?\}")
_SHOWS_NOTHING = re.compile(r"(?:if|else|elsif|elif|unless|case|when|assign|set)\b|/\*|\$\w+ *:?=")
_OUTSIDE_TEXT = re.compile(r"<(head|script|style)\b.*?(?:</\1>|\Z)|<[a-z][^<>]*+>", re.DOTALL)


def report_shown_fields(site: Site, pages: Sequence[CompiledPage], diagnostics: Diagnostics) -> None:
    """Only a layout's own run could tell where and whether it shows a field, so the field is not published."""
    layouts = _LAYOUTS.get(site.settings.generator)
    if layouts is None:
        return
    names = {name for text in _templates(site, layouts) for name in _shown_fields(text, layouts.field)}
    for name in sorted(names):
        for source, compiled in zip(site.sources, pages, strict=True):
            fields = source.front_matter.fields
            values = [value for prefix in layouts.prefixes for value in as_list(dig(fields, prefix + name))]
            if any(_is_missing(value, compiled) for value in values):
                diagnostics.lose(SHOWN_FIELDS, name)


def _templates(site: Site, layouts: _Layouts) -> Iterator[str]:
    root = site.settings.root
    paths: list[Path] = [path for folder in layouts.folders for path in root.glob(f"{folder}/**/*.html")]
    for path in paths:
        # A shortcode is reported where a page uses it.
        if not path.parent.name.endswith("shortcodes") and is_allowed(path.resolve(), [root]):
            with suppress(SourceError):
                yield read_text(path, path.name)


def _shown_fields(template: str, field: re.Pattern[str]) -> Iterator[str]:
    if "<meta " in template and "<body" not in template:  # a part of the head
        return
    for action in _ACTION.findall(_OUTSIDE_TEXT.sub("", template)):
        if not _SHOWS_NOTHING.match(action):
            yield from (name for name in field.findall(action) if not _ABOUT_THE_PAGE.fullmatch(name))


def _is_missing(value: object, compiled: CompiledPage) -> bool:
    """A switch or a number only steers the layout."""
    if not isinstance(value, str):
        return bool(value)
    return truth(value) is None and number(value) is None and value.strip().encode() not in compiled.markdown
