"""Checking a caller's input against a capability's JSON Schema."""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic_core import from_json, to_json

from frontdesk.capabilities.declarations import ASSET_FORMAT, mentions_assets
from frontdesk.capabilities.json_text import byte_size, checked_json
from frontdesk.problems import Problem

if TYPE_CHECKING:
    from jsonschema_rs import Validator

MAX_INPUT_BYTES = 4_000_000
MAX_INPUT_VALUES = 250_000
MAX_INPUT_ASSETS = 50


class CheckedInput(NamedTuple):
    value: dict[str, Any]
    text: str  # The value as JSON.
    asset_ids: tuple[str, ...]


def check_input(schema: dict[str, Any], value: dict[str, Any], has_asset: Callable[[str], bool]) -> CheckedInput:
    text = _encode_within_limits(value)
    asset_exists: dict[str, bool] = {}

    def is_asset(asset_id: str) -> bool:
        if asset_id not in asset_exists:
            if len(asset_exists) == MAX_INPUT_ASSETS:
                raise _invalid_input(f"input names more than {MAX_INPUT_ASSETS} assets.", "Split the job.")
            asset_exists[asset_id] = has_asset(asset_id)
        return asset_exists[asset_id]

    validator = _validator_for(schema, is_asset)
    if not validator.is_valid(value):
        from frontdesk.capabilities.input_errors import explain_errors  # A cold start need not load it.

        detail = explain_errors(validator, schema, value, len(text))
        raise _invalid_input(detail, "Nothing ran. Read the capability's inputSchema.")
    asset_ids = tuple(asset_id for asset_id, exists in asset_exists.items() if exists)
    return CheckedInput(value, text, asset_ids)


def compile_schema(schema: dict[str, Any], is_asset: Callable[[str], bool] = bool) -> "Validator":
    """Raises the library's ValidationError if the schema is invalid or refers to anything outside itself."""
    import jsonschema_rs  # It is slow to import, and only executing a capability needs it.

    return jsonschema_rs.validator_for(
        schema,
        offline=True,
        validate_formats=True,
        formats={ASSET_FORMAT: is_asset},
        mask="The value",
        pattern_options=jsonschema_rs.RegexOptions(),  # This engine matches any input in linear time.
    )


def _validator_for(schema: dict[str, Any], is_asset: Callable[[str], bool]) -> "Validator":
    if mentions_assets(schema):
        # A validator that looks up assets belongs to one caller, so it cannot be cached.
        return compile_schema(schema, is_asset)
    return _cached_validator(to_json(schema))


@lru_cache(maxsize=256)
def _cached_validator(schema: bytes) -> "Validator":
    return compile_schema(from_json(schema))


def _encode_within_limits(value: dict[str, Any]) -> str:
    try:
        text = checked_json(value, MAX_INPUT_VALUES)
    except ValueError as error:
        raise _invalid_input(f"input {error}.", "Send that part as a string, or as an asset.") from error
    if byte_size(text) > MAX_INPUT_BYTES:
        detail = f"input is over {MAX_INPUT_BYTES:,} bytes."
        raise Problem(413, "INPUT_TOO_LARGE", detail, "Upload the data as an asset and pass its id.")
    return text


def _invalid_input(detail: str, resolution: str) -> Problem:
    return Problem(400, "INVALID_INPUT", detail, resolution)
