"""The page of one operation."""

import json
from collections.abc import Mapping, Sized

from build_index.document.nodes import (
    Code,
    CodeBlock,
    Heading,
    List,
    ListItem,
    Node,
    Omission,
    Paragraph,
    Text,
    Unsearched,
)
from build_index.document.tree import as_blocks, bold, joined
from build_index.openapi.model import MAX_TITLE, ApiOperation, Content, Credential, Parameter, Response, SecurityScheme
from build_index.openapi.values import as_items, as_mapping, as_text, is_hidden
from build_index.readers.openapi.curl import curl_command
from build_index.readers.openapi.examples import Examples
from build_index.readers.openapi.fields import Field, FieldList
from build_index.readers.openapi.prose import Prose
from build_index.readers.openapi.shapes import Shapes
from frontdesk.problems import shorten
from frontdesk.wording import counted

# How many fields each part describes. A caller must get a request right, but can look at a real response.
REQUEST_FIELDS = 300
RESPONSE_FIELDS = 60
ERROR_FIELDS = 12
MAX_RESPONSES = 50
MAX_CHOICES = 10  # of servers, ways to authenticate, or media types
MAX_SCOPES = 50
MAX_EXAMPLE_LENGTH = 1_500
MAX_CODE_SAMPLES = 8
MAX_SAMPLE_LENGTH = 5_000

_LOCATIONS = {"path": "Path parameters", "query": "Query parameters", "header": "Headers", "cookie": "Cookies"}
_SCHEME_NAMES = {"oauth2": "OAuth 2 token", "openIdConnect": "OpenID Connect token", "mutualTLS": "client certificate"}
_SEPARATORS = {"spaceDelimited": "space", "pipeDelimited": "pipe", "tabDelimited": "tab"}


class OperationReader:
    def __init__(self, operation: ApiOperation, shapes: Shapes, prose: Prose) -> None:
        self._operation = operation
        self._shapes = shapes
        self._prose = prose
        self._parameters = [each for each in operation.parameters if not each.hidden and self._is_shown(each)]
        self._body_content: dict[str, Content] = {}
        if operation.body and not operation.body.hidden:
            self._body_content = self._shown_content(operation.body.content)

    def introduction(self) -> list[Node]:
        operation = self._operation
        # As a heading, the endpoint is found first by a search for exactly that.
        blocks: list[Node] = [Heading([Code(operation.label)], 2)]
        if operation.is_webhook:
            line = [Text("Webhook "), Code(operation.path), Text(f", sent to your server as a {operation.method}.")]
            blocks = [Paragraph(line)]
        if operation.deprecated or as_text(operation.fields.get("x-fern-availability")) == "deprecated":
            blocks.append(Paragraph(bold([Text("Deprecated.")])))
        if len(operation.summary) > MAX_TITLE:
            blocks += self._prose.blocks(operation.summary)
        return blocks + self._prose.blocks(operation.description)

    def reference(self) -> list[Node]:
        return [*self._facts(), *self._parameter_lists(), *self._body(), *self._example(), *self._responses()]

    def _is_shown(self, part: Parameter | Content) -> bool:
        return not self._shapes.is_hidden(self._shapes.of(part.schema))

    def _shown_content(self, content: Mapping[str, Content]) -> dict[str, Content]:
        """JSON comes first, since the first media type is the one that is described."""
        media_types = sorted(content, key=lambda media_type: "json" not in media_type)
        return {media_type: content[media_type] for media_type in media_types if self._is_shown(content[media_type])}

    def _facts(self) -> list[Node]:
        operation = self._operation
        lines: list[list[Node]] = []
        if operation.servers and not operation.is_webhook:
            shown = operation.servers[:MAX_CHOICES]
            servers = [[Code(server.url or "/"), *_aside(server.description)] for server in shown]
            servers.append(_rest(operation.servers, MAX_CHOICES, "server"))
            lines.append([Text("Base URL: "), *joined(servers, Text(" or "))])
        if operation.security and not operation.is_webhook:
            choices = [_choice(choice) for choice in operation.security[:MAX_CHOICES]]
            choices.append(_rest(operation.security, MAX_CHOICES, "choice"))
            lines.append([Text("Authentication: "), *joined(choices, Text("; or "))])
        if operation.id:
            lines.append([Text("Operation ID: "), Code(operation.id)])
        items: list[Node] = [ListItem([Paragraph(line)]) for line in lines]
        more = as_mapping(operation.fields.get("externalDocs"))
        if as_text(more.get("url")):
            items.append(ListItem(self._prose.item([Text("See also")], as_text(more.get("url")))))
        return [List(items)]

    def _parameter_lists(self) -> list[Node]:
        blocks: list[Node] = []
        fields = FieldList(self._shapes, self._prose, is_request=True, room=REQUEST_FIELDS)
        for location, title in _LOCATIONS.items():
            parameters = [self._field(each) for each in self._parameters if each.location == location]
            if parameters:
                blocks += [_heading(title, 2), *fields.of_fields(parameters)]
        return blocks

    def _field(self, parameter: Parameter) -> Field:
        shape = self._shapes.of(parameter.schema)
        notes = ["deprecated"] if parameter.deprecated else []
        if parameter.media_type:
            notes.append(f"as {parameter.media_type}")
        elif parameter.style == "deepObject":
            notes.append(f"as {parameter.name}[key]=value")
        elif "array" in shape.types and parameter.explode and parameter.location == "query":
            notes.append("repeated for each value")
        elif "array" in shape.types:
            notes.append(f"{_SEPARATORS.get(parameter.style, 'comma')}-separated")
        return Field(parameter.name, shape, required=parameter.required, description=parameter.description, notes=notes)

    def _body(self) -> list[Node]:
        body = self._operation.body
        if not body or not self._body_content:
            return []
        is_request = not self._operation.is_webhook
        room = REQUEST_FIELDS if is_request else RESPONSE_FIELDS
        fields = FieldList(self._shapes, self._prose, is_request=is_request, room=room)
        blocks = [_heading("Request body" if is_request else "Payload", 2), *self._prose.blocks(body.description)]
        return blocks + self._content(self._body_content, fields, ", required" if body.required else "")

    def _content(self, content: Mapping[str, Content], fields: FieldList, note: str = "") -> list[Node]:
        """Media types that share a schema are described together."""
        groups: list[tuple[Content, list[str]]] = []
        for media_type, each in list(content.items())[:MAX_CHOICES]:
            if groups and groups[-1][0].schema == each.schema:
                groups[-1][1].append(media_type)
            else:
                groups.append((each, [media_type]))
        blocks: list[Node] = []
        for each, media_types in groups:
            shape = self._shapes.of(each.schema)
            lead = joined([[Code(media_type)] for media_type in media_types], Text(" or "))
            lead.append(Text(f" ({fields.type_of(shape)}{note})"))
            description = as_text(shape.keywords.get("description"))
            blocks += self._prose.item(lead, "" if description == self._operation.description else description)
            blocks += fields.of_schema(shape)
        return blocks + as_blocks(_rest(content, MAX_CHOICES, "media type"))

    def _example(self) -> list[Node]:
        if self._operation.is_webhook:
            return []
        body = next(iter(self._body_content.items()), None)
        command = curl_command(self._operation, self._parameters, body, self._shapes)
        return [Unsearched([_heading("Example request", 2), CodeBlock(command, "bash"), *self._code_samples()])]

    def _code_samples(self) -> list[Node]:
        """Redocly, Mintlify and Fern show samples that the owner wrote for each language."""
        fields = self._operation.fields
        listed = as_items(fields.get("x-codeSamples", fields.get("x-code-samples")))
        for example in map(as_mapping, as_items(fields.get("x-fern-examples"))[:1]):
            if not is_hidden(example):
                listed = listed + as_items(example.get("code-samples"))
        blocks: list[Node] = []
        for sample in map(as_mapping, listed[:MAX_CODE_SAMPLES]):
            code = as_text(sample.get("source", sample.get("code")))
            language = as_text(sample.get("lang") or sample.get("sdk") or sample.get("language")).lower()
            if len(code) > MAX_SAMPLE_LENGTH:
                blocks.append(Paragraph([Omission("a long code sample")]))
            elif code and not is_hidden(sample):
                blocks.append(CodeBlock(code.replace("\r", ""), "-".join(language.split())))
        return blocks + as_blocks(_rest(listed, MAX_CODE_SAMPLES, "code sample"))

    def _responses(self) -> list[Node]:
        responses = [response for response in self._operation.responses if not response.hidden]
        if not responses:
            return []
        successes = FieldList(self._shapes, self._prose, is_request=False, room=RESPONSE_FIELDS)
        failures = FieldList(self._shapes, self._prose, is_request=False, room=ERROR_FIELDS)
        blocks: list[Node] = []
        others: list[Node] = []
        for response in responses[:MAX_RESPONSES]:
            lead = self._prose.item(bold([Text(response.status)]), response.description)
            content = self._shown_content(response.content)
            if response.status.startswith("2") or len(responses) == 1:
                blocks += [*lead, *self._headers(response, successes), *self._content(content, successes)]
                blocks += self._response_example(content)
            else:
                shapes = [self._shapes.of(each.schema) for each in content.values()][:1]
                others.append(ListItem(lead + [node for shape in shapes for node in failures.summary(shape)]))
        if others:
            blocks += [Unsearched([_heading("Other responses", 3), List(others)])]
        blocks += as_blocks(_rest(responses, MAX_RESPONSES, "response"))
        return [_heading("Responses", 2), *blocks]

    def _headers(self, response: Response, fields: FieldList) -> list[Node]:
        headers = []
        for name, value in response.headers.items():
            header = self._shapes.resolve(value)
            shape = self._shapes.of(header.get("schema", header))
            if not is_hidden(header) and not self._shapes.is_hidden(shape):
                headers.append(Field(name, shape, description=as_text(header.get("description")), notes=["header"]))
        return fields.of_fields(headers)

    def _response_example(self, content: Mapping[str, Content]) -> list[Node]:
        for media_type, each in list(content.items())[:1]:
            value = Examples(self._shapes).given(self._shapes.of(each.schema), each.examples)
            text = json.dumps(value, ensure_ascii=False)
            if "json" in media_type and isinstance(value, dict | list) and len(text) <= MAX_EXAMPLE_LENGTH:
                return [Unsearched([Paragraph([Text("Example:")]), CodeBlock(text, "json")])]
        return []


def _heading(title: str, level: int) -> Node:
    return Heading([Text(title)], level)


def _rest(items: Sized, limit: int, noun: str) -> list[Node]:
    """Return the mark for the items past a limit, if there are any."""
    if len(items) <= limit:
        return []
    return [Omission(counted(len(items) - limit, f"more {noun}"))]


def _aside(text: str) -> list[Node]:
    if not text:
        return []
    return [Text(f" ({shorten(' '.join(text.split()), 100)})")]


def _choice(credentials: tuple[Credential, ...]) -> list[Node]:
    parts = []
    for scheme, scopes in credentials:
        words = scheme_words(scheme)
        if scopes:
            names: list[list[Node]] = [[Code(scope)] for scope in scopes[:MAX_SCOPES]]
            names.append(_rest(scopes, MAX_SCOPES, "scope"))
            words += [Text(" with scopes "), *joined(names, Text(", "))]
        parts.append(words)
    return joined(parts, Text(" and ")) or [Text("none")]


def scheme_words(scheme: SecurityScheme) -> list[Node]:
    if scheme.type == "apiKey":
        place = "query parameter" if scheme.location == "query" else scheme.location
        return [Text(f"API key in the {place} "), Code(scheme.parameter)]
    kind = _SCHEME_NAMES.get(scheme.type, "credentials")
    if scheme.type == "http":
        kind = "bearer token" if scheme.http_scheme == "bearer" else f"HTTP {scheme.http_scheme}"
    return [Text(f"{kind} ("), Code(scheme.name), Text(")")]
