"""The capabilities that need no backend."""

from typing import Any

from frontdesk.access.caller import ASSET_SERVICE, DATA_SERVICE
from frontdesk.capabilities.declarations import CapabilityDetails

MAX_RECORD_BYTES = 300_000
MAX_RECORD_KEY_CHARS = 200
MAX_RECORDS_LISTED = 100
DEFAULT_RECORDS_LISTED = 50
MAX_OWNER_RECORDS = 1_000_000
MAX_OWNER_BYTES = 1_000_000_000

_DATA_SERVICE_SCHEMA: dict[str, Any] = {
    "type": "object",
    "required": ["action"],
    "additionalProperties": False,
    "properties": {
        "action": {
            "enum": ["put", "get", "list", "delete", "summary", "detail"],
            "description": "put needs key and value; get and delete need key. An admin key can also ask for a"
            " summary of what each owner stores, and for the detail (the records) of one owner.",
        },
        "key": {"type": "string", "minLength": 1, "maxLength": MAX_RECORD_KEY_CHARS},
        "value": {"description": f"Any JSON value, up to {MAX_RECORD_BYTES:,} bytes."},
        "scope": {
            "enum": ["own", "team"],
            "default": "own",
            "description": "Every key of the organisation reads the team's records; an admin key writes them.",
        },
        "owner": {
            "type": "string",
            "minLength": 1,
            "maxLength": 300,
            "description": "For an admin key, with detail or get: an owner as summary names it.",
        },
        "ifVersion": {
            "type": "integer",
            "minimum": 0,
            "description": "With put or delete: only if the record is at this version. 0 means that there is none.",
        },
        "prefix": {"type": "string", "maxLength": MAX_RECORD_KEY_CHARS, "description": "List keys that start so."},
        "limit": {"type": "integer", "minimum": 1, "maximum": MAX_RECORDS_LISTED, "default": DEFAULT_RECORDS_LISTED},
        "cursor": {"type": "string", "description": "nextCursor from the page before."},
    },
}

# These skip validation, since building its validator would slow every cold start.
BUILT_IN = {
    DATA_SERVICE: CapabilityDetails.model_construct(
        capability_key=DATA_SERVICE,
        display_name="Application data",
        category_code="platform",
        category_name="Platform",
        description="Keep JSON records by key: your own, and those that your team shares.",
        input_schema=_DATA_SERVICE_SCHEMA,
        idempotent=True,
    ),
    ASSET_SERVICE: CapabilityDetails.model_construct(
        capability_key=ASSET_SERVICE,
        display_name="Application assets",
        category_code="platform",
        category_name="Platform",
        description="Keep files of any size. This capability has tools of its own, such as create_asset, list_assets"
        " and get_asset, and is not executed.",
        input_schema={"type": "object"},
    ),
}
