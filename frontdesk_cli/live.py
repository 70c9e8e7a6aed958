"""Serving a docs folder that is being edited, by building it again after each change."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import watchfiles

from frontdesk.docs.provider import LocalProvider, open_release
from frontdesk.problems import UserError
from frontdesk_cli.release_argument import DocsSource

# The server's own output, sent to a file among the docs, must not start a rebuild.
SOURCE_FILTER = watchfiles.DefaultFilter(
    ignore_entity_patterns=[*watchfiles.DefaultFilter.ignore_entity_patterns, r"\.(log|out)$"]
)
# File times come from a coarse clock, so they can be this far behind the real time.
CLOCK_TICK_NS = 20_000_000
POLL_SECONDS = 0.2
DEFAULT_CONFIG = Path("frontdesk.toml")


class FinishedBuild(NamedTuple):
    folder: Path
    watched: list[Path]
    started_ns: int


@contextmanager
def live_provider(docs: DocsSource, config: Path | None, *, strict: bool) -> Iterator[LocalProvider]:
    with tempfile.TemporaryDirectory(prefix="frontdesk-") as scratch:
        stop = threading.Event()
        build = partial(_build, docs, config, Path(scratch), stop, strict=strict)
        built = build()
        provider = LocalProvider(open_release(built.folder))
        watcher = threading.Thread(target=_rebuild_on_change, args=(provider, build, built, stop), daemon=True)
        watcher.start()
        try:
            yield provider
        finally:
            stop.set()
            watcher.join()


def _rebuild_on_change(
    provider: LocalProvider, build: Callable[[], FinishedBuild], built: FinishedBuild, stop: threading.Event
) -> None:
    while _wait_for_change(built.watched, built.started_ns, stop):
        attempt_ns = time.time_ns()
        try:
            fresh = build()
            provider.release = open_release(fresh.folder)
        except Exception as error:  # noqa: BLE001 - whatever an edit breaks, the server stays up
            if stop.is_set():
                return
            reason = error if isinstance(error, UserError | OSError) else repr(error)
            print(f"{reason}\nStill serving the last good build.", file=sys.stderr, flush=True)
            built = built._replace(started_ns=attempt_ns)
            continue
        shutil.rmtree(built.folder, ignore_errors=True)
        built = fresh
        seconds = (time.time_ns() - attempt_ns) / 1e9
        print(f"Rebuilt in {seconds:.1f} s. Pages: {provider.release.manifest.page_count:,}.", flush=True)


def _build(
    docs: DocsSource, config: Path | None, scratch: Path, stop: threading.Event, *, strict: bool
) -> FinishedBuild:
    """Build in another process, so that requests are not held up and the compiler's memory is freed afterwards."""
    started_ns = time.time_ns()
    folder = scratch / str(started_ns)
    arguments = [f"--out={folder}"]
    if config:
        arguments.append(f"--config={config}")
    if strict:
        arguments.append("--strict")
    match _run([sys.executable, "-P", "-m", "frontdesk_cli.builder", *arguments, "--", str(docs)], stop):
        case {"watched": list(watched)}:
            # These paths stay unresolved, since a link may be repointed and the file may not exist yet.
            given = [path for path in (docs, config or DEFAULT_CONFIG) if isinstance(path, Path)]
            return FinishedBuild(folder, [*given, *map(Path, watched)], started_ns)
        case {"error": message}:
            raise UserError(message)
    raise UserError("The build ended before it was done.")


def _run(command: list[str], stop: threading.Event) -> object:
    """Return the JSON that a program prints, or None if it fails. A signal or `stop` kills it and its children."""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            while not stop.is_set():
                with suppress(subprocess.TimeoutExpired):
                    output, _ = process.communicate(timeout=POLL_SECONDS)
                    return json.loads(output) if process.returncode == 0 else None
                if process.poll():  # It has died, though a child may still hold the pipe open.
                    break
            return None
        finally:
            if sys.platform == "win32":
                process.kill()
            elif process.returncode != 0:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def _wait_for_change(paths: list[Path], since_ns: int, stop: threading.Event) -> bool:
    """Return True after a change, or False on `stop`. Each call watches afresh, since editors replace files."""
    present = _inodes(paths)
    targets = list({path.resolve() for path in present})
    rounds = watchfiles.watch(
        *targets,
        watch_filter=SOURCE_FILTER,
        stop_event=stop,
        rust_timeout=int(POLL_SECONDS * 1000),
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    try:
        for number, changes in enumerate(rounds):
            if changes or present != _inodes(paths):
                return True
            # An edit made during the build came before this watch began.
            if number == 0 and _changed_since(targets, since_ns - CLOCK_TICK_NS):
                return True
    except FileNotFoundError:  # A path was deleted as the watch began.
        return True
    except OSError as error:
        print(f"warning: Edits will need a restart, since the docs cannot be watched: {error}", file=sys.stderr)
    return False


def _inodes(paths: list[Path]) -> dict[Path, int]:
    """Return each path's inode. A watch follows the inode, so it misses a path that is replaced."""
    found = {}
    for path in paths:
        with suppress(OSError):
            found[path] = path.stat().st_ino
    return found


def _changed_since(paths: list[Path], since_ns: int) -> bool:
    now_ns = time.time_ns()
    try:
        return any(since_ns < os.lstat(path).st_ctime_ns <= now_ns for path in _walk(paths))
    except FileNotFoundError:
        return True


def _walk(paths: list[Path]) -> Iterator[str | Path]:
    yield from paths
    for path in paths:
        for folder, folders, files in os.walk(path):
            folders[:] = [name for name in folders if name not in SOURCE_FILTER.ignore_dirs]
            entries = (f"{folder}{os.sep}{name}" for name in folders + files)
            yield from (entry for entry in entries if SOURCE_FILTER(watchfiles.Change.modified, entry))
