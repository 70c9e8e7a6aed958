"""A site once its files are read and placed."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from build_index.config import Config
from build_index.diagnostics import Diagnostics, Loss, Severity, SourceError, most_common_names
from build_index.site.api_files import ApiFiles
from build_index.site.api_reference import add_api_pages
from build_index.site.discovery import FoundFile
from build_index.site.exclusions import check_patterns, excluded_patterns
from build_index.site.includes import IncludeGuard
from build_index.site.links import LinkResolver
from build_index.site.loading import Loader
from build_index.site.publishing import Policy, Status, publication_status
from build_index.site.routes import Routes
from build_index.site.settings import SiteSettings
from build_index.site.sources import Candidate, SourceFile
from frontdesk.wording import counted

SKIPPED_SYMLINK = Loss(
    Severity.FILES,
    "Symlinks to dotfiles or out of the docs folder were not followed",
    "To follow one, add its folder to include_roots in frontdesk.toml.",
)


@dataclass(frozen=True, eq=False)
class Site:
    docs: Path
    config: Config
    settings: SiteSettings
    sources: Sequence[SourceFile]  # the published ones
    left_out: Mapping[Status, Sequence[str]]  # the names of the others, by the reason
    locales: Sequence[str]  # the default one first
    home_folder: str  # the docs folder's path in its mount
    routes: Routes
    links: LinkResolver
    includes: IncludeGuard
    outside: Sequence[str] = ()  # the names of files in none of the folders that the site publishes


def load_site(
    docs: Path, found: Sequence[FoundFile], settings: SiteSettings, config: Config, diagnostics: Diagnostics
) -> Site:
    """Read the files that were found. Those with errors are reported and are missing from the site."""
    loader = Loader(docs, settings)
    policy = Policy(excluded_patterns(config), settings.restrictions, datetime.now(UTC))
    names = [loader.name_of(file.path) for file in found]
    check_patterns(docs, names, config, diagnostics)
    by_status, outside = _classify(docs, found, loader, policy, diagnostics)
    api_files = ApiFiles([docs, *config.include_roots], settings.root, loader, policy, diagnostics)
    add_api_pages(by_status, docs, api_files, settings, config, policy)
    left_out = {status: [file.name for file in files] for status, files in by_status.items() if not status.is_published}
    _warn_of_left_out(left_out, settings, diagnostics)

    home = loader.locate(f"{docs.as_posix()}/index.md")
    routes = Routes(settings, home, config.site)
    published = sorted(by_status[Status.LISTED] + by_status[Status.UNLISTED], key=_order)
    locales = _locales({routes.locale_of(file) for file in published}, settings, config)
    sources = _place(published, set(by_status[Status.UNLISTED]), locales, routes, settings, diagnostics)

    def unrouted(file: Candidate) -> SourceFile:
        url = routes.url_of(file)
        return _source_file(file, routes, settings, url=url, route=routes.route_for(url))

    unpublished = [unrouted(_without_errors(file)) for file in by_status[Status.UNPUBLISHED]]
    stubs = [unrouted(file) for file in by_status[Status.REDIRECT]]
    redirects = {stub: stub.front_matter.text("redirect_url") for stub in stubs}
    return Site(
        docs=docs,
        config=config,
        settings=settings,
        sources=sources,
        left_out=left_out,
        locales=locales,
        home_folder=home.stem.rpartition("/")[0] if home else "",
        routes=routes,
        links=LinkResolver(docs, settings, routes, locales, sources, unpublished, redirects),
        includes=IncludeGuard([docs, *config.include_roots], loader, policy),
        outside=outside,
    )


def _order(file: Candidate) -> tuple[bool, str]:
    """Generated pages come last, in the order of their description, so a written page keeps a route that both want."""
    if file.api and file.api.url:
        return True, ""
    return False, file.path


def _classify(
    docs: Path, found: Sequence[FoundFile], loader: Loader, policy: Policy, diagnostics: Diagnostics
) -> tuple[dict[Status, list[Candidate]], list[str]]:
    """Return the files by their status, and the names of those outside the folders that the site publishes."""
    by_status: dict[Status, list[Candidate]] = defaultdict(list)
    outside = []
    for path, error, is_skipped, target in found:
        file = loader.locate(path, error)
        name = loader.name_of(path)
        if file is None and path == docs.as_posix():
            diagnostics.errors.append(SourceError(name, 1, error))
        elif file is None:
            if not policy.excluded.match(name):
                outside.append(name)
        elif error and policy.excluded.match(f"{name}/"):
            continue  # It may be a folder, which a pattern names with a slash.
        else:
            try:
                status = publication_status(file, policy)
                if status.is_published and target:
                    status = _status_of_symlink(status, loader.locate_anywhere(target), policy, diagnostics)
                by_status[status].append(file)
            except SourceError as source_error:
                if is_skipped:
                    diagnostics.lose(SKIPPED_SYMLINK, name)
                else:
                    diagnostics.errors.append(source_error)
    return by_status, outside


def _status_of_symlink(own: Status, target: Candidate, policy: Policy, diagnostics: Diagnostics) -> Status:
    """A symlink shows its target's text, as an include does, so it cannot publish what an include could not."""
    diagnostics.files_read.add(target.path)
    status = publication_status(target, policy, included=True)
    return own if status.is_published else status


def _warn_of_left_out(left_out: Mapping[Status, list[str]], settings: SiteSettings, diagnostics: Diagnostics) -> None:
    unnamed = left_out.get(Status.NOT_IN_NAVIGATION)
    if unnamed and settings.restrictions.listed_in:
        navigation = settings.restrictions.listed_in.name
        diagnostics.warnings.append(
            f"Left out {counted(len(unnamed), 'file')} that {navigation} does not name, as {settings.generator} does: "
            f"{most_common_names(Counter(unnamed))}. To publish one, add it to {navigation}."
        )


def _locales(in_use: set[str], settings: SiteSettings, config: Config) -> list[str]:
    default = settings.default_locale
    known = [*settings.locales] if default in in_use else []
    promised = {locale.code for locale in config.i18n.locales}
    return [code for code in dict.fromkeys([default, *known, *sorted(in_use)]) if code in in_use or code in promised]


def _place(
    files: list[Candidate],
    unlisted: set[Candidate],
    locales: list[str],
    routes: Routes,
    settings: SiteSettings,
    diagnostics: Diagnostics,
) -> list[SourceFile]:
    urls = {file: routes.url_of(file) for file in files}
    assigned = routes.assign(urls, unlisted, diagnostics)
    fallbacks = routes.fallbacks(urls, assigned, locales)
    # Where the folder holds archived docs only, the newest count as current, or searches would find nothing.
    versions = {file.mount.version for file in files}
    current = next((version for version in ["", *settings.versions] if version in versions), "")
    return [
        _source_file(
            file,
            routes,
            settings,
            url=urls[file],
            route=assigned[file],
            version="" if file.mount.version == current else file.mount.version,
            listed=file not in unlisted,
            fallback_routes=fallbacks[file],
        )
        for file in files
    ]


def _source_file(
    file: Candidate,
    routes: Routes,
    settings: SiteSettings,
    *,
    url: str,
    route: str,
    version: str = "",
    listed: bool = False,
    fallback_routes: Mapping[str, str] | None = None,
) -> SourceFile:
    return SourceFile(
        path=file.path,
        name=file.name,
        mount=file.mount,
        stem=file.stem,
        front_matter=file.front_matter,
        body=file.body,
        body_line=file.front_matter.body_line,
        route=route,
        url=url,
        site_path=settings.routing.site_path(file, url),
        locale=routes.locale_of(file),
        version=version,
        listed=listed,
        fallback_routes=fallback_routes or {},
        api=file.api,
    )


def _without_errors(file: Candidate) -> Candidate:
    """A file that is unpublished by its path need not be well formed."""
    try:
        file.front_matter  # noqa: B018 - reads the file
    except SourceError:
        return Candidate(file.path, file.name, file.mount, file.stem)
    return file
