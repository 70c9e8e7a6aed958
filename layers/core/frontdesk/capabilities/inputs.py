"""Checking a caller's input against a capability's JSON Schema."""

import re
from collections.abc import Callable, Container, Iterable
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic_core import from_json, to_json

from frontdesk.capabilities.values import byte_size, compact, to_text
from frontdesk.operations import MAX_ERRORS_NAMED
from frontdesk.problems import Problem, shorten

if TYPE_CHECKING:
    from jsonschema_rs import ValidationError, Validator

ASSET_FORMAT = "asset-id"
MAX_INPUT_BYTES = 4_000_000
MAX_INPUT_VALUES = 250_000
MAX_INPUT_ASSETS = 50
# The validator finds all faults before it reports any, so a larger input is told only its first.
ALL_FAULTS_BYTES = 8_000
BRANCHING = re.compile(rb'"(anyOf|oneOf)":')
MOST_FIELDS_EXPLAINED = 1_000


class Input(NamedTuple):
    value: dict[str, Any]
    text: str
    assets: tuple[str, ...]


def check_input(schema: dict[str, Any], value: dict[str, Any], has_asset: Callable[[str], bool]) -> Input:
    text = _bounded_text(value)
    assets: dict[str, bool] = {}

    def is_asset(asset_id: str) -> bool:
        if asset_id not in assets:
            if len(assets) == MAX_INPUT_ASSETS:
                raise _invalid(f"input names more than {MAX_INPUT_ASSETS} assets.", "Split the job.")
            assets[asset_id] = has_asset(asset_id)
        return assets[asset_id]

    validator = compile_schema(schema, is_asset) if takes_assets(schema) else _cached_validator(to_json(schema))
    if not validator.is_valid(value):
        raise _invalid(_explain(validator, schema, value, len(text)), "Nothing ran. Read the capability's inputSchema.")
    return Input(value, text, tuple(asset_id for asset_id, found in assets.items() if found))


def takes_assets(schema: dict[str, Any]) -> bool:
    return f'"format":"{ASSET_FORMAT}"'.encode() in to_json(schema)


def compile_schema(schema: dict[str, Any], is_asset: Callable[[str], bool] = bool) -> "Validator":
    """Raises the library's ValidationError for a bad schema, or one that refers to anything outside itself."""
    import jsonschema_rs  # Only executing a capability pays for it.

    return jsonschema_rs.validator_for(
        schema,
        offline=True,
        validate_formats=True,
        formats={ASSET_FORMAT: is_asset},
        mask="The value",
        pattern_options=jsonschema_rs.RegexOptions(),  # Linear time, whatever the caller sends.
    )


@lru_cache(maxsize=256)
def _cached_validator(schema: bytes) -> "Validator":
    return compile_schema(from_json(schema))


def _bounded_text(value: dict[str, Any]) -> str:
    try:
        text = to_text(value, MAX_INPUT_VALUES)
    except ValueError as error:
        raise _invalid(f"input {error}.", "Send that part as a string, or as an asset.") from error
    if byte_size(text) > MAX_INPUT_BYTES:
        detail = f"input is over {MAX_INPUT_BYTES:,} bytes."
        raise Problem(413, "INPUT_TOO_LARGE", detail, "Upload the data as an asset and pass its id.")
    return text


def _explain(validator: "Validator", schema: dict[str, Any], value: dict[str, Any], size: int) -> str:
    from jsonschema_rs import ValidationError

    if size <= ALL_FAULTS_BYTES:
        return _sentences(validator.iter_errors(value))
    if BRANCHING.search(to_json(schema)):
        return _explain_in_outline(validator, value)
    try:
        validator.validate(value)
    except ValidationError as fault:
        return _sentences([fault])
    return ""


def _explain_in_outline(validator: "Validator", value: dict[str, Any]) -> str:
    """Under anyOf or oneOf, even the first fault comes with every fault of every branch, which can take minutes.

    So the large lists and objects are emptied. If the rest shows no fault, it lies in one of them.
    """
    large = ["input"]
    if len(value) <= MOST_FIELDS_EXPLAINED:
        sizes = {name: len(to_json(member)) for name, member in value.items() if isinstance(member, dict | list)}
        emptied = {name: type(value[name])() for name, size in sizes.items() if size * len(sizes) > ALL_FAULTS_BYTES}
        faults = validator.iter_errors(value | emptied)
        if found := _sentences(fault for fault in faults if not (emptied and _may_concern(fault, emptied))):
            return found
        large = [f"input.{name}" for name in emptied]
    return f"{shorten(' or '.join(large))}: The value does not match its schema. Send a smaller one to learn where."


def _may_concern(fault: "ValidationError", fields: Container[str | int]) -> bool:
    if fault.instance_path:
        return fault.instance_path[0] in fields
    if branches := _branches(fault):
        return any(all(_may_concern(inner, fields) for inner in branch) for branch in branches)
    return False


def _branches(fault: "ValidationError") -> list[list["ValidationError"]]:
    """Under anyOf or oneOf, the faults of each alternative."""
    return getattr(fault.kind, "context", [])


def _sentences(faults: Iterable["ValidationError"]) -> str:
    return " ".join(dict.fromkeys(f"{_describe(fault)}." for fault in islice(faults, MAX_ERRORS_NAMED)))


def _describe(fault: "ValidationError") -> str:
    path, reason = ["input", *map(str, fault.instance_path)], fault.message
    if fault.kind.name == "required":
        path, reason = [*path, fault.kind.value], "Field required"
    elif fault.kind.name == "format" and fault.kind.value == ASSET_FORMAT:
        reason = "You have no asset with this id"
    elif fault.kind.name == "enum":  # The library names only two of a longer list.
        reason = f"The value is not one of {' or '.join(map(compact, fault.kind.value))}"
    elif (branches := _branches(fault)) and all(branches):
        reason = f"Fits none of its alternatives ({'; '.join(_describe(branch[0]) for branch in branches)})"
    return f"{shorten('.'.join(path))}: {shorten(reason, 400)}"


def _invalid(detail: str, resolution: str) -> Problem:
    return Problem(400, "INVALID_INPUT", detail, resolution)
