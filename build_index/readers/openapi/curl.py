"""An example call of an operation, as a curl command."""

import json
import re
import shlex
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from build_index.openapi.model import ApiOperation, Content, Parameter, SecurityScheme
from build_index.openapi.swagger import FORM, MULTIPART
from build_index.openapi.values import as_mapping
from build_index.readers.openapi.examples import Examples
from build_index.readers.openapi.shapes import Shape, Shapes

MAX_PARAMETERS = 50
MAX_VALUE_LENGTH = 3_000

_SEPARATORS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}


def curl_command(
    operation: ApiOperation, parameters: list[Parameter], body: tuple[str, Content] | None, shapes: Shapes
) -> str:
    """The call has the required parameters only. Every argument is quoted, so a description cannot add a command."""
    examples = Examples(shapes)
    schemes = [credential.scheme for credential in next(filter(None, operation.security), ())]
    pairs = [(scheme.location, scheme.parameter, "YOUR_API_KEY") for scheme in schemes if scheme.type == "apiKey"]
    for parameter in [each for each in parameters if each.required and each.location != "path"][:MAX_PARAMETERS]:
        value = examples.for_request(shapes.of(parameter.schema), parameter.examples)
        pairs += [(parameter.location, name, text) for name, text in _serialized(parameter, value)]

    options = [option for scheme in schemes for option in _authorization(scheme)]
    options += [("-H", f"{name}: {text}") for location, name, text in pairs if location == "header"]
    options += [("-b", f"{name}={text}") for location, name, text in pairs if location == "cookie"]
    if body:
        media_type, content = body
        options += _body_options(media_type, content, shapes, examples)
    query = "&".join(f"{quote(name)}={quote(text, ',')}" for location, name, text in pairs if location == "query")

    method = {"GET": [], "HEAD": ["--head"]}.get(operation.method, ["-X", operation.method])
    if body and operation.method == "GET":
        method = ["-X", "GET"]
    lines = [shlex.join(["curl", *method, _url(operation, query)]), *map(shlex.join, dict.fromkeys(options))]
    return " \\\n  ".join(lines)


def _url(operation: ApiOperation, query: str) -> str:
    server = operation.servers[0].url if operation.servers else ""
    if server.startswith("//"):
        server = f"https:{server}"
    if not re.match("https?://", server):
        server = f"BASE_URL/{server.lstrip('/')}".rstrip("/")
    # Some descriptions add a fragment to a path, to give it several operations.
    url = f"{server}/{operation.path.partition('#')[0].lstrip('/')}"
    url = re.sub(r"\{([^{}]*)\}", lambda name: re.sub(r"\W", "_", name[1]).upper(), url)
    if query:
        url += ("&" if "?" in url else "?") + query
    return url


def _authorization(scheme: SecurityScheme) -> list[tuple[str, str]]:
    if scheme.http_scheme == "basic":
        return [("-u", "USERNAME:PASSWORD")]
    if scheme.type in {"http", "oauth2", "openIdConnect"}:
        return [("-H", f"Authorization: {scheme.http_scheme.capitalize() or 'Bearer'} YOUR_TOKEN")]
    return []


def _serialized(parameter: Parameter, value: Any) -> list[tuple[str, str]]:
    name = parameter.name
    is_exploded = parameter.explode and parameter.location == "query"
    if parameter.media_type or not isinstance(value, dict | list):
        return [(name, _text(value))]
    if isinstance(value, dict):
        if parameter.style == "deepObject":
            return [(f"{name}[{key}]", _text(item)) for key, item in value.items()]
        if is_exploded:
            return [(key, _text(item)) for key, item in value.items()]
        value = [part for pair in value.items() for part in pair]
    if is_exploded:
        return [(name, _text(item)) for item in value]
    return [(name, _SEPARATORS.get(parameter.style, ",").join(map(_text, value)))]


def _body_options(media_type: str, content: Content, shapes: Shapes, examples: Examples) -> Iterator[tuple[str, str]]:
    shape = shapes.of(content.schema)
    value = examples.for_request(shape, content.examples)
    if media_type.startswith((MULTIPART, FORM)):
        properties = shapes.properties(shape, is_request=True)
        for name, item in as_mapping(value).items():
            is_file = name in properties and _is_file(shapes.wrapped(properties[name])[-1])
            for each in item if isinstance(item, list) else [item]:
                yield _form_option(media_type, name, each, is_file)
        return
    yield "-H", f"Content-Type: {media_type}"
    text = json.dumps(value, ensure_ascii=False)
    if "json" in media_type and len(text) <= MAX_VALUE_LENGTH and not _is_file(shape):
        yield "-d", text
    else:
        yield "--data-binary", "@FILE"


def _form_option(media_type: str, name: str, value: Any, is_file: bool) -> tuple[str, str]:
    """curl would read a file for a value of `-F` that starts with @, or for a name that holds one."""
    if not media_type.startswith(MULTIPART):
        return "--data-urlencode", f"{quote(name, '[]')}={_text(value)}"
    if is_file:
        return "-F", f"{quote(name, '[]')}=@FILE"
    return "--form-string", f"{name}={_text(value)}"


def _is_file(shape: Shape) -> bool:
    return shape.keywords.get("format") == "binary" or "contentMediaType" in shape.keywords


def _text(value: Any) -> str:
    if not isinstance(value, str):
        value = json.dumps(value, ensure_ascii=False)
    return value if len(value) <= MAX_VALUE_LENGTH else "VALUE"
