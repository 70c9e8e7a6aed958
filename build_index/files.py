"""Reading source files, and telling where a path lies."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path

from build_index.diagnostics import MARKDOWN_SUFFIXES, SourceError, line_at

MAX_FILE_BYTES = 20_000_000


def is_markdown(name: str) -> bool:
    return name.lower().endswith(MARKDOWN_SUFFIXES)


def is_html(name: str) -> bool:
    return name.lower().endswith((".html", ".htm", ".xhtml"))


def is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def is_file(path: Path | str) -> bool:
    """Unlike `Path.is_file`, this does not raise for a name that is too long or a folder that is locked."""
    return os.path.isfile(path)  # noqa: PTH113


def first_file(folder: Path, *names: str) -> Path | None:
    return next((folder / name for name in names if is_file(folder / name)), None)


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def is_allowed(real: Path, roots: Sequence[Path]) -> bool:
    """Return whether a resolved path is under a root, with no dotfile on the way from there."""
    inner = (real.relative_to(root) for root in roots if real.is_relative_to(root))
    return any(not any(part.startswith(".") for part in path.parts) for path in inner)


def repository_root(folder: Path) -> Path | None:
    return next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)


def file_size(path: str) -> int:
    """Return 0 for a file that cannot be read. Reading it then gives the error."""
    try:
        return os.stat(path).st_size  # noqa: PTH116 - making a Path takes longer than the call
    except OSError:
        return 0


def read_bytes(path: Path | str, name: str) -> bytes:
    """Errors call the file `name`."""
    try:
        status = os.stat(path)  # noqa: PTH116 - making a Path takes as long as reading the file
        if not stat.S_ISREG(status.st_mode):
            raise SourceError(name, 1, "this is not a regular file.")
        if status.st_size > MAX_FILE_BYTES:
            raise SourceError(name, 1, f"the file is larger than {MAX_FILE_BYTES // 1_000_000} MB. Split it.")
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.read()
    except OSError as error:
        raise SourceError(name, 1, f"the file cannot be read: {error.strerror}.") from error


def read_text(path: Path | str, name: str) -> str:
    """Return a file's text, with no byte order mark and with plain line feeds. Errors call the file `name`."""
    try:
        text = read_bytes(path, name).decode().lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SourceError(name, line, "the file is not UTF-8. Save it as UTF-8.") from error
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise SourceError(name, line_at(text, text.index("\0")), "the file holds a NUL byte. Save it as UTF-8.")
    return text
