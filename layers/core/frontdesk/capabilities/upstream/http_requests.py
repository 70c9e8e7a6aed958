"""Turning an agent's input into the request for one operation. Every function here can raise UnsafeInput."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from urllib3 import encode_multipart_formdata
from urllib3.fields import RequestField

from frontdesk.capabilities.job_files import JobFile
from frontdesk.capabilities.json_text import compact_json
from frontdesk.capabilities.owner import TaskOwner
from frontdesk.capabilities.upstream import styles
from frontdesk.capabilities.upstream.endpoints import HttpBody, HttpField, HttpOperation, HttpParameter, ServiceEndpoint
from frontdesk.capabilities.upstream.guards import (
    UnsafeInput,
    check_header_value,
    check_names,
    check_own_path,
    check_path_segment,
    fill_in,
    with_fixed,
)
from frontdesk.capabilities.upstream.withheld import check_fields

BODY = "body"
PATH_VARIABLE = re.compile(r"\{([^{}/]*)\}")
MAX_HEAD_CHARS = 32_000  # Most servers refuse far less.
_PATH_CHARACTERS = "%:@!$&'()*+,;="
_NOT_IN_A_FILE_NAME = re.compile(r"[\x00-\x1f\x7f/\\\"]|^\.+$")
_TYPE_WITH_FIELDS = re.compile(r"json|urlencoded|multipart", re.IGNORECASE)

FileReader = Callable[[str], JobFile]  # It takes an asset's id.


class ServiceRequest(NamedTuple):
    method: str
    target: str  # The path and the query. The host is never built from input.
    headers: dict[str, str]
    body: bytes | None


class RequestBuilder:
    def __init__(self, endpoint: ServiceEndpoint, operation: HttpOperation, caller: TaskOwner, read_file: FileReader):
        self._endpoint = endpoint
        self._operation = operation
        self._caller = caller
        self._read_file = read_file

    def build(self, value: dict[str, Any]) -> ServiceRequest:
        check_fields(self._endpoint, value)
        target = urlsplit(self._endpoint.url).path.rstrip("/") + self._path(value)
        query = self._pairs("query", value)
        if query:
            target += f"?{styles.join_pairs(query)}"
        headers = self._headers(value)
        if len(target) + sum(map(len, headers.values())) > MAX_HEAD_CHARS:
            raise UnsafeInput("", f"The parameters are over {MAX_HEAD_CHARS:,} characters in all")

        content = None
        body = self._operation.body
        if body and (BODY in value or body.required or body.fixed):
            content, headers["Content-Type"] = self._body(body, value.get(BODY, {}))
        return ServiceRequest(self._operation.method, target, headers, content)

    def _arguments(self, location: str, value: dict[str, Any]) -> Iterator[tuple[HttpParameter, Any]]:
        """Yield each parameter in this location that has a value."""
        for parameter in self._operation.parameters:
            if parameter.location != location:
                continue
            if parameter.input_name is None:
                yield parameter, fill_in(parameter.fixed, self._caller)
            elif value.get(parameter.input_name) is not None:
                yield parameter, value[parameter.input_name]

    def _path(self, value: dict[str, Any]) -> str:
        arguments = {parameter.name: (parameter, given) for parameter, given in self._arguments("path", value)}
        path = "/".join(_path_segment(template, arguments) for template in self._operation.path.split("/"))
        check_own_path(path, self._operation.other_paths)
        return path

    def _headers(self, value: dict[str, Any]) -> dict[str, str]:
        headers = {"Accept": self._operation.accept}
        for parameter, given in self._arguments("header", value):
            headers[parameter.name] = styles.header_text(parameter, given)
            check_header_value(parameter.name, headers[parameter.name])
        cookies = self._pairs("cookie", value)
        if cookies:
            headers["Cookie"] = styles.join_pairs(cookies, "; ")
        return headers

    def _pairs(self, location: str, value: dict[str, Any]) -> list[styles.QueryPair]:
        pairs = []
        for parameter, given in self._arguments(location, value):
            pairs += self._checked_pairs(parameter, given)
        return pairs

    def _checked_pairs(self, field: HttpField, value: Any) -> list[styles.QueryPair]:
        """An exploded object's keys become names in the request, so they could pass for other parameters."""
        pairs = styles.query_pairs(field, value)
        if isinstance(value, dict) and field.explode and field.style != "deepObject" and not field.media_type:
            others = [parameter.name for parameter in self._operation.parameters if parameter.name != field.name]
            check_names(field.name, value, [*others, *self._endpoint.fixed_names, *self._operation.reserved_names])
        return pairs

    def _body(self, body: HttpBody, value: Any) -> tuple[bytes, str]:
        """Return the content and its type."""
        if body.kind == "text":
            return styles.scalar_text(value).encode(), body.media_type
        if body.kind == "file":
            file = self._file(value)
            if "*" in body.media_type:
                return file.content, _type_of_file_body(file)
            return file.content, body.media_type

        if isinstance(value, dict):
            value = with_fixed(BODY, value, body.fixed, self._endpoint.fixed_names, self._caller)
        elif body.fixed or body.kind != "json":
            raise UnsafeInput(BODY, "Must be an object")
        if body.kind == "json":
            return compact_json(value).encode(), body.media_type

        declared = {field.name: field for field in body.fields}
        check_names(BODY, value.keys() - declared.keys(), self._operation.reserved_names)
        fields = [
            (declared.get(name) or HttpField(name=name), item) for name, item in value.items() if item is not None
        ]
        if body.kind == "multipart":
            return encode_multipart_formdata([part for field, item in fields for part in self._parts(field, item)])
        pairs = [pair for field, item in fields for pair in self._checked_pairs(field, item)]
        return styles.join_pairs(pairs).encode(), body.media_type

    def _parts(self, field: HttpField, value: Any) -> Iterator[RequestField]:
        # Servers differ on escapes in a part's name, so an escaped name could pass for another.
        if _NOT_IN_A_FILE_NAME.search(field.name) or unquote(field.name) != field.name:
            raise UnsafeInput(BODY, "A field's name must have no quote, slash, escape or control character")
        items = [value]
        if isinstance(value, list) and "json" not in (field.media_type or ""):
            items = value
            if not field.explode and not field.is_file:
                items = [unquote(styles.query_pairs(field, value)[0][1])]
        for item in items:
            yield self._part(field, item)

    def _part(self, field: HttpField, value: Any) -> RequestField:
        media_type = field.media_type
        if field.is_file:
            file = self._file(value)
            part = RequestField(field.name, file.content, _NOT_IN_A_FILE_NAME.sub("_", file.name or "file"))
            media_type = file.mime_type
        else:
            part = RequestField(field.name, styles.scalar_text(value))
            if isinstance(value, dict | list):
                media_type = media_type or "application/json"
        part.make_multipart(content_type=media_type)
        return part

    def _file(self, asset_id: Any) -> JobFile:
        if not isinstance(asset_id, str):
            raise UnsafeInput(BODY, "A file must be given as an asset's id")
        return self._read_file(asset_id)


def _type_of_file_body(file: JobFile) -> str:
    """The agent chose the type. With some, a server reads the file as fields, which could override fixed ones."""
    if _TYPE_WITH_FIELDS.search(file.mime_type):
        return "application/octet-stream"
    return file.mime_type


def _path_segment(template: str, arguments: dict[str, tuple[HttpParameter, Any]]) -> str:
    # Splitting gives literal text at the even indexes, and the names of variables at the odd ones.
    pieces = PATH_VARIABLE.split(template)
    pieces[::2] = [quote(literal, safe=_PATH_CHARACTERS) for literal in pieces[::2]]
    names = pieces[1::2]
    if not names:
        return pieces[0]
    for index, name in enumerate(names):
        if name not in arguments or arguments[name][1] in ("", [], {}):
            raise UnsafeInput(name, "Must not be empty")
        pieces[2 * index + 1] = styles.path_text(*arguments[name])
    segment = "".join(pieces)
    allows_slash = all(arguments[name][0].allows_slash for name in names)
    check_path_segment(", ".join(names), segment, allows_slash=allows_slash)
    return segment
