"""From a docs folder or a live site to a release."""

import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from build_index.compiler import CompiledSite, Progress, compile_site
from build_index.config import Config, find_config, read_config
from build_index.diagnostics import Diagnostics, SourceError
from build_index.losses.report import check_losses, format_losses, loss_lines
from build_index.release import write_release
from build_index.site.api_files import SUFFIXES as API_SUFFIXES
from build_index.site.exclusions import excluded_patterns
from frontdesk.docs.release import RELEASE_ENTRIES, Manifest, is_release
from frontdesk.problems import UserError


@dataclass(frozen=True)
class BuildReport:
    manifest: Manifest
    warnings: list[str]
    losses: list[str]  # the lines of the loss report
    watched: list[Path]  # the folders and files whose change calls for a rebuild
    generator: str
    unpublished: int
    fetched: str  # how much of a live site was downloaded
    missing: dict[str, str]  # the pages that a live site names and did not serve: each path, by the name of its file

    def messages(self) -> list[str]:
        """Return what to print when the build has ended: the warnings, then the loss report."""
        messages = [f"warning: {warning}" for warning in self.warnings]
        if self.losses:
            messages.append(format_losses("warning: Agents will not get all of these docs:", self.losses))
        return messages


def build_release(
    docs: Path | str,
    out: Path,
    config: Path | None = None,
    progress: Progress = lambda stage, done, total: None,
    *,
    strict: bool = False,
) -> BuildReport:
    """`docs` is a folder or an OpenAPI file, or a URL as a string.

    Raises a UserError that lists every error. `out` is replaced only by a whole release.
    """
    folder = docs if isinstance(docs, Path) else None
    if folder and not folder.is_dir() and not (folder.is_file() and folder.suffix.lower() in API_SUFFIXES):
        raise UserError(f"The docs folder '{folder}' {'is not a folder' if folder.exists() else 'does not exist'}.")
    out = out.resolve()
    _check_replaceable(out, folder)
    diagnostics = Diagnostics()
    config = find_config(folder or Path(), config)
    settings = read_config(config, diagnostics)
    missing: dict[str, str] = {}
    try:
        if isinstance(docs, Path):
            site, fetched = compile_site(docs, settings, diagnostics, progress), ""
        else:
            site, fetched, missing = _compile_live_site(docs, settings, diagnostics, progress)
    except SourceError as error:  # In the settings of a folder's sidebar, which are read last.
        diagnostics.errors.append(error)
        raise diagnostics.as_user_error() from error
    check_losses(diagnostics, site.pages, strict=strict)

    progress("Indexing", 0, 0)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".frontdesk-", dir=out.parent) as scratch:
        fresh = Path(scratch, "new")
        fresh.mkdir()
        manifest = write_release(fresh, site.pages, site.navigation, site.settings)
        _swap(fresh, out, Path(scratch, "old"))
    watched = _sources_read(folder.resolve(), diagnostics) if folder else []
    if config:
        watched.append(config.resolve())
    warnings = diagnostics.all_warnings()
    losses = loss_lines(diagnostics)
    return BuildReport(manifest, warnings, losses, watched, site.generator, site.unpublished, fetched, missing)


def _compile_live_site(
    url: str, config: Config, diagnostics: Diagnostics, progress: Progress
) -> tuple[CompiledSite, str, dict[str, str]]:
    from build_index.fetching.crawl import fetch_site  # A folder builds sooner without the HTTP client.

    if diagnostics.errors:  # Without its settings, the build could fetch pages that they exclude.
        raise diagnostics.as_user_error()
    config = config.model_copy(update={"include_roots": []})  # Fetched text must not include this machine's files.
    with tempfile.TemporaryDirectory(prefix="frontdesk-") as scratch:
        folder = Path(scratch).resolve()
        fetched = fetch_site(url, folder, excluded_patterns(config), diagnostics, partial(progress, "Fetching"))
        return compile_site(folder, config, diagnostics, progress, fetched.site), fetched.summary, fetched.missing


def _sources_read(docs: Path, diagnostics: Diagnostics) -> list[Path]:
    outside = [path for path in map(Path, sorted(diagnostics.files_read)) if not path.is_relative_to(docs)]
    return [docs, *outside]


def _check_replaceable(out: Path, docs: Path | None) -> None:
    if docs and docs.resolve().is_relative_to(out):
        raise UserError(f"'{out}' holds the docs. Give --out a folder of its own.")
    if not out.exists():
        return
    ours = {*RELEASE_ENTRIES, ".DS_Store"} if is_release(out) else set()
    if not out.is_dir() or any(entry.name not in ours for entry in out.iterdir()):
        raise UserError(f"'{out}' holds something other than a release, so it stays as it is. Give --out a new folder.")


def _swap(fresh: Path, out: Path, retired: Path) -> None:
    if out.exists():
        out.rename(retired)
    try:
        fresh.rename(out)
    except BaseException:
        if retired.exists() and not out.exists():
            retired.rename(out)
        raise
