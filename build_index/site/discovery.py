"""Finding the Markdown files, notebooks and HTML files under a docs folder."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from build_index.files import is_allowed, is_html, is_markdown, is_notebook, is_within, repository_root
from frontdesk.docs.release import is_release

MAX_FOLDER_DEPTH = 32

_LOCK_FILE_PREFIX = "~$"  # Word keeps such a file beside each open one.


class FoundFile(NamedTuple):
    path: str
    error: str = ""  # why it cannot be read
    is_skipped: bool = False  # whether the error only calls for a warning
    target: str = ""  # its real path, if a symlink leads to it


def find_files(docs: Path, roots: Sequence[Path]) -> list[FoundFile]:
    """Return each file that may be a page, and each folder or symlink that cannot be read, in order."""
    repository = repository_root(docs)
    found = []
    folders = [(docs.as_posix(), "")]  # each with its real path, if a symlink leads to it
    while folders:
        folder, real_folder = folders.pop()
        try:
            entries = [entry for entry in os.scandir(folder) if not entry.name.startswith((".", _LOCK_FILE_PREFIX))]
        except OSError as error:
            found.append(FoundFile(folder, f"the folder cannot be read: {error.strerror}."))
            continue
        for entry in entries:
            path = f"{folder}/{entry.name}"
            real = Path(os.path.realpath(path)) if entry.is_symlink() else None
            is_folder = os.path.isdir(real) if real else entry.is_dir()  # noqa: PTH112 - never raises
            is_wanted = not _is_foreign(Path(path)) if is_folder else _is_source(entry.name)
            if not is_wanted:
                continue
            target = f"{real_folder}/{entry.name}" if real_folder else ""
            if real:
                target = real.as_posix()
            if real and not is_allowed(real, roots):
                found.append(_outside_link(path, real, repository))
            elif not is_folder:
                found.append(FoundFile(path, _name_error(path, docs), target=target))
            elif not real or not (real_folder or is_within(folder, target)):  # Links could go round for ever.
                folders.append((path, target))
    return sorted(found)


def _is_source(name: str) -> bool:
    return is_markdown(name) or is_html(name) or is_notebook(name)


def _outside_link(path: str, real: Path, repository: Path | None) -> FoundFile:
    """A link to one page elsewhere in the repository, such as SECURITY.md, is meant to publish it."""
    if repository and is_allowed(real, [repository]) and is_markdown(real.name):
        return FoundFile(path, target=real.as_posix())
    return FoundFile(path, "this symlink leads out of the docs folder or to a dotfile.", is_skipped=True)


def _name_error(path: str, docs: Path) -> str:
    if not path.isascii() and re.search("[\ud800-\udfff]", path.removeprefix(docs.as_posix())):
        return "the file's name is not UTF-8."
    if path.removeprefix(f"{docs.as_posix()}/").count("/") > MAX_FOLDER_DEPTH:
        return f"folders are nested more than {MAX_FOLDER_DEPTH} deep."
    return ""


def _is_foreign(folder: Path) -> bool:
    """Installed packages and earlier builds hold Markdown too."""
    try:
        return folder.name in {"node_modules", "__MACOSX"} or is_release(folder) or (folder / "pyvenv.cfg").exists()
    except OSError:
        return False


def all_names(docs: Path) -> Iterator[str]:
    """Yield the name under the docs folder of every file, and of every folder with a slash after it."""
    for folder, subfolders, files in os.walk(docs):
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(docs).parts)
        yield from (prefix + name for name in files)
        yield from (f"{prefix}{name}/" for name in subfolders)
        subfolders[:] = [name for name in subfolders if name[0] != "." and not _is_foreign(Path(folder, name))]
