"""A capability as its owner declares it."""

import re
from typing import Annotated, Any, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import to_json

from frontdesk.capabilities.owner import TaskOwner
from frontdesk.models import Model
from frontdesk.operations import Effects

MAX_SYNC_SECONDS = 25  # API Gateway waits for 30 s.
MAX_CALL_SECONDS = 840  # The worker function is stopped after 900 s.
DEFAULT_DEADLINE_SECONDS = 3600
MAX_DEADLINE_SECONDS = 7 * 24 * 3600
ASSET_FORMAT = "asset-id"


def mentions_assets(schema: dict[str, Any]) -> bool:
    """Return whether any string in the JSON Schema has the format `asset-id`."""
    return f'"format":"{ASSET_FORMAT}"'.encode() in to_json(schema)


def matching(pattern: str, description: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f"Must be {description}")
        return text

    return AfterValidator(check)


def check_https_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme != "https" or not parts.hostname or parts.port == 0:
        raise ValueError("Must be an https:// URL")
    if parts.username is not None or parts.fragment:
        raise ValueError("Must have no user, password or fragment. Name the credential with `secret`")
    if not re.fullmatch(r"[!-~]+", url):
        raise ValueError("Must be ASCII with no spaces. Percent-encode the rest")
    # Encoding raises an error if a part of the host name is empty or too long.
    parts.hostname.encode("idna")
    return url


def check_time_limits(mode: str, timeout: int | None, deadline: int | None) -> None:
    """Check the limits that the owner gave. Raises ValueError."""
    if mode == "sync" and timeout and timeout > MAX_SYNC_SECONDS:
        raise ValueError(f"A sync capability's timeoutSeconds is at most {MAX_SYNC_SECONDS}. Use `mode: async`")
    if mode == "sync" and deadline:
        raise ValueError("deadlineSeconds needs `mode: async`")
    if timeout and deadline and deadline < timeout:
        raise ValueError(f"deadlineSeconds must be at least timeoutSeconds ({timeout})")


def _reject_boolean(value: Any) -> Any:
    """pydantic would read `true` as the number 1."""
    if isinstance(value, bool):
        raise ValueError("Input should be a valid integer")
    return value


CapabilityKey = Annotated[
    str, matching(r"[a-z0-9][a-z0-9._-]{0,63}", "1 to 64 of a-z, 0-9, dot, hyphen and underscore")
]
FunctionName = Annotated[str, matching(r"[\w-]{1,64}(:[\w$-]{1,128})?", "a function's name or name:alias, not an ARN")]
HttpsUrl = Annotated[str, Field(max_length=2000), AfterValidator(check_https_url)]
SecretName = Annotated[str, matching(r"[\w/+=.@-]{1,512}", "a secret's name, not its ARN or value")]
HeaderName = Annotated[str, matching(r"(?i)(?!host$|content-|transfer-)[a-z0-9_-]{1,64}", "a header such as X-Api-Key")]
TimeoutSeconds = Annotated[int, Field(ge=1, le=MAX_CALL_SECONDS), BeforeValidator(_reject_boolean)]
DeadlineSeconds = Annotated[int, Field(ge=1, le=MAX_DEADLINE_SECONDS), BeforeValidator(_reject_boolean)]
ExecutorKind = Literal["function", "webhook", "http", "mcp"]


class ExecutorConfig(Model):
    """A declaration's `executor` field, which says where the backend is."""

    model_config = ConfigDict(extra="forbid")

    function: FunctionName | None = None
    url: HttpsUrl | None = None
    secret: SecretName | None = None
    header: HeaderName | None = None  # This header carries the secret, in place of `Authorization: Bearer`.

    @property
    def kind(self) -> ExecutorKind:
        if self.function:
            return "function"
        return "webhook"

    @property
    def address(self) -> str:
        """The function's name or the endpoint's URL."""
        return self.function or self.url or ""

    def for_polling(self) -> Self | None:
        """Return what a task must keep in order to poll the backend that started its job."""
        return self

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if (self.function is None) == (self.url is None):
            raise ValueError("Give either `function` or `url`")
        if self.secret and not self.url:
            raise ValueError("`secret` goes with `url`")
        if self.header and not self.secret:
            raise ValueError("`header` goes with `secret`")
        return self


class CapabilitySummary(Model):
    """The fields that a list of capabilities shows."""

    model_config = ConfigDict(extra="forbid")

    capability_key: CapabilityKey
    display_name: str = Field(min_length=1, max_length=100)
    category_code: str = Field("general", min_length=1, max_length=64)
    category_name: str = Field("General", min_length=1, max_length=100)
    status: Literal["ACTIVE", "DEPRECATED", "DISABLED"] = "ACTIVE"
    description: str = Field(min_length=1, max_length=2000)
    docs_url: str | None = Field(None, max_length=500)


class CapabilityDetails(CapabilitySummary):
    """Everything that a caller may know about a capability."""

    input_schema: dict[str, Any]
    output_schema: dict[str, Any] | None = None
    mode: Literal["sync", "async"] = "sync"
    idempotent: bool = False
    timeout_seconds: TimeoutSeconds = MAX_SYNC_SECONDS  # This limits one call to the backend.
    deadline_seconds: DeadlineSeconds | None = None  # This limits a whole task.

    @property
    def takes_assets(self) -> bool:
        return mentions_assets(self.input_schema)

    @property
    def returns_assets(self) -> bool:
        """Whether the backend uploads its output. Only an async backend has a token to upload with."""
        return self.mode == "async" and mentions_assets(self.output_schema or {})

    def check_request(self, value: dict[str, Any], caller: TaskOwner) -> None:
        """Raise a Problem for input that matches the schema, and that must not be sent all the same."""


class Capability(CapabilityDetails):
    """A whole declaration, including the executor that callers never see."""

    executor: ExecutorConfig

    @property
    def is_imported(self) -> bool:
        """Whether it comes from a service's description."""
        return self.executor.kind in {"http", "mcp"}

    @property
    def tool_effects(self) -> Effects | None:
        """Its hints, if MCP lists it as a tool of its own."""
        return None

    @model_validator(mode="after")
    def _check_time_limits(self) -> Self:
        timeout = self.timeout_seconds if "timeout_seconds" in self.model_fields_set else None
        check_time_limits(self.mode, timeout, self.deadline_seconds)
        if self.mode == "async":
            self.deadline_seconds = self.deadline_seconds or DEFAULT_DEADLINE_SECONDS
            # The default is the longest wait possible, because giving up early loses the result of a job that ran.
            self.timeout_seconds = timeout or min(MAX_CALL_SECONDS, self.deadline_seconds)
        return self


PublicModel = TypeVar("PublicModel", bound=CapabilitySummary)


def copy_as(model: type[PublicModel], capability: CapabilitySummary) -> PublicModel:
    """Copy only the fields that the model has, so that a caller never sees the executor."""
    fields = model.model_fields
    return model(**{name: value for name, value in vars(capability).items() if name in fields})
