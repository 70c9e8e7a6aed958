"""Reading a service's OpenAPI description, from a file or a URL."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import urlsplit

import urllib3

from build_index import files
from build_index.diagnostics import SourceError
from build_index.openapi.loader import load_api
from build_index.openapi.model import Api
from build_index.openapi.parsing import SpecFile
from build_index.openapi.references import FileRefused
from frontdesk.capabilities.upstream.endpoints import check_service_url
from frontdesk.wording import listed
from frontdesk_cli.capabilities.importing.candidates import Importable, NotImportable, ServiceError, ServiceOffer
from frontdesk_cli.capabilities.importing.declaration import ServiceDeclaration
from frontdesk_cli.capabilities.importing.operations import OperationImporter
from frontdesk_cli.capabilities.importing.paths import PathTable
from frontdesk_cli.network import connections

SecretHeaders = Callable[[], dict[str, str]]


def read_openapi(service: ServiceDeclaration, folder: Path, secret_headers: SecretHeaders) -> ServiceOffer:
    """`folder` holds the capabilities file. Raises ServiceError."""
    try:
        api = _load(service, folder, secret_headers)
    except SourceError as error:
        raise ServiceError("openapi", str(error)) from error
    if service.url is None:
        named = listed(server.url for server in api.servers)
        raise ServiceError("url", f"Say where the service is. The servers that its description names are: {named}.")

    offer = ServiceOffer(notes=_notes(service, api))
    paths = PathTable([each.label for each in api.operations] + [each.label for each in api.skipped])
    importer = OperationImporter(service, api, paths, offer)
    for operation in api.operations:
        fields = partial(importer.fields, operation)
        offer.candidates.append(Importable(operation.id, operation.label, fields, operation.tags, operation.hidden))
    for broken in api.skipped:
        offer.candidates.append(Importable("", broken.label, partial(_refuse, broken.error), hidden=broken.hidden))
    return offer


def _refuse(error: SourceError) -> NoReturn:
    raise NotImportable(str(error))


def _notes(service: ServiceDeclaration, api: Api) -> list[str]:
    """Point out where the declaration disagrees with the description, since every call would probably fail."""
    notes = []
    base_paths = {urlsplit(server.url).path.rstrip("/") for server in api.servers if "[" not in server.url}
    if base_paths and "" not in base_paths and not urlsplit(service.address).path.strip("/"):
        notes.append(
            f"Its description's server ends in {min(base_paths)}, and `url` does not. Add that if it is needed."
        )
    schemes = {credential.scheme for each in api.operations for choice in each.security for credential in choice}
    headers = {scheme.parameter for scheme in schemes if scheme.location == "header"} - {"Authorization"}
    if service.secret and not service.header and headers and all(scheme.type == "apiKey" for scheme in schemes):
        notes.append(f"Its description puts the key in {min(headers)}. Add `header: {min(headers)}` if that is so.")
    return notes


def _load(service: ServiceDeclaration, folder: Path, secret_headers: SecretHeaders) -> Api:
    location = service.openapi or ""
    if "://" in location:
        name = location.partition("?")[0]  # A query may hold a token.
        return load_api(SpecFile(name, name, _download(location, service.address, secret_headers)))
    path = (folder / location).resolve()
    roots = [folder.resolve(), path.parent, *filter(None, [files.repository_root(path.parent)])]
    return load_api(SpecFile(str(path), location, files.read_text(path, location)), partial(_open_beside, roots))


def _open_beside(roots: list[Path], path: str) -> SpecFile:
    real = Path(path).resolve()
    if not files.is_allowed(real, roots):
        raise FileRefused("is outside the description's folder and repository, or is a dotfile")
    if not files.is_file(real):
        raise FileRefused("does not exist")
    return SpecFile(str(real), real.name, files.read_text(real, real.name))


def _download(url: str, service_url: str, secret_headers: SecretHeaders) -> str:
    """The secret is sent only if the description needs it, and only to the service's own origin."""
    try:
        check_service_url(url)
        response = _get(url, {})
        if response.status in {401, 403} and urlsplit(url)[:2] == urlsplit(service_url)[:2]:
            response.close()
            response = _get(url, secret_headers())
        with response:
            content: bytes = response.read(files.MAX_FILE_BYTES + 1)
    except ValueError as error:
        raise ServiceError("openapi", f"{error}.") from error
    except urllib3.exceptions.HTTPError as error:
        raise ServiceError("openapi", f"It could not be fetched: {type(error).__name__}.") from error
    if 300 <= response.status < 400:
        raise ServiceError("openapi", f"It redirects to {response.headers.get('Location')}. Name that URL instead.")
    if response.status != 200:
        raise ServiceError("openapi", f"Fetching it gave status {response.status}.")
    if len(content) > files.MAX_FILE_BYTES:
        raise ServiceError("openapi", f"It is over {files.MAX_FILE_BYTES:,} bytes.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeError as error:
        raise ServiceError("openapi", "It is not UTF-8 text.") from error


def _get(url: str, headers: dict[str, str]) -> Any:
    return connections(url).request("GET", url, headers=headers, redirect=False, preload_content=False)
