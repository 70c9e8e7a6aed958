"""Reading a capabilities file. The whole file is checked, so that one run reports every error."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from build_index.files import repository_root
from build_index.openapi.values import as_items
from frontdesk.capabilities.declarations import Capability, ExecutorConfig, mentions_assets
from frontdesk.capabilities.json_text import byte_size, checked_json
from frontdesk.models import Model
from frontdesk.problems import UserError, join_sentences, shorten
from frontdesk.suggestions import did_you_mean
from frontdesk.wording import counted
from frontdesk_cli.capabilities.document import InvalidYaml, ValuePath, YamlDocument
from frontdesk_cli.capabilities.importing.declaration import ServiceDeclaration
from frontdesk_cli.capabilities.schemas import PathErrors, schema_errors
from frontdesk_cli.output import printable

MAX_FILE_BYTES = 10_000_000
MAX_DECLARATION_BYTES = 32_000  # An agent reads a declaration whole, so it must fit in its context.
MAX_INSTRUCTIONS_CHARS = 4_000
MAX_NAME_CHARS = 100
TOP_LEVEL_FIELDS = ["capabilities", "services", "instructions", "name"]
NAME_FIELDS = {"capabilities": ("capabilityKey", "capability"), "services": ("name", "service")}


@dataclass(frozen=True)
class CapabilitiesFile:
    path: Path
    document: YamlDocument

    @cached_property
    def capabilities(self) -> list[Capability]:
        return [Capability.model_validate(entry) for entry in self.document.value.get("capabilities", [])]

    @cached_property
    def services(self) -> list[ServiceDeclaration]:
        return [ServiceDeclaration.model_validate(entry) for entry in self.document.value.get("services", [])]

    @property
    def instructions(self) -> str | None:
        return self.document.value.get("instructions", "").strip() or None

    @cached_property
    def name(self) -> str:
        """What the stack knows the file by. Inside a repository, it is the same in each clone of the same name."""
        if "name" in self.document.value:
            return str(self.document.value["name"])
        path = self.path.resolve()
        root = repository_root(path.parent)
        if root:
            path = path.relative_to(root.parent)
        return printable(path.as_posix())

    def refusal(self, errors: Iterable[tuple[ValuePath, str]]) -> UserError:
        located = [(self.document.line(path), _label(self.document.value, path) + message) for path, message in errors]
        located.sort(key=lambda error: error[0])
        return _nothing_synced([f"{self.path}:{line}: {printable(message)}" for line, message in located])


def read_capabilities(path: Path, backend_prefix: str, reserved_keys: Collection[str]) -> CapabilitiesFile:
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise UserError(f"{path} is over {MAX_FILE_BYTES:,} bytes. Split it and sync each part.")
    try:
        document = YamlDocument(content)
    except InvalidYaml as error:
        raise _nothing_synced([f"{path}:{error.line}: {error}"]) from error

    capabilities_file = CapabilitiesFile(path, document)
    errors = list(_file_errors(document.value, backend_prefix, reserved_keys))
    if errors:
        raise capabilities_file.refusal(errors)
    return capabilities_file


def _nothing_synced(lines: list[str]) -> UserError:
    return UserError("\n  ".join([f"Nothing was synced: {counted(len(lines), 'error')}.", *lines]))


def _label(root: Any, path: ValuePath) -> str:
    """Name a value for an error message, such as `lyrics: executor.url: ` for a field of the capability `lyrics`."""
    match path:
        case (str(section), int(index), *field_path):
            names = [_entry_name(section, root[section][index], index), ".".join(map(str, field_path))]
        case _:
            names = list(map(str, path))
    return "".join(f"{shorten(name)}: " for name in names if name)


def _entry_name(section: str, entry: Any, index: int) -> str:
    name_field, noun = NAME_FIELDS[section]
    if isinstance(entry, dict) and isinstance(entry.get(name_field), str):
        return str(entry[name_field])
    return f"{noun} {index + 1}"


def _file_errors(root: Any, backend_prefix: str, reserved_keys: Collection[str]) -> PathErrors:
    if not isinstance(root, dict) or root.keys().isdisjoint({"capabilities", "services", "instructions"}):
        yield (), "The file must hold a list under `capabilities:` or `services:`."
        return
    yield from _top_level_errors(root)
    taken_keys = dict.fromkeys(reserved_keys, "This key is built in.")
    for index, entry in enumerate(as_items(root.get("capabilities"))):
        for path, message in _entry_errors(entry, backend_prefix, taken_keys):
            yield ("capabilities", index, *path), message
    for index, entry in enumerate(as_items(root.get("services"))):
        for path, message in _service_errors(entry, backend_prefix):
            yield ("services", index, *path), message


def _top_level_errors(root: dict[str, Any]) -> PathErrors:
    max_chars = {"instructions": MAX_INSTRUCTIONS_CHARS, "name": MAX_NAME_CHARS}
    for name, value in root.items():
        if name in NAME_FIELDS and not isinstance(value, list):
            yield (name,), "Must be a list. Start each entry with a hyphen."
        elif name in max_chars and not (isinstance(value, str) and 0 < len(value) <= max_chars[name]):
            yield (name,), f"Must be text of 1 to {max_chars[name]:,} characters."
        elif name not in TOP_LEVEL_FIELDS and not name.startswith("x-"):
            advice = did_you_mean(name, TOP_LEVEL_FIELDS) or "Start the name with x- if it only holds anchors."
            yield (name,), f"Unknown field. {advice}"


def _service_errors(entry: Any, backend_prefix: str) -> PathErrors:
    if not isinstance(entry, dict):
        yield (), "Must be a mapping with `name`, and `openapi` or `mcp`."
        return
    size_error = _size_error(entry)
    if size_error:
        yield (), size_error
        return
    yield from _field_errors(ServiceDeclaration, entry)
    yield from _prefix_errors((), entry, backend_prefix)


def _size_error(entry: dict[str, Any]) -> str | None:
    try:
        size = byte_size(checked_json(entry, max_values=MAX_DECLARATION_BYTES))
    except ValueError as error:
        return f"The declaration {error}."
    if size > MAX_DECLARATION_BYTES:
        return f"The declaration is over {MAX_DECLARATION_BYTES:,} bytes as JSON."
    return None


def _entry_errors(entry: Any, backend_prefix: str, taken_keys: dict[str, str]) -> PathErrors:
    """`taken_keys` maps each key that is in use to the error for using it again. This entry's key is added."""
    if not isinstance(entry, dict):
        yield (), "Must be a mapping with capabilityKey and the other fields."
        return
    size_error = _size_error(entry)
    if size_error:
        yield (), size_error
        return
    yield from _field_errors(Capability, entry)
    yield from _schema_errors(entry)
    key = entry.get("capabilityKey")
    if isinstance(key, str):
        if key in taken_keys:
            yield ("capabilityKey",), taken_keys[key]
        taken_keys.setdefault(key, "This key is declared twice.")
    yield from _prefix_errors(("executor",), entry.get("executor"), backend_prefix)


def _field_errors(model: type[Model], entry: dict[str, Any]) -> PathErrors:
    try:
        model.model_validate(entry, by_name=False)
    except ValidationError as error:
        for detail in error.errors(include_input=False):
            path = detail["loc"]
            if detail["type"] == "extra_forbidden":
                yield path, join_sentences("Unknown field.", _suggest_field(model, path))
            elif detail["type"] == "model_type":
                yield path, "Must be a mapping with `function` or `url`."
            else:
                yield path, detail["msg"].removeprefix("Value error, ") + "."


def _suggest_field(model: type[Model], path: ValuePath) -> str:
    fields = model.model_fields
    if len(path) > 1:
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


def _prefix_errors(path: ValuePath, executor: Any, backend_prefix: str) -> PathErrors:
    """The stack's roles can use only the functions and secrets whose names start with its prefix."""
    if not isinstance(executor, dict):
        return
    for field in ("function", "secret"):
        name = executor.get(field)
        if isinstance(name, str) and not name.startswith(backend_prefix):
            yield (*path, field), f"The name must start with the stack's BackendPrefix, {backend_prefix}"
