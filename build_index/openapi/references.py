"""Following `$ref`s, when they are needed."""

import os.path
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from build_index.data import Data
from build_index.diagnostics import SourceError
from build_index.openapi.parsing import Reference, SpecFile, parse_file
from build_index.openapi.values import is_hidden
from frontdesk.problems import shorten

MAX_CHAIN = 50

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:|//|\\\\")


class FileRefused(Exception):
    """Says why a file is not read, as the end of a sentence: "does not exist"."""


# Returns the file at a path, or raises FileRefused. The path is not normalised, and symlinks are not resolved.
FileGuard = Callable[[str], SpecFile]


def no_other_files(path: str) -> SpecFile:
    raise FileRefused("is another file, and only one is read here. Bundle the description into one file")


class Resolver:
    def __init__(self, root: SpecFile, document: Data, guard: FileGuard) -> None:
        self._guard = guard
        self._documents: dict[str, Any] = {root.path: document}
        self._files: dict[str, SpecFile] = {root.path: root}  # by each spelling of their path
        self._targets: dict[tuple[str, str], Any] = {}  # A reference that failed has its error here.

    def resolve(self, value: Any) -> Any:
        """Return what a `$ref` leads to in the end, or any other value as it is. Raises SourceError.

        Fields beside a `$ref` override those of its target, except that they cannot reveal a hidden one.
        """
        beside: Data = {}
        followed: list[tuple[str, str]] = []
        while isinstance(value, dict) and isinstance(value.get("$ref"), Reference):
            reference = value["$ref"]
            key = (reference.file.path, str(reference))
            if key in followed:
                raise _error(reference, "leads back to itself. Make it point to a definition")
            if len(followed) == MAX_CHAIN:
                raise _error(reference, f"ends a chain of more than {MAX_CHAIN} references")
            followed.append(key)
            beside = _overridden({name: item for name, item in value.items() if name != "$ref"}, beside)
            value = self.target(reference)
        if beside and isinstance(value, dict):
            return _overridden(value, beside)
        return value

    def target(self, reference: Reference) -> Any:
        """Return the value that one reference points to, which is the same object each time. Raises SourceError."""
        key = (reference.file.path, str(reference))
        if key not in self._targets:
            try:
                self._targets[key] = self._find(reference)
            except SourceError as error:
                self._targets[key] = error
        found = self._targets[key]
        if isinstance(found, SourceError):
            raise found.with_traceback(None)
        return found

    def _find(self, reference: Reference) -> Any:
        address, _, pointer = reference.strip().partition("#")
        file = self._open(address, reference) if address else reference.file
        value = self._document(file)
        if pointer and not pointer.startswith("/"):
            raise _error(reference, "names an anchor. Write the path to the value, such as #/components/schemas/Pet")
        for step in unquote(pointer).split("/")[1:]:
            name = step.replace("~1", "/").replace("~0", "~")
            if isinstance(value, dict) and name in value:
                value = value[name]
            elif isinstance(value, list) and re.fullmatch("[0-9]{1,9}", name) and int(name) < len(value):
                value = value[int(name)]
            else:
                raise _error(reference, f"leads nowhere: there is no '{shorten(name, 80)}'")
        return value

    def _open(self, address: str, reference: Reference) -> SpecFile:
        if _URL.match(address):
            raise _error(reference, "is a URL, and nothing is fetched. Save that file beside this one and refer to it")
        path = os.path.join(os.path.dirname(reference.file.path), unquote(address))  # noqa: PTH118, PTH120
        if path not in self._files:
            try:
                self._files[path] = self._guard(path)
            except FileRefused as refusal:
                raise _error(reference, str(refusal)) from refusal
        return self._files[path]

    def _document(self, file: SpecFile) -> Any:
        if file.path not in self._documents:
            try:
                self._documents[file.path] = parse_file(file)
            except SourceError as error:
                self._documents[file.path] = error
        document = self._documents[file.path]
        if isinstance(document, SourceError):
            raise document.with_traceback(None)
        return document


def reference_name(value: Any) -> str:
    """Return the name of what a `$ref` points to, such as "Pet", or nothing for any other value."""
    if not isinstance(value, dict) or not isinstance(value.get("$ref"), Reference):
        return ""
    name = unquote(value["$ref"]).rstrip("#/").rpartition("/")[2]
    return re.sub(r"\.(json|ya?ml)$", "", name)


def _overridden(fields: Data, overrides: Data) -> Data:
    if is_hidden(fields):
        return fields | overrides | {"x-internal": True}
    return fields | overrides


def _error(reference: Reference, reason: str) -> SourceError:
    return reference.file.error(reference, f"the $ref '{shorten(reference, 200)}' {reason}.")
