"""The DOCS|RELEASE argument of a command. The compiler is imported only when there is something to build."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from frontdesk.docs.release import is_release
from frontdesk.problems import UserError

DocsSource = Path | str  # a folder, an OpenAPI file, or the URL of a live site
Build = Callable[[DocsSource, Path, Path | None], object]  # takes the docs, the folder to write and the settings file

DOCS_HELP = "a folder of Markdown or of built HTML, a site's URL, or an OpenAPI file"
DOCS_OR_RELEASE_HELP = f"{DOCS_HELP}; or a release that `frontdesk build` made"


def docs_source(text: str) -> DocsSource:
    return text if text.lower().startswith(("http://", "https://")) else Path(text)


def add_build_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="FILE", help="settings (default: frontdesk.toml)")
    parser.add_argument("--strict", action="store_true", help="fail if agents would not get all of the docs")


def needs_build(source: DocsSource, config: Path | None, *, strict: bool = False) -> bool:
    """Tell docs from a finished release, and refuse the options of a build with the latter."""
    if isinstance(source, str) or not is_release(source):
        return True
    if config:
        raise UserError(f"'{source}' is a release, which carries its settings. Build it again with '{config}'.")
    if strict:
        raise UserError(f"'{source}' is a finished release. Give --strict to the command that builds it.")
    return False


def _build_quietly(docs: DocsSource, out: Path, config: Path | None) -> None:
    from build_index.build import build_release

    build_release(docs, out, config)


@contextmanager
def release_folder(
    source: DocsSource, config: Path | None, build: Build = _build_quietly, *, strict: bool = False
) -> Iterator[Path]:
    """Yield `source` if it is a release, or else a release built from it that lasts as long as the context."""
    if not needs_build(source, config, strict=strict):
        yield Path(source)
        return
    with tempfile.TemporaryDirectory(prefix="frontdesk-") as scratch:
        folder = Path(scratch, "release")
        build(source, folder, config)
        yield folder
