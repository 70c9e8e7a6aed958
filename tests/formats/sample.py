"""What every frozen sample holds, and where."""

import json
from pathlib import Path

SAMPLES = Path(__file__).with_name("samples")
TABLES = ("AccessTable", "UsageTable", "AuditTable", "WorkTable")
MOMENT = 2_200_000_000  # The clock is stopped here, or the items would expire.
# An index is rebuilt from the pages when another version wrote it, so a sample needs none.
NO_INDEX = "left-out"
COMPRESSED = "files/"  # These objects of the docs bucket are kept uncompressed, to be readable.
BINARY = "surrogateescape"  # how bytes that are not UTF-8 are kept in a JSON string

KEYS = {
    name: f"sk-frontdesk-{number:048}"
    for number, name in enumerate(["app", "admin", "revoked", "agent-before-rotation", "agent"], 1)
}


def read(path):
    return json.loads(path.read_bytes())


def write(path, value):
    path.write_bytes(
        json.dumps(value, indent=1, ensure_ascii=False, sort_keys=True).encode(errors="backslashreplace") + b"\n"
    )
