"""The stack, region and profile that samconfig.toml saves for `sam deploy`."""

import shlex
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from frontdesk.problems import UserError

SAM_CONFIG = "samconfig.toml"
DEFAULT_ENVIRONMENT = "default"
TEMPLATE_NAMES = ("template.yaml", "template.yml", "template.json")
# A parameter and output that only Frontdesk's template has.
FRONTDESK_MARKER = "DocsAccess"


@dataclass(frozen=True)
class SavedSettings:
    stack_name: str | None = None
    region: str | None = None
    profile: str | None = None
    path: Path | None = None  # the file that names the stack
    asks_for_public_docs: bool = False

    @property
    def is_deployed_from(self) -> bool:
        """A file with no template beside it only names the stack, and says nothing of its parameters."""
        return self.path is not None and _has_frontdesk_template(self.path.parent)


def saved_settings(environment: str) -> SavedSettings:
    """Read this folder's samconfig.toml, or else that of the clone of Frontdesk that holds this folder."""
    here = Path.cwd()
    local = _read(here / SAM_CONFIG, environment)
    is_other_project = bool(_templates(here)) and not _has_frontdesk_template(here)
    if local.path and not is_other_project:
        return local

    inherited = SavedSettings()
    for folder in here.parents:
        if _has_frontdesk_template(folder):
            inherited = _read(folder / SAM_CONFIG, environment)
            break
    # Another project's file names its own stack. Its region and profile still hold, since backends share Frontdesk's.
    return replace(inherited, region=local.region or inherited.region, profile=local.profile or inherited.profile)


def _templates(folder: Path) -> list[Path]:
    return [folder / name for name in TEMPLATE_NAMES if (folder / name).is_file()]


def _has_frontdesk_template(folder: Path) -> bool:
    return any(FRONTDESK_MARKER.encode() in path.read_bytes() for path in _templates(folder))


def _read(path: Path, environment: str) -> SavedSettings:
    if not path.exists():
        return SavedSettings()
    try:
        sections = tomllib.loads(path.read_text(encoding="utf-8-sig")).get(environment)
        if sections is None:
            return SavedSettings()
        parameters: dict[str, Any] = {}
        for command in ("global", "deploy"):
            parameters |= sections.get(command, {}).get("parameters", {})
        is_public = _docs_access(parameters.get("parameter_overrides", "")) == "public"
    except (ValueError, AttributeError, TypeError) as error:
        raise UserError(f"{path} cannot be read: {error}") from error
    return SavedSettings(
        parameters.get("stack_name"), parameters.get("region"), parameters.get("profile"), path, is_public
    )


def _docs_access(overrides: Any) -> str | None:
    """Return the last value that `parameter_overrides` gives to DocsAccess. SAM takes text, a list or a table."""
    if isinstance(overrides, dict):
        return overrides.get("DocsAccess")
    if isinstance(overrides, list):
        return next(filter(None, map(_docs_access, reversed(overrides))), None)
    access = None
    for word in shlex.split(str(overrides)):
        name, _, value = word.removeprefix("ParameterKey=").replace(",ParameterValue=", "=").partition("=")
        if name == "DocsAccess":
            access = value
    return access
