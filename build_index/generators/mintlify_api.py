"""Mintlify's API pages: those that `openapi` in the navigation generates, and those that name an operation."""

import os.path
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from build_index.data import Data, as_list, dig, text_at
from build_index.openapi.loader import METHODS
from build_index.openapi.model import Api, ApiOperation
from build_index.openapi.values import as_mapping, as_text
from build_index.site import api_losses
from build_index.site.api_pages import UniqueUrls, generated_file, group_of, operation_fields, with_operation
from build_index.site.settings import ApiOpener
from build_index.site.sources import ApiPage, Candidate, Mount

DEFAULT_DIRECTORY = "api-reference"

_ENDPOINT = re.compile(rf"(?:(?P<file>\S+)\s+)?(?P<method>{'|'.join(METHODS)}|webhook)\s+(?P<path>\S+)", re.IGNORECASE)


class ApiEntry(NamedTuple):
    """An entry of the navigation that gives API pages."""

    node: Any  # an endpoint such as "GET /pets", or a group that stands for every operation
    setting: Any  # the nearest `openapi`
    mount: Mount
    hidden: bool


class _Spec(NamedTuple):
    api: Api
    directory: str


def is_endpoint(node: Any) -> bool:
    return isinstance(node, str) and bool(_ENDPOINT.fullmatch(node.strip()))


class MintlifyApi:
    def __init__(self, root: Path, entries: Sequence[ApiEntry], default_setting: Any) -> None:
        self._root = root
        self._entries = entries
        self._default_setting = default_setting
        settings = [default_setting, *(entry.setting for entry in entries)]
        items = [item for setting in settings for item in as_list(setting)]
        self._overlaid = {self._path(text_at(item, "source")) for item in items if dig(item, "overlays")}
        self._urls_by_spec: dict[tuple[_Spec, Mount], dict[ApiOperation, str]] = {}
        self._by_endpoint: dict[Api, dict[str, ApiOperation]] = {}

    def pages(self, files: ApiOpener) -> Iterator[Candidate]:
        pages: dict[tuple[ApiOperation, str, Mount], ApiPage] = {}
        listed = set()
        for entry in self._entries:
            for spec, operation in self._operations(entry, files):
                if operation.hidden:
                    continue
                url = self._urls(spec, entry.mount)[operation]
                key = (operation, url, entry.mount)
                group = "" if is_endpoint(entry.node) else group_of(spec.api, operation)
                page = pages.setdefault(key, ApiPage(spec.api, operation, url, (group,) if group else ()))
                pages[key] = replace(page, entry_ids=(*page.entry_ids, id(entry.node)))
                if not entry.hidden:
                    listed.add(key)
        for key, page in pages.items():
            operation, _, mount = key
            fields = operation_fields(page.api, operation) | _metadata(page.api, operation)
            if key not in listed:
                fields["hidden"] = "true"
            yield generated_file(page, mount, fields, as_text(_extension(operation.fields).get("content")))

    def fill(self, file: Candidate, files: ApiOpener) -> Candidate | None:
        endpoint = file.front_matter.text("openapi")
        if not is_endpoint(endpoint):
            return file
        setting = [entry.setting for entry in self._entries if entry.mount.version == file.mount.version]
        found = self._find(endpoint, [*setting, self._default_setting], files, file.name)
        if found is None:
            return file
        spec, operation = found
        if operation.hidden or _is_for_some_readers(spec.api, operation):
            return file if file.body.strip() else None
        return with_operation(file, spec.api, operation)

    def _operations(self, entry: ApiEntry, files: ApiOpener) -> list[tuple[_Spec, ApiOperation]]:
        if is_endpoint(entry.node):
            found = self._find(entry.node, [entry.setting or self._default_setting], files, "")
            return [found] if found else []
        specs = self._specs(entry.setting, files)
        return [(spec, operation) for spec in specs for operation in spec.api.operations_and_webhooks]

    def _find(
        self, endpoint: str, settings: list[Any], files: ApiOpener, page: str
    ) -> tuple[_Spec, ApiOperation] | None:
        """`page` is the name of the file that names the endpoint, or empty if the navigation does."""
        file, method, path = next(_ENDPOINT.finditer(endpoint.strip())).groups()
        label = f"{method.upper()} {path}"
        for spec in self._candidates(file, settings, files, in_any_file=bool(page) or not any(settings)):
            operation = self._index(spec.api).get(label)
            if operation:
                return spec, operation
            if any(skipped.label == label for skipped in spec.api.skipped):
                return None  # It is reported with its cause.
        files.diagnostics.lose(api_losses.MISSING_OPERATION, page or label)
        return None

    def _candidates(
        self, file: str | None, settings: list[Any], files: ApiOpener, *, in_any_file: bool
    ) -> Iterator[_Spec]:
        if file:
            # The file may also be named without its folder and extension.
            paths = [path for path in files.found if Path(path).stem == file] or [file]
            directory = next(filter(None, (text_at(setting, "directory") for setting in settings)), "")
            for path in paths:
                yield from self._specs(
                    {"source": path.removeprefix(self._root.as_posix()), "directory": directory}, files
                )
            return
        for setting in {id(setting): setting for setting in settings}.values():
            yield from self._specs(setting, files)
        if in_any_file:
            for path in files.found:
                yield from self._specs(path.removeprefix(self._root.as_posix()), files)

    def _specs(self, setting: Any, files: ApiOpener) -> Iterator[_Spec]:
        for item in as_list(setting):
            source = item if isinstance(item, str) else text_at(item, "source")
            path = self._path(source)
            if "://" in source:
                files.diagnostics.lose_once(api_losses.MISSING_DESCRIPTION, source)
            elif path in self._overlaid or path in files.overlaid:
                files.diagnostics.lose_once(api_losses.OVERLAID_DESCRIPTION, source)
            else:
                api = files.open(path)
                if api:
                    yield _Spec(api, text_at(item, "directory").strip("/") or DEFAULT_DIRECTORY)

    def _path(self, source: str) -> str:
        return os.path.normpath(self._root / source.lstrip("/"))

    def _index(self, api: Api) -> dict[str, ApiOperation]:
        if api not in self._by_endpoint:
            webhooks = {f"WEBHOOK {webhook.path}": webhook for webhook in api.webhooks}
            self._by_endpoint[api] = webhooks | {operation.label: operation for operation in api.operations}
        return self._by_endpoint[api]

    def _urls(self, spec: _Spec, mount: Mount) -> dict[ApiOperation, str]:
        """Mintlify numbers repeated URLs over the whole description, whichever operations the navigation lists."""
        if (spec, mount) not in self._urls_by_spec:
            urls = UniqueUrls()
            operations = spec.api.operations_and_webhooks
            self._urls_by_spec[spec, mount] = {each: urls.take(_url(each, spec.directory)) for each in operations}
        return self._urls_by_spec[spec, mount]


def _url(operation: ApiOperation, directory: str) -> str:
    href = as_text(_extension(operation.fields).get("href"))
    if href:
        return f"/{href.strip('/')}".lower()
    name = _file_name(operation.summary or operation.path)
    if not operation.summary and not operation.is_webhook:
        name = f"{operation.method}-{name}"
    parts = [directory, _file_name(next(iter(operation.tags), "")), name]
    return "".join(f"/{part}" for part in parts if part).lower()


def _file_name(text: str) -> str:
    """Mintlify puts hyphens for spaces and path parameters, and removes only a few signs."""
    name = re.sub(r" |\{[^}\n]*\}", "-", text[:300]).removeprefix("-").removesuffix("-")
    return re.sub(r"[{}(),.'\n/]", "", name).replace("--", "-")


def _extension(fields: Any) -> Data:
    return as_mapping(as_mapping(fields).get("x-mint"))


def _is_for_some_readers(api: Api, operation: ApiOperation) -> bool:
    path_item = api.references.resolve(as_mapping(api.document.get("paths")).get(operation.path))
    own = _extension(operation.fields)
    return any(fields.get("groups") for fields in (own, as_mapping(own.get("metadata")), _extension(path_item)))


def _metadata(api: Api, operation: ApiOperation) -> Data:
    """Return the front matter that `x-mint` sets."""
    written = as_mapping(_extension(operation.fields).get("metadata"))
    fields = {key: str(value) for key, value in written.items() if isinstance(value, str | int | float)}
    if _is_for_some_readers(api, operation):
        fields["private"] = "true"
    return fields
