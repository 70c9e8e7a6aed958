"""The settings that a release carries: what serving needs from `frontdesk.toml` and the site's own files."""

from pydantic import BaseModel, ConfigDict


class Stored(BaseModel):
    """The base of the models that a release or the docs bucket stores."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class McpSettings(Stored):
    enabled: bool = True
    route: str = "/mcp"
    name: str | None = None
    instructions: str | None = None


class Choice(Stored):
    """A locale or an archived version."""

    id: str
    label: str


class DocsSettings(Stored):
    title: str = "Docs"
    description: str = ""
    site: str | None = None  # no trailing slash; a page is at site + (site_path or route)
    mcp: McpSettings = McpSettings()
    allowed_origins: tuple[str, ...] = ()
    locales: tuple[Choice, ...] = (Choice(id="en", label="English"),)  # the default one first
    versions: tuple[Choice, ...] = ()  # archived ones only
    semantic_model: str | None = None

    @property
    def mcp_name(self) -> str:
        return self.mcp.name or self.title
