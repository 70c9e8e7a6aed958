"""Everything that a call to a service needs, as `capability sync` froze it."""

from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from frontdesk.capabilities.declarations import ExecutorConfig, ExecutorKind, check_https_url
from frontdesk.models import Model
from frontdesk.web.origins import LOOPBACK_NAMES

BodyKind = Literal["json", "form", "multipart", "text", "file"]

SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS", "QUERY"})


def check_service_url(url: str) -> str:
    """Plain HTTP passes on loopback. A sync then refuses it for anything but a sandbox."""
    parts = urlsplit(url)
    if parts.scheme == "http" and parts.hostname in LOOPBACK_NAMES:
        check_https_url("https" + url[len("http") :])
        return url
    return check_https_url(url)


ServiceUrl = Annotated[str, Field(max_length=2000), AfterValidator(check_service_url)]


class HttpField(Model):
    """A parameter, or a field of a form."""

    name: str
    style: str = "form"
    explode: bool = True
    media_type: str | None = None  # If set, the value is sent in this type instead of in a style.
    is_file: bool = False  # The value is an asset's id, or a list of them.


class HttpParameter(HttpField):
    location: Literal["path", "query", "header", "cookie"]
    input_name: str | None = None  # A fixed parameter has none.
    fixed: Any = None
    allows_slash: bool = False


class HttpBody(Model):
    kind: BodyKind
    media_type: str
    required: bool = False
    # A form's fields that are not listed here are sent in the default style.
    fields: list[HttpField] = Field(default_factory=list)
    fixed: dict[str, Any] = Field(default_factory=dict)


class HttpOperation(Model):
    method: str
    path: str  # A template, such as /orders/{id}.
    parameters: list[HttpParameter] = Field(default_factory=list)
    body: HttpBody | None = None
    # Patterns for the paths of other operations that this template could also produce.
    other_paths: list[str] = Field(default_factory=list)
    # The names under which the service takes credentials, and those of its parameters that are withheld.
    reserved_names: list[str] = Field(default_factory=list)
    accept: str = "*/*"
    returns_file: bool = False
    # The 3xx statuses that the description lists as answers.
    redirects: list[int] = Field(default_factory=list)
    # The headers of a reply that the caller gets, in lower case.
    response_headers: list[str] = Field(default_factory=list)


class McpTool(Model):
    name: str
    protocol_version: str
    idempotent: bool = False
    fixed: dict[str, Any] = Field(default_factory=dict)
    # The path of the argument that each Mcp-Param header repeats.
    header_arguments: dict[str, list[str]] = Field(default_factory=dict)


class FieldRules(Model):
    """What one schema of the input withholds from agents. Each number is an index into the endpoint's rules."""

    withheld: list[str] = Field(default_factory=list)  # Canonical names.
    # The names of its visible properties that could be taken for withheld ones.
    offered: list[str] = Field(default_factory=list)
    # The properties that have only one value. They tell the members of `oneOf` apart.
    constants: dict[str, str] = Field(default_factory=dict)
    properties: dict[str, list[int]] = Field(default_factory=dict)  # By canonical name.
    other_properties: list[int] = Field(default_factory=list)
    members: list[int] = Field(default_factory=list)  # These apply to the same value, or to its items.


class ServiceEndpoint(ExecutorConfig):
    """It has either an `operation` or a `tool`."""

    url: ServiceUrl
    operation: HttpOperation | None = None
    tool: McpTool | None = None
    # All of the service's fixed names, even those that this operation does not have.
    fixed_names: list[str] = Field(default_factory=list)
    # The first are those of the whole input. There are none if it withholds nothing.
    field_rules: list[FieldRules] = Field(default_factory=list)

    @property
    def fixed_values(self) -> dict[str, Any]:
        """The values that each call sets, by the names that the service has for them."""
        if self.tool:
            return self.tool.fixed
        values = {}
        if self.operation:
            values = {each.name: each.fixed for each in self.operation.parameters if each.input_name is None}
            if self.operation.body:
                values |= self.operation.body.fixed
        return values

    @property
    def kind(self) -> ExecutorKind:
        if self.tool:
            return "mcp"
        return "http"

    def for_polling(self) -> None:
        """A service answers a call with its outcome, so it is never polled."""
