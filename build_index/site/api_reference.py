"""Adding the pages of a site's API descriptions to those of its files."""

import os.path
from collections.abc import Iterator
from pathlib import Path

from build_index.config import Config
from build_index.files import is_file
from build_index.openapi.model import Api
from build_index.patterns import Patterns
from build_index.site.api_files import ApiFiles
from build_index.site.api_pages import standalone_pages
from build_index.site.publishing import Policy, Status, publication_status
from build_index.site.settings import Restrictions, SiteSettings
from build_index.site.sources import Candidate


def add_api_pages(
    by_status: dict[Status, list[Candidate]],
    docs: Path,
    files: ApiFiles,
    settings: SiteSettings,
    config: Config,
    policy: Policy,
) -> None:
    """Fill the written pages that name an operation, and add the generated ones."""
    for status in (Status.LISTED, Status.UNLISTED):
        filled = {file: settings.api.fill(file, files) for file in by_status[status]}
        by_status[status] = [page for page in filled.values() if page]
        by_status[Status.UNPUBLISHED] += [file for file, page in filled.items() if not page]
    generated = list(settings.api.pages(files)) if settings.api.pages else []
    placed = {file.api.api.file.path for file in generated if file.api}
    for api in _standalone_apis(docs, files, settings, config):
        if api.file.path not in placed:
            generated += _pages_beside_file(api, docs, files, settings)
    # Exclusions and a generator's rules are about files. What holds these pages back is in their front matter.
    policy = Policy(Patterns([]), Restrictions(not_pages=(), unlisted=()), policy.now)
    for file in generated:
        by_status[publication_status(file, policy)].append(file)


def _standalone_apis(docs: Path, files: ApiFiles, settings: SiteSettings, config: Config) -> Iterator[Api]:
    paths = []
    if settings.api.only_file:
        paths.append(settings.api.only_file)
    elif config.content.openapi is not None:
        for position, name in enumerate(config.content.openapi):
            paths.append(os.path.normpath(docs / name.replace("\\", "/")))
            if not is_file(paths[-1]):
                message = f"content.openapi: there is no file '{name}'. Write its path from the docs folder."
                files.diagnostics.errors.append(config.error(("content", "openapi", position), message))
    elif settings.api.finds_files:
        paths = files.found
    documents = []
    for api in map(files.open, paths):
        # A project often keeps one description as both JSON and YAML.
        if api and (Path(api.file.path).parent, api.document) not in documents:
            documents.append((Path(api.file.path).parent, api.document))
            yield api


def _pages_beside_file(api: Api, docs: Path, files: ApiFiles, settings: SiteSettings) -> list[Candidate]:
    """The pages lie under the route that a page of the file's name would have."""
    path = Path(api.file.path)
    if not path.is_relative_to(docs):
        path = docs / path.name
    file = files.locate(path.as_posix())
    top = f"{file.mount.locale_prefix}{file.mount.prefix}/{file.stem}".removesuffix("/index")
    return standalone_pages(api, file.mount, "" if settings.api.only_file else top)
