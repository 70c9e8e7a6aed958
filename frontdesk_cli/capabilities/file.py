"""Reading a capabilities file. The whole file is checked, so that one run reports every error."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from frontdesk.capabilities.declarations import Capability, ExecutorConfig, mentions_assets
from frontdesk.capabilities.json_text import byte_size, checked_json
from frontdesk.problems import UserError, join_sentences, shorten
from frontdesk.suggestions import did_you_mean
from frontdesk.wording import counted
from frontdesk_cli.capabilities.document import InvalidYaml, ValuePath, YamlDocument
from frontdesk_cli.capabilities.schemas import PathErrors, schema_errors

MAX_FILE_BYTES = 10_000_000
MAX_DECLARATION_BYTES = 32_000  # An agent reads a declaration whole, so it must fit in its context.


def read_capabilities(path: Path, backend_prefix: str, reserved_keys: Collection[str]) -> list[Capability]:
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise UserError(f"{path} is over {MAX_FILE_BYTES:,} bytes. Split it and sync each part.")
    try:
        document = YamlDocument(content)
    except InvalidYaml as error:
        raise _nothing_synced([f"{path}:{error.line}: {error}"]) from error

    errors = []
    for value_path, message in _file_errors(document.value, backend_prefix, reserved_keys):
        errors.append((document.line(value_path), _label(document.value, value_path) + message))
    if errors:
        errors.sort(key=lambda error: error[0])
        raise _nothing_synced([f"{path}:{line}: {message}" for line, message in errors])
    return [Capability.model_validate(entry) for entry in document.value["capabilities"]]


def _nothing_synced(lines: list[str]) -> UserError:
    return UserError("\n  ".join([f"Nothing was synced: {counted(len(lines), 'error')}.", *lines]))


def _label(root: Any, path: ValuePath) -> str:
    """Name a value for an error message, such as `lyrics: executor.url: ` for a field of the capability `lyrics`."""
    match path:
        case ("capabilities", int(index), *field_path):
            names = [_entry_name(root["capabilities"][index], index), ".".join(map(str, field_path))]
        case _:
            names = list(map(str, path))
    return "".join(f"{shorten(name)}: " for name in names if name)


def _entry_name(entry: Any, index: int) -> str:
    match entry:
        case {"capabilityKey": str(key)}:
            return key
    return f"capability {index + 1}"


def _file_errors(root: Any, backend_prefix: str, reserved_keys: Collection[str]) -> PathErrors:
    if not isinstance(root, dict) or not isinstance(root.get("capabilities"), list):
        yield (), "The file must hold a list under `capabilities:`."
        return
    for name in root:
        if name != "capabilities" and not name.startswith("x-"):
            yield (name,), "Unknown field. Start the name with x- if it only holds anchors."
    taken_keys = dict.fromkeys(reserved_keys, "This key is built in.")
    for index, entry in enumerate(root["capabilities"]):
        for path, message in _entry_errors(entry, backend_prefix, taken_keys):
            yield ("capabilities", index, *path), message


def _entry_errors(entry: Any, backend_prefix: str, taken_keys: dict[str, str]) -> PathErrors:
    """`taken_keys` maps each key that is in use to the error for using it again. This entry's key is added."""
    if not isinstance(entry, dict):
        yield (), "Must be a mapping with capabilityKey and the other fields."
        return
    try:
        size = byte_size(checked_json(entry, max_values=MAX_DECLARATION_BYTES))
    except ValueError as error:
        yield (), f"The declaration {error}."
        return
    if size > MAX_DECLARATION_BYTES:
        yield (), f"The declaration is over {MAX_DECLARATION_BYTES:,} bytes as JSON."
        return
    yield from _field_errors(entry)
    yield from _schema_errors(entry)
    key = entry.get("capabilityKey")
    if isinstance(key, str):
        if key in taken_keys:
            yield ("capabilityKey",), taken_keys[key]
        taken_keys.setdefault(key, "This key is declared twice.")
    yield from _prefix_errors(entry.get("executor"), backend_prefix)


def _field_errors(entry: dict[str, Any]) -> PathErrors:
    try:
        Capability.model_validate(entry, by_name=False)
    except ValidationError as error:
        for detail in error.errors(include_input=False):
            path = detail["loc"]
            if detail["type"] == "extra_forbidden":
                yield path, join_sentences("Unknown field.", _suggest_field(path))
            elif detail["type"] == "model_type":
                yield path, "Must be a mapping with `function` or `url`."
            else:
                yield path, detail["msg"].removeprefix("Value error, ") + "."


def _suggest_field(path: ValuePath) -> str:
    fields = Capability.model_fields
    if path[0] == "executor":
        fields = ExecutorConfig.model_fields
    return did_you_mean(str(path[-1]), [str(field.alias) for field in fields.values()])


def _schema_errors(entry: dict[str, Any]) -> PathErrors:
    for field in ("inputSchema", "outputSchema"):
        if isinstance(entry.get(field), dict):
            for path, message in schema_errors(entry[field]):
                yield (field, *path), message
    input_schema = entry.get("inputSchema")
    if not isinstance(input_schema, dict):
        return
    if input_schema.get("type", "object") != "object":
        yield ("inputSchema", "type"), "Must be object, since input always is one."
    if mentions_assets(input_schema) and entry.get("mode") != "async":
        yield ("inputSchema",), "Assets need `mode: async`, since a backend reads them with its task's token."


def _prefix_errors(executor: Any, backend_prefix: str) -> PathErrors:
    """The stack's roles can use only the functions and secrets whose names start with its prefix."""
    if not isinstance(executor, dict):
        return
    for field in ("function", "secret"):
        name = executor.get(field)
        if isinstance(name, str) and not name.startswith(backend_prefix):
            yield ("executor", field), f"The name must start with the stack's BackendPrefix, {backend_prefix}"
