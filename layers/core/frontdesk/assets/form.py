"""A small file sent as multipart/form-data, in the field `file`."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from pydantic import ValidationError
from python_multipart import MultipartParser
from python_multipart.multipart import parse_options_header

from frontdesk.assets.context import Context
from frontdesk.assets.models import Asset, Describing
from frontdesk.operations import describe_validation_error
from frontdesk.problems import Problem, shorten
from frontdesk.web.request import Request

MAX_FIELDS = 20
# Browsers and curl escape these three in a file name, and nothing else (WHATWG HTML, "multipart form data").
NAME_ESCAPES = {"%22": '"', "%0D": "\r", "%0A": "\n"}
# .NET and older Python clients put a name that is not ASCII here (RFC 8187), and a stand-in or nothing in `filename`.
EXTENDED_NAME = re.compile(rb";\s*filename\*=utf-8''([^;\"\s]+)$", re.IGNORECASE)
UNENCODED = frozenset({b"", b"7bit", b"8bit", b"binary"})


@dataclass
class Field:
    headers: list[tuple[bytearray, bytearray]] = field(default_factory=list)
    content: bytearray = field(default_factory=bytearray)

    def header(self, wanted: bytes) -> bytes:
        return next((bytes(value) for name, value in self.headers if name.lower() == wanted), b"")

    def disposition(self, parameter: bytes) -> str:
        return parse_options_header(self.header(b"content-disposition"))[1].get(parameter, b"").decode()

    def file_name(self) -> str:
        if extended := EXTENDED_NAME.search(self.header(b"content-disposition")):
            return unquote(extended[1].decode(), errors="strict")
        name = self.disposition(b"filename")
        for escape, character in NAME_ESCAPES.items():
            name = name.replace(escape, character)
        return name


def create_from_form(context: Context, request: Request) -> Asset:
    scope = context.asset_scope
    try:
        fields = _read_fields(request)
        file = fields.pop("file", None)
        given = {name: text.content.decode("utf-8-sig") for name, text in fields.items()}
        file_name = file.file_name() if file else ""
    except UnicodeDecodeError as error:
        raise _invalid("A field or the file's name is not UTF-8.") from error
    except ValueError as error:
        raise _invalid("The body is not well-formed multipart/form-data.") from error
    if file is None:
        raise _invalid("The form has no field named file.")
    try:
        arguments = Describing.model_validate(given | {"fileName": given.get("fileName") or file_name})
    except ValidationError as error:
        valid = "Valid fields: file, fileName, mimeType, type, title, metadata."
        raise Problem(400, "INVALID_ARGUMENTS", describe_validation_error(error), valid) from error
    if not arguments.file_name:  # Most likely `-F file=cover.png`, which sends the name and not the file.
        raise _invalid("The field file holds no named file.")
    declared_type = file.header(b"content-type").decode("latin-1").strip()
    return context.assets.store(scope, arguments.describe_file(len(file.content), declared_type), bytes(file.content))


def _read_fields(request: Request) -> dict[str, Field]:
    fields: list[Field] = []
    ends: list[bool] = []

    def begin_field() -> None:
        if len(fields) == MAX_FIELDS:
            raise _invalid(f"The form has more than {MAX_FIELDS} fields.")
        fields.append(Field())

    callbacks: Any = {
        "on_part_begin": begin_field,
        "on_header_begin": lambda: fields[-1].headers.append((bytearray(), bytearray())),
        "on_header_field": lambda data, start, end: fields[-1].headers[-1][0].extend(data[start:end]),
        "on_header_value": lambda data, start, end: fields[-1].headers[-1][1].extend(data[start:end]),
        "on_part_data": lambda data, start, end: fields[-1].content.extend(data[start:end]),
        "on_end": lambda: ends.append(True),
    }
    boundary = parse_options_header(request.header["content-type"])[1].get(b"boundary")
    if not boundary:
        raise _invalid("Content-Type names no boundary. Let your HTTP client set that header.")
    MultipartParser(boundary, callbacks).write(request.content)
    if not ends:
        raise _invalid("The form is cut short: its closing boundary is missing.")
    named: dict[str, Field] = {}
    for each in fields:
        if each.header(b"content-transfer-encoding").strip().lower() not in UNENCODED:
            raise _invalid("A field has a Content-Transfer-Encoding, which forms do not use. Send its plain bytes.")
        if named.setdefault(name := each.disposition(b"name"), each) is not each:
            raise _invalid(f"The field {shorten(name)} comes twice. Send one file in each request.")
    return named


def _invalid(detail: str) -> Problem:
    example = """curl -F file=@cover.png -F 'metadata={"source":"camera"}'"""
    return Problem(400, "INVALID_FORM", detail, f"Send the file as `{example}` does.")
