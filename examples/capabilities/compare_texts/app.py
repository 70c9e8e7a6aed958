"""A sync capability. It answers each call at once."""

from difflib import unified_diff
from typing import Any


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    given = event["input"]  # Frontdesk has checked it against the schema.
    before = given["before"].splitlines()
    after = given["after"].splitlines()
    context_lines = int(given.get("context", 3))
    lines = list(unified_diff(before, after, "before", "after", n=context_lines, lineterm=""))
    # After the two lines of the header, each line starts with +, -, @ or a space.
    marks = [line[0] for line in lines[2:]]
    result = {"added": marks.count("+"), "removed": marks.count("-"), "diff": "\n".join(lines)}
    return {"status": "SUCCEEDED", "result": result}
