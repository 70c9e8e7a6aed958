"""The checks that keep an agent's input within the one operation that it was granted."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote

from frontdesk.capabilities.owner import TaskOwner
from frontdesk.problems import Problem, shorten

PLACEHOLDER = re.compile(r"\{caller\.(organisation|subject|kind|domain|keyId)\}")
# Rails and Laravel take a request's method from this field.
METHOD_OVERRIDE_FIELD = "_method"
MAX_DECODINGS = 5

_NAME_SEPARATORS = re.compile(r"[\[\]\0]")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")


class UnsafeInput(Problem):
    def __init__(self, name: str, reason: str) -> None:
        """`name` is empty if no one field is at fault."""
        field = f"input.{shorten(name, 100)}".removesuffix(".")
        super().__init__(400, "INVALID_INPUT", f"{field}: {reason}.", "Nothing ran.")


def canonical_name(name: str) -> str:
    """Return one spelling for all the names that some server takes for the same field.

    Go and .NET ignore case, PHP reads a dot as an underscore, and Rails and Express read `id[]` and `[id]` as `id`.
    """
    return name_parts(name)[0]


def name_parts(name: str) -> list[str]:
    """Return the canonical names along a path in brackets, such as `order[customer_id]`. There is at least one."""
    folded = normalize("NFKC", name).casefold().replace("ı", "i")
    parts = [_NOT_ALPHANUMERIC.sub("", part) for part in _NAME_SEPARATORS.split(folded)]
    return [part for part in parts if part] or [folded]


def name_readings(name: str) -> list[list[str]]:
    """Return each path that a server could read a name as. Spring and .NET read `customer.id` as `customer[id]`."""
    readings = [name_parts(name)]
    if "." in name:
        readings.append(name_parts(name.replace(".", "[")))
    return readings


def reserved_name(path: str) -> UnsafeInput:
    return UnsafeInput(path, "This name is reserved, so leave it out")


def check_names(owner: str, names: Iterable[str], reserved: Iterable[str]) -> None:
    """Refuse a name from the agent that a server could take for a reserved one. `owner` is the object that has it."""
    canonical_reserved = set(map(canonical_name, reserved))
    for name in names:
        spellings = {parts[0] for parts in name_readings(name)}
        if spellings & canonical_reserved or name.strip().replace(".", "_") == METHOD_OVERRIDE_FIELD:
            raise reserved_name(f"{owner}.{name}".removeprefix("."))


def check_path_segment(name: str, segment: str, *, allows_slash: bool) -> None:
    """Check an encoded segment as the most lenient server would read it.

    Servers and proxies may decode it more than once, take a backslash for a slash, and drop what follows a semicolon.
    """
    decoded = segment
    for _ in range(MAX_DECODINGS):
        decoded = normalize("NFKC", unquote(decoded))
    if decoded != unquote(decoded) or _CONTROL_CHARACTER.search(decoded):
        raise UnsafeInput(name, "Must have no control characters or repeated percent-encoding")
    parts = decoded.replace("\\", "/").split("/")
    if len(parts) > 1 and not allows_slash:
        raise UnsafeInput(name, "Must have no slash or backslash")
    for part in parts:
        if re.split(r"[;?#]", part)[0].strip() in {"", ".", ".."} and not _is_matrix_or_name(part):
            raise UnsafeInput(name, "Must not be empty, . or .., nor have such a part between slashes")


def check_own_path(path: str, other_paths: list[str]) -> None:
    """Refuse a value that spells another operation's path, as `export` does in /orders/{id} beside /orders/export."""
    segments = [unquote(segment).partition(";")[0].casefold() for segment in path.split("/")]
    for other in other_paths:
        if all(map(fnmatchcase, segments, other.split("/"))):
            raise UnsafeInput("", "With these values, the path would be that of another operation")


def _is_matrix_or_name(part: str) -> bool:
    """A part such as `;id=5` or `#general` starts with a delimiter, and is not empty once it is encoded."""
    return len(part) > 1 and part[0] in ";?#"


def check_header_value(name: str, value: str) -> None:
    if not (value.isascii() and value.isprintable()):
        raise UnsafeInput(name, "Goes in a header, so it must be one line of ASCII")


def fill_in(fixed: Any, caller: TaskOwner) -> Any:
    """Return a fixed value with each `{caller.NAME}` replaced."""
    if isinstance(fixed, str):
        facts = caller.model_dump(mode="json")
        return PLACEHOLDER.sub(lambda placeholder: str(facts[placeholder[1]]), fixed)
    if isinstance(fixed, list):
        return [fill_in(item, caller) for item in fixed]
    if isinstance(fixed, dict):
        return {name: fill_in(item, caller) for name, item in fixed.items()}
    return fixed


def with_fixed(owner: str, given: dict[str, Any], fixed: dict[str, Any], names: list[str], caller: TaskOwner) -> Any:
    """Add the fixed fields to an object from the agent, which must have none of the service's fixed `names`."""
    check_names(owner, given, names)
    return given | fill_in(fixed, caller)
