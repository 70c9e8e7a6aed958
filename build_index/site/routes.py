"""Each page's path on the real site, and its route here."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from build_index.config import web_address
from build_index.diagnostics import Diagnostics
from build_index.files import is_within
from build_index.site.settings import SiteSettings
from build_index.site.sources import Candidate, no_content, translation_key

_UNFIT_FOR_ROUTE = re.compile(r"[%?#:\\]|(\s)")  # White space is unfit only at the ends of a segment.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


class Routes:
    def __init__(self, settings: SiteSettings, home: Candidate | None, declared_address: str | None) -> None:
        """`home` stands for the docs folder's index page, if the folder lies among the site's pages."""
        self._settings = settings
        # Where the real site shows the docs folder. Routes start from there.
        self.base = self.url_of(replace(home, read=no_content)) if home else ""
        # What comes before a page's URL, if that is known.
        self.address = self._address(declared_address)

    def _address(self, declared: str | None) -> str | None:
        base_path = _normalize(self._settings.base_path)
        if declared:
            address = declared.removesuffix(self.base) if urlsplit(declared).path.endswith(self.base) else declared
            return address if urlsplit(address).path else address + base_path
        try:
            address = web_address(self._settings.address)
        except ValueError:
            return None
        return address if urlsplit(address).path.endswith(base_path) else address + base_path

    def url_of(self, file: Candidate) -> str:
        if file.api and file.api.url:
            return _normalize(file.api.url)
        return _normalize(file.mount.locale_prefix + self._settings.routing.url(file))

    def route_for(self, url: str) -> str:
        route = url.removeprefix(self.base) if is_within(url, self.base) else url
        if _UNFIT_FOR_ROUTE.search(route):
            parts = _UNFIT_FOR_ROUTE.sub(r"\1", route).split("/")
            route = _normalize("/".join(part.strip() for part in parts))
        while route.endswith("/index"):
            route = route.removesuffix("/index")
        return route or "/"

    def locale_of(self, file: Candidate) -> str:
        return file.mount.locale or self._settings.default_locale

    def locale_prefix(self, locale: str) -> str:
        default = self._settings.default_locale
        mounts = [mount for mount in self._settings.mounts if (mount.locale or default) == locale]
        if not mounts:
            return f"/{locale}"
        return max(mounts, key=lambda mount: len(mount.folder)).locale_prefix

    def assign(
        self, urls: dict[Candidate, str], unlisted: set[Candidate], diagnostics: Diagnostics
    ) -> dict[Candidate, str]:
        """Give each page a route of its own. Of several that want one, the first listed page keeps it."""
        wanted = {file: self.route_for(url) for file, url in urls.items()}
        owners: dict[str, Candidate] = {}
        for file in sorted(wanted, key=lambda file: file in unlisted):
            owners.setdefault(wanted[file], file)
        copies: dict[str, int] = defaultdict(lambda: 1)
        routes = {}
        for file, first_choice in wanted.items():
            route = first_choice
            while owners.setdefault(route, file) is not file:
                copies[first_choice] += 1
                route = f"{first_choice.rstrip('/') or '/index'}-{copies[first_choice]}"
            if route != first_choice:
                owner = owners[first_choice].name
                diagnostics.warnings.append(
                    f"{file.name} and {owner} both want {first_choice}, so the first is at {route}."
                )
            routes[file] = route
        return routes

    def fallbacks(
        self, urls: dict[Candidate, str], routes: dict[Candidate, str], locales: Sequence[str]
    ) -> dict[Candidate, dict[str, str]]:
        """Give each page in the first locale a route in every other locale that has no translation of it."""
        fallbacks: dict[Candidate, dict[str, str]] = {file: {} for file in urls}
        if len(locales) < 2:
            return fallbacks
        taken = set(routes.values())
        translated = {(self.locale_of(file), translation_key(file)) for file in urls}
        originals = [file for file in urls if self.locale_of(file) == locales[0]]
        for locale in locales[1:]:
            prefix = self.locale_prefix(locale)
            for file in originals:
                route = self.route_for(prefix + urls[file].removeprefix(file.mount.locale_prefix))
                if (locale, translation_key(file)) not in translated and route not in taken:
                    fallbacks[file][locale] = route
                    taken.add(route)
        return fallbacks


def _normalize(path: str) -> str:
    """Remove empty and dot segments, control characters and the trailing slash."""
    path = _CONTROL.sub("", unicodedata.normalize("NFC", path))
    return posixpath.normpath("/" + path.lstrip("/")).rstrip("/")
