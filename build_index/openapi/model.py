"""An API, in the same terms whichever version of OpenAPI describes it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from build_index.data import Data
from build_index.diagnostics import SourceError
from build_index.openapi.parsing import SpecFile
from build_index.openapi.references import Resolver

MAX_TITLE = 200

Schema = Any  # A JSON schema as it was written, `$ref`s and all. It is `{}` where none is given.


class Server(NamedTuple):
    url: str  # with each variable's default filled in; it may be relative
    description: str


class SecurityScheme(NamedTuple):
    name: str
    type: str  # apiKey, http, oauth2, openIdConnect or mutualTLS; empty if the scheme is not defined
    http_scheme: str  # in lower case, such as basic or bearer
    location: str  # of an API key: header, query or cookie
    parameter: str  # the name under which an API key is sent
    description: str


class Credential(NamedTuple):
    scheme: SecurityScheme
    scopes: tuple[str, ...]


class Encoding(NamedTuple):
    """How one field of a form is sent."""

    content_type: str
    style: str
    explode: bool


class Content(NamedTuple):
    """A body in one media type."""

    schema: Schema
    examples: tuple[Any, ...]  # Each is an Example Object or a `$ref` to one, so its value is under "value".
    encodings: Mapping[str, Encoding]  # by field


@dataclass(frozen=True)
class Parameter:
    name: str
    location: str  # path, query, header or cookie
    description: str
    required: bool
    deprecated: bool
    hidden: bool
    style: str  # as in OpenAPI 3, or tabDelimited
    explode: bool
    media_type: str  # If set, the value is sent in this type instead of in a style.
    schema: Schema
    examples: tuple[Any, ...]  # as for Content


class Body(NamedTuple):
    description: str
    required: bool
    hidden: bool
    content: Mapping[str, Content]  # by media type


class Response(NamedTuple):
    status: str  # such as 200, 4XX or default
    description: str
    hidden: bool
    content: Mapping[str, Content]  # by media type
    headers: Data  # Header Objects or `$ref`s to them, by name


@dataclass(frozen=True, eq=False)
class ApiOperation:
    id: str  # empty if it has none, and not always unique
    method: str  # in upper case
    path: str  # or the name of a webhook
    is_webhook: bool
    summary: str
    description: str
    tags: tuple[str, ...]
    deprecated: bool
    hidden: bool  # by a mark on it, its path, one of its tags or the whole description
    servers: tuple[Server, ...]
    security: tuple[tuple[Credential, ...], ...]  # Any one of these sets will do. An empty set needs no credentials.
    parameters: tuple[Parameter, ...]
    body: Body | None
    responses: tuple[Response, ...]
    fields: Data  # as written, for extensions such as x-codeSamples

    @property
    def label(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def endpoint(self) -> str:
        """Its label, or only the name of a webhook."""
        return self.path if self.is_webhook else self.label

    @property
    def title(self) -> str:
        """Its summary, unless that is missing or is a whole paragraph."""
        if 0 < len(self.summary) <= MAX_TITLE:
            return " ".join(self.summary.split())
        return self.endpoint


class Tag(NamedTuple):
    name: str
    title: str
    description: str
    hidden: bool


class Skipped(NamedTuple):
    """An operation or a whole path that is too broken to load."""

    label: str
    hidden: bool
    error: SourceError


@dataclass(frozen=True, eq=False)
class Api:
    file: SpecFile
    title: str
    version: str
    description: str
    servers: tuple[Server, ...]
    tags: Mapping[str, Tag]  # the declared ones, in order
    operations: tuple[ApiOperation, ...]  # in order, hidden ones too
    webhooks: tuple[ApiOperation, ...]  # the requests that the service sends
    skipped: tuple[Skipped, ...]
    document: Data  # as written
    references: Resolver

    @property
    def operations_and_webhooks(self) -> tuple[ApiOperation, ...]:
        return self.operations + self.webhooks
