"""What every docs operation is given."""

from dataclasses import dataclass

from frontdesk.docs.provider import Release
from frontdesk.docs.settings import DocsSettings
from frontdesk.docs.urls import DocsUrls


@dataclass(frozen=True, slots=True)
class DocsContext:
    """One release, as it is served at one address."""

    release: Release
    origin: str  # the server's own URL, with no trailing slash
    private: bool = False
    has_gateway: bool = False  # whether the gateway answers at the same origin

    @property
    def settings(self) -> DocsSettings:
        return self.release.manifest.settings

    @property
    def urls(self) -> DocsUrls:
        return DocsUrls(self.release.directory, self.origin)
