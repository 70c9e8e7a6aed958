"""Explaining why input does not match its schema, in bounded time.

The validator collects every error before it yields the first, which can take minutes for a large input. So only a
small input is told all of its errors.
"""

import re
from collections.abc import Container, Iterable
from itertools import islice
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json

from frontdesk.capabilities.declarations import ASSET_FORMAT
from frontdesk.capabilities.json_text import compact_json
from frontdesk.operations import MAX_ERRORS_NAMED
from frontdesk.problems import shorten

if TYPE_CHECKING:
    from jsonschema_rs import ValidationError, Validator

SMALL_INPUT_BYTES = 8_000
MAX_FIELDS_EXPLAINED = 1_000
ALTERNATIVES = re.compile(rb'"(anyOf|oneOf)":')
MISSING_ASSET = "You have no asset with this id. Upload the file with start_upload or create_asset, and pass its id"


def explain_errors(validator: "Validator", schema: dict[str, Any], value: dict[str, Any], size: int) -> str:
    from jsonschema_rs import ValidationError  # It is slow to import, and only executing a capability needs it.

    if size <= SMALL_INPUT_BYTES:
        return _describe_all(validator.iter_errors(value))
    if ALTERNATIVES.search(to_json(schema)):
        return _explain_without_large_fields(validator, value)
    try:
        validator.validate(value)
    except ValidationError as first_error:
        return _describe_all([first_error])
    return ""


def _explain_without_large_fields(validator: "Validator", value: dict[str, Any]) -> str:
    """Validate a copy of the input whose large lists and objects are emptied.

    Under anyOf or oneOf, even the first error includes every error of every alternative, so it is as slow to find.
    If the copy has no error of its own, the error is in one of the emptied fields.
    """
    if len(value) > MAX_FIELDS_EXPLAINED:
        return _describe_vaguely(["input"])
    emptied = _empty_large_fields(value)
    errors = validator.iter_errors(value | emptied)
    if emptied:
        errors = (error for error in errors if not _may_concern(error, emptied))
    return _describe_all(errors) or _describe_vaguely([f"input.{name}" for name in emptied])


def _empty_large_fields(value: dict[str, Any]) -> dict[str, Any]:
    """Return an empty list or object for each field that is larger than its share of a small input."""
    containers = {name: member for name, member in value.items() if isinstance(member, dict | list)}
    emptied = {}
    for name, member in containers.items():
        if len(to_json(member)) > SMALL_INPUT_BYTES / len(containers):
            emptied[name] = type(member)()
    return emptied


def _may_concern(error: "ValidationError", fields: Container[str | int]) -> bool:
    """Return whether the error could be caused by those top-level fields alone."""
    if error.instance_path:
        return error.instance_path[0] in fields
    for alternative in _errors_by_alternative(error):
        if all(_may_concern(inner, fields) for inner in alternative):
            return True
    return False


def _errors_by_alternative(error: "ValidationError") -> list[list["ValidationError"]]:
    """Return the errors of each alternative of an anyOf or oneOf. Other kinds of error have none."""
    return getattr(error.kind, "context", [])


def _describe_vaguely(paths: list[str]) -> str:
    return f"{shorten(' or '.join(paths))}: The value does not match its schema. Send a smaller one to learn where."


def _describe_all(errors: Iterable["ValidationError"]) -> str:
    sentences = [f"{_describe(error)}." for error in islice(errors, MAX_ERRORS_NAMED)]
    return " ".join(dict.fromkeys(sentences))


def _describe(error: "ValidationError") -> str:
    path = ["input", *map(str, error.instance_path)]
    reason = error.message
    alternatives = _errors_by_alternative(error)
    if error.kind.name == "required":
        path.append(error.kind.value)
        reason = "Field required"
    elif error.kind.name == "format" and error.kind.value == ASSET_FORMAT:
        reason = MISSING_ASSET
    elif error.kind.name == "enum":
        # The library's own message names only two of the allowed values.
        allowed = " or ".join(map(compact_json, error.kind.value))
        reason = f"The value is not one of {allowed}"
    elif alternatives and all(alternatives):
        first_errors = "; ".join(_describe(errors[0]) for errors in alternatives)
        reason = f"Fits none of its alternatives ({first_errors})"
    return f"{shorten('.'.join(path))}: {shorten(reason, 400)}"
