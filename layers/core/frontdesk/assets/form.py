"""Creating an asset from a small file that is sent as multipart/form-data, in the field `file`."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from pydantic import ValidationError
from python_multipart import MultipartParser
from python_multipart.multipart import parse_options_header

from frontdesk.assets.context import AssetContext
from frontdesk.assets.models import Asset, DescriptionArguments
from frontdesk.operations import describe_validation_error
from frontdesk.problems import Problem, shorten
from frontdesk.web.request import Request

MAX_FIELDS = 20
# Browsers and curl escape only these three characters in a file name (WHATWG HTML, "multipart form data").
NAME_ESCAPES = {"%22": '"', "%0D": "\r", "%0A": "\n"}
# .NET and older Python clients send a name that is not ASCII in this parameter (RFC 8187).
EXTENDED_NAME = re.compile(rb";\s*filename\*=utf-8''([^;\"\s]+)$", re.IGNORECASE)
PLAIN_TRANSFER_ENCODINGS = frozenset({b"", b"7bit", b"8bit", b"binary"})


@dataclass
class FormField:
    headers: list[tuple[bytearray, bytearray]] = field(default_factory=list)
    content: bytearray = field(default_factory=bytearray)

    def header(self, wanted: bytes) -> bytes:
        for name, value in self.headers:
            if name.lower() == wanted:
                return bytes(value)
        return b""

    def disposition_parameter(self, name: bytes) -> str:
        _, parameters = parse_options_header(self.header(b"content-disposition"))
        return parameters.get(name, b"").decode()

    def file_name(self) -> str:
        extended = EXTENDED_NAME.search(self.header(b"content-disposition"))
        if extended:
            return unquote(extended[1].decode(), errors="strict")
        name = self.disposition_parameter(b"filename")
        for escape, character in NAME_ESCAPES.items():
            name = name.replace(escape, character)
        return name


def create_from_form(context: AssetContext, request: Request) -> Asset:
    scope = context.asset_scope
    try:
        file, given = _read_form(request)
    except UnicodeDecodeError as error:
        raise _invalid_form("A field or the file's name is not UTF-8.") from error
    except ValueError as error:
        raise _invalid_form("The body is not well-formed multipart/form-data.") from error
    try:
        arguments = DescriptionArguments.model_validate(given)
    except ValidationError as error:
        resolution = "Valid fields: file, fileName, mimeType, type, title, metadata."
        raise Problem(400, "INVALID_ARGUMENTS", describe_validation_error(error), resolution) from error
    if not arguments.file_name:
        # The usual cause is `curl -F file=cover.png` without the @, which sends the name and not the file.
        raise _invalid_form("The field file holds no named file.")
    declared_type = file.header(b"content-type").decode("latin-1").strip()
    description = arguments.describe_file(len(file.content), declared_type)
    return context.assets.create_file_asset(scope, description, bytes(file.content))


def _read_form(request: Request) -> tuple[FormField, dict[str, str]]:
    """Return the field that holds the file, and the text of the other fields."""
    fields = _by_name(_parse_fields(request))
    file = fields.pop("file", None)
    if file is None:
        raise _invalid_form("The form has no field named file.")
    given = {name: form_field.content.decode("utf-8-sig") for name, form_field in fields.items()}
    given["fileName"] = given.get("fileName") or file.file_name()
    return file, given


def _parse_fields(request: Request) -> list[FormField]:
    _, parameters = parse_options_header(request.header["content-type"])
    boundary = parameters.get(b"boundary")
    if not boundary:
        raise _invalid_form("Content-Type names no boundary. Let your HTTP client set that header.")
    collector = _FieldCollector()
    MultipartParser(boundary, collector.callbacks()).write(request.content)
    if not collector.is_complete:
        raise _invalid_form("The form is cut short: its closing boundary is missing.")
    return collector.fields


def _by_name(fields: list[FormField]) -> dict[str, FormField]:
    named = {}
    for form_field in fields:
        if form_field.header(b"content-transfer-encoding").strip().lower() not in PLAIN_TRANSFER_ENCODINGS:
            raise _invalid_form(
                "A field has a Content-Transfer-Encoding, which forms do not use. Send its plain bytes."
            )
        name = form_field.disposition_parameter(b"name")
        if name in named:
            raise _invalid_form(f"The field {shorten(name)} comes twice. Send one file in each request.")
        named[name] = form_field
    return named


class _FieldCollector:
    """Builds fields from the parser's callbacks, which deliver each header and each body in pieces."""

    def __init__(self) -> None:
        self.fields: list[FormField] = []
        self.is_complete = False

    def callbacks(self) -> Any:
        return {
            "on_part_begin": self._begin_field,
            "on_header_begin": self._begin_header,
            "on_header_field": self._extend_header_name,
            "on_header_value": self._extend_header_value,
            "on_part_data": self._extend_content,
            "on_end": self._end,
        }

    def _begin_field(self) -> None:
        if len(self.fields) == MAX_FIELDS:
            raise _invalid_form(f"The form has more than {MAX_FIELDS} fields.")
        self.fields.append(FormField())

    def _begin_header(self) -> None:
        self.fields[-1].headers.append((bytearray(), bytearray()))

    def _extend_header_name(self, data: bytes, start: int, end: int) -> None:
        name, _ = self.fields[-1].headers[-1]
        name.extend(data[start:end])

    def _extend_header_value(self, data: bytes, start: int, end: int) -> None:
        _, value = self.fields[-1].headers[-1]
        value.extend(data[start:end])

    def _extend_content(self, data: bytes, start: int, end: int) -> None:
        self.fields[-1].content.extend(data[start:end])

    def _end(self) -> None:
        self.is_complete = True


def _invalid_form(detail: str) -> Problem:
    example = """curl -F file=@cover.png -F 'metadata={"source":"camera"}'"""
    return Problem(400, "INVALID_FORM", detail, f"Send the file as `{example}` does.")
