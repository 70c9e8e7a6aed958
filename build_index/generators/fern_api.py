"""Fern's API pages, which an `api` entry of the navigation generates and its `layout` arranges."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from build_index.data import Data, as_list, dig, text_at, texts_at
from build_index.files import first_file
from build_index.generators.base import SettingsReader, folder_at
from build_index.openapi.model import Api, ApiOperation
from build_index.openapi.parsing import AUDIENCES_KEY
from build_index.openapi.values import as_text, as_texts
from build_index.site import api_losses
from build_index.site.api_files import SUFFIXES
from build_index.site.api_pages import UniqueUrls, generated_file, group_of, operation_fields
from build_index.site.names import humanize
from build_index.site.settings import ApiOpener
from build_index.site.sources import ApiPage, Candidate, Mount

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_ENDPOINT = re.compile(r"([A-Z]+) +(?:\S+::)?(/\S*)")


class LayoutEntry(NamedTuple):
    """The `api` entry itself, or an entry of its layout."""

    id: int
    item: Data
    url: str  # For an endpoint with no slug of its own, that of its parent.
    hidden: bool
    restricted: bool
    packages: tuple[str, ...]  # those above it, within which it may name an endpoint


class FernReference(NamedTuple):
    entries: Sequence[LayoutEntry]  # the `api` entry first
    mount: Mount


def kebab_case(label: str) -> str:
    return "-".join(_WORD.findall(re.sub("['’]", "", label))).lower()


def layout_item(item: Any) -> Any:
    """Spell out the short forms of a layout: an endpoint or a package as text, and a package as a key."""
    if isinstance(item, str):
        return {"endpoint" if _ENDPOINT.fullmatch(item.strip()) else "package": item.strip()}
    if isinstance(item, dict) and len(item) == 1:
        name, value = next(iter(item.items()))
        if isinstance(value, list):
            return {"package": name, "contents": value}
        if isinstance(value, dict):
            return {"package": name, **value}
    return item


def api_pages(
    root: Path, references: Sequence[FernReference], reader: SettingsReader, files: ApiOpener
) -> Iterator[Candidate]:
    for reference in references:
        item = reference.entries[0].item
        audiences = frozenset(texts_at(item, "audiences"))
        apis = list(_open_apis(root, item, audiences, reader, files))
        yield from _Layout(reference, apis, audiences, files).pages()


def _open_apis(
    root: Path, item: Data, audiences: frozenset[str], reader: SettingsReader, files: ApiOpener
) -> Iterator[Api]:
    folder = root / "apis" / text_at(item, "api-name")
    if not text_at(item, "api-name"):
        named = sorted(folder.glob("*/"))
        folder = named[0] if len(named) == 1 else root
    specs = _specs(folder, reader)
    if not specs:
        files.diagnostics.lose(api_losses.MISSING_DESCRIPTION, text_at(item, "api"))
    for spec in specs:
        path = spec if isinstance(spec, str) else text_at(spec, "openapi", "path")
        if dig(spec, "overlays"):
            files.diagnostics.lose(api_losses.OVERLAID_DESCRIPTION, path)
        elif not path or "://" in path:
            files.diagnostics.lose(api_losses.MISSING_DESCRIPTION, path or text_at(item, "api"))
        else:
            overrides = [folder_at(folder, name) for name in texts_at(spec, "overrides")]
            api = files.open(folder_at(folder, path), overrides, audiences)
            if api:
                yield api


def _specs(folder: Path, reader: SettingsReader) -> list[Any]:
    """generators.yml names the descriptions in one of several ways. Without it, they lie in `openapi`."""
    settings = reader.data(first_file(folder, "generators.yml", "generators.yaml"))
    named = dig(settings, "api.specs") or dig(settings, "api") or dig(settings, "openapi")
    if isinstance(named, str) and text_at(settings, "openapi-overrides"):
        return [{"openapi": named, "overrides": text_at(settings, "openapi-overrides")}]
    return as_list(named) or [str(path) for path in sorted(folder.glob("openapi/*")) if path.suffix in SUFFIXES]


class _Layout:
    def __init__(self, reference: FernReference, apis: list[Api], audiences: frozenset[str], files: ApiOpener) -> None:
        self._reference = reference
        self._audiences = audiences
        self._files = files
        self._apis = {operation: api for api in apis for operation in api.operations_and_webhooks}
        self._skipped = {skipped.label for api in apis for skipped in api.skipped}
        self._by_name: dict[str, ApiOperation] = {}
        for operation in self._apis:
            self._by_name[operation.label] = operation
            self._by_name[_key(".".join([*_package(operation), _method_name(operation)]))] = operation
        self._urls = UniqueUrls()

    def pages(self) -> Iterator[Candidate]:
        top, *entries = self._reference.entries
        unplaced = dict.fromkeys(self._apis)
        packages: dict[str, LayoutEntry] = {}
        for entry in entries:
            name = text_at(entry.item, "endpoint", "package")
            operation = self._find(name, entry.packages)
            if operation:
                unplaced.pop(operation, None)
                yield from self._named_page(operation, entry)
            elif "endpoint" not in entry.item:
                own = [name] if name else texts_at(entry.item, "referenced-packages")
                packages |= dict.fromkeys(map(_key, own), entry)
            elif self._apis and name not in self._skipped:
                self._files.diagnostics.lose(api_losses.MISSING_OPERATION, name)
        # Fern adds whatever the layout leaves out: to its package if that is listed, else at the end.
        for operation in unplaced:
            yield from self._added_page(operation, packages, top)

    def _find(self, name: str, packages: tuple[str, ...]) -> ApiOperation | None:
        endpoint = _ENDPOINT.fullmatch(name)
        if endpoint:
            methods = ["POST", "GET"] if endpoint[1] == "STREAM" else [endpoint[1]]
            keys = [f"{method} {endpoint[2]}" for method in methods]
        else:
            keys = [_key(f"{package}.{name}") for package in packages] + [_key(name)]
        return next((self._by_name[key] for key in keys if name and key in self._by_name), None)

    def _named_page(self, operation: ApiOperation, entry: LayoutEntry) -> Iterator[Candidate]:
        url = entry.url
        if "endpoint" in entry.item and not text_at(entry.item, "slug"):
            url += f"/{kebab_case(_method_name(operation))}"
            if text_at(entry.item, "endpoint").startswith("STREAM "):
                url += "-stream"
        return self._page(operation, entry, url, (), text_at(entry.item, "title"))

    def _added_page(
        self, operation: ApiOperation, packages: dict[str, LayoutEntry], top: LayoutEntry
    ) -> Iterator[Candidate]:
        names = _package(operation)
        depths = [depth for depth in range(len(names), 0, -1) if _key(".".join(names[:depth])) in packages]
        entry = top
        if depths:
            entry = packages[_key(".".join(names[: depths[0]]))]
            names = names[depths[0] :]
        url = "/".join([entry.url, *map(kebab_case, [*names, _method_name(operation)])])
        groups = tuple(humanize(kebab_case(name)) for name in names)
        if names == operation.tags[:1]:
            groups = (group_of(self._apis[operation], operation),) if names else ()
        return self._page(operation, entry, url, groups, "")

    def _page(
        self, operation: ApiOperation, entry: LayoutEntry, url: str, groups: tuple[str, ...], title: str
    ) -> Iterator[Candidate]:
        is_for_others = self._audiences and self._audiences.isdisjoint(as_texts(operation.fields.get(AUDIENCES_KEY)))
        # The site can show only one page at a URL, so nobody gets a hidden one that comes second.
        if operation.hidden or is_for_others or (entry.hidden and url in self._urls):
            return
        api = self._apis[operation]
        fields = operation_fields(api, operation) | {"hidden": str(entry.hidden), "private": str(entry.restricted)}
        if title:
            fields["title"] = title
        page = ApiPage(api, operation, self._urls.take(url), groups, (entry.id,))
        yield generated_file(page, self._reference.mount, fields)


def _package(operation: ApiOperation) -> tuple[str, ...]:
    if "x-fern-sdk-method-name" in operation.fields or "x-fern-sdk-group-name" in operation.fields:
        return as_texts(operation.fields.get("x-fern-sdk-group-name"))[:10]
    return operation.tags[:1]


def _method_name(operation: ApiOperation) -> str:
    """Fern names an operation by its id, less the words of its tag with which that starts."""
    stated = as_text(operation.fields.get("x-fern-sdk-method-name"))
    if stated:
        return stated
    name = kebab_case(operation.id or operation.summary or operation.label)
    if operation.id and operation.tags:
        return name.removeprefix(f"{kebab_case(operation.tags[0])}-")
    return name


def _key(name: str) -> str:
    return ".".join(kebab_case(part) for part in re.split("[./]", name))
