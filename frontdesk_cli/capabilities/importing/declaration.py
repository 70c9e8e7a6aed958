"""An entry of `services:` in a capabilities file."""

import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from frontdesk.capabilities.declarations import (
    DeadlineSeconds,
    HeaderName,
    SecretName,
    TimeoutSeconds,
    check_time_limits,
    matching,
)
from frontdesk.capabilities.json_text import compact_json
from frontdesk.capabilities.upstream.endpoints import ServiceUrl
from frontdesk.capabilities.upstream.guards import PLACEHOLDER, name_parts, name_readings
from frontdesk.models import Model

PLACEHOLDER_ADVICE = 'Write "{caller.organisation}" in quotes, or the same with subject, kind, domain or keyId'
# This also finds a placeholder that is misspelt, or that YAML has read as a mapping because it had no quotes.
_LIKE_A_PLACEHOLDER = re.compile(r"""\{[\s"]*caller\b|\$\{|\{\{|\{\w+(\.\w+)?\}""", re.IGNORECASE)


def _as_patterns(value: Any) -> Any:
    if isinstance(value, str):
        return [value]
    return value


def _check_fixed_value(value: Any) -> Any:
    if value is None:
        raise ValueError("Must have a value")
    text = compact_json(value)
    if _LIKE_A_PLACEHOLDER.search(PLACEHOLDER.sub("{ }", text)):
        raise ValueError(f"This is not a placeholder. {PLACEHOLDER_ADVICE}")
    return value


ServiceName = Annotated[str, matching(r"[a-z0-9][a-z0-9-]{0,23}", "1 to 24 of a-z, 0-9 and hyphen")]
Patterns = Annotated[list[str], BeforeValidator(_as_patterns)]


class ServiceDeclaration(Model):
    model_config = ConfigDict(extra="forbid")

    name: ServiceName
    openapi: str | None = Field(None, min_length=1)
    mcp: ServiceUrl | None = None
    url: ServiceUrl | None = None
    secret: SecretName | None = None
    header: HeaderName | None = None
    include: Patterns = Field(["*"], min_length=1)
    exclude: Patterns = Field(default_factory=list)
    fixed: dict[str, Annotated[Any, AfterValidator(_check_fixed_value)]] = Field(default_factory=dict)
    # For a name in `fixed`, this has the operations that agents may call although they do not have it.
    unscoped: dict[str, Patterns] = Field(default_factory=dict)
    tools: bool = False
    mode: Literal["sync", "async"] = "sync"
    timeout_seconds: TimeoutSeconds | None = None
    deadline_seconds: DeadlineSeconds | None = None

    @property
    def address(self) -> str:
        return self.mcp or self.url or ""

    def fixed_name_for(self, name: str) -> str | None:
        """Return the name in `fixed` that sets this parameter or field. `customerId` also sets `customer_id`."""
        return next((fixed for fixed in self.fixed if name_parts(fixed) == name_parts(name)), None)

    def overlaps_fixed(self, name: str) -> bool:
        """Return whether a field of this name could hold a fixed one, or be a part of one, as `id[ne]` is of `id`."""
        for fixed in map(name_parts, self.fixed):
            for parts in name_readings(name):
                if fixed[-1] in parts or parts == fixed[: len(parts)]:
                    return True
        return False

    def capability_fields(self) -> dict[str, Any]:
        """Return the fields that all of the service's capabilities share."""
        limits = self.model_dump(include={"mode", "timeout_seconds", "deadline_seconds"}, exclude_none=True)
        return limits | {"categoryCode": self.name, "listedAsTool": self.tools}

    def endpoint_fields(self) -> dict[str, Any]:
        return {"url": self.address, "secret": self.secret, "header": self.header, "fixedNames": list(self.fixed)}

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if (self.openapi is None) == (self.mcp is None):
            raise ValueError("Give either `openapi` or `mcp`")
        if self.mcp and self.url:
            raise ValueError("`url` goes with `openapi`. The address of an MCP server is `mcp` itself")
        if self.url and urlsplit(self.url).query:
            raise ValueError("`url` must have no query. Set a parameter with `fixed`")
        if self.header and not self.secret:
            raise ValueError("`header` goes with `secret`")
        if len({tuple(name_parts(name)) for name in self.fixed}) < len(self.fixed):
            raise ValueError("`fixed` has two spellings of one name")
        for name in self.unscoped:
            if name not in self.fixed:
                raise ValueError(f"`unscoped` has {name!r}, which is not a name in `fixed`")
        check_time_limits(self.mode, self.timeout_seconds, self.deadline_seconds)
        return self
