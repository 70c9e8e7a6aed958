"""A provider that follows a docs folder as it is edited."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import watchfiles

from frontdesk.docs.provider import LocalProvider, open_release
from frontdesk.problems import UserError

# The server's own output, sent to a file among the docs, must not start a rebuild.
IS_SOURCE = watchfiles.DefaultFilter(
    ignore_entity_patterns=[*watchfiles.DefaultFilter.ignore_entity_patterns, r"\.(log|out)$"]
)
CLOCK_TICK_NS = 20_000_000
GLANCE_SECONDS = 0.2
SETTINGS_HERE = Path("frontdesk.toml")


class Built(NamedTuple):
    folder: Path
    watched: list[Path]
    started_ns: int


@contextmanager
def live_provider(docs: Path, config: Path | None) -> Iterator[LocalProvider]:
    with tempfile.TemporaryDirectory(prefix="frontdesk-") as scratch:
        stop = threading.Event()
        built = _build(docs, config, Path(scratch), stop)
        provider = LocalProvider(open_release(built.folder))
        follower = threading.Thread(target=_follow, args=(provider, docs, config, built, stop), daemon=True)
        follower.start()
        try:
            yield provider
        finally:
            stop.set()
            follower.join()


def _follow(provider: LocalProvider, docs: Path, config: Path | None, built: Built, stop: threading.Event) -> None:
    while _wait_for_change(built.watched, built.started_ns, stop):
        attempt_ns = time.time_ns()
        try:
            fresh = _build(docs, config, built.folder.parent, stop)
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


def _build(docs: Path, config: Path | None, scratch: Path, stop: threading.Event) -> Built:
    """In a process of its own, which takes the compiler's memory with it and does not hold up requests."""
    started_ns = time.time_ns()
    folder = scratch / str(started_ns)
    paths = [docs, folder, *([config] if config else [])]
    match _run([sys.executable, "-P", "-m", "frontdesk_cli.builder", *map(str, paths)], stop):
        case {"watched": list(watched)}:
            # These two as they were given: a link may be pointed elsewhere, and the file may not be there yet.
            return Built(folder, [docs, config or SETTINGS_HERE, *map(Path, watched)], started_ns)
        case {"fault": fault}:
            raise UserError(fault)
    raise UserError("The build ended before it was done.")


def _run(command: list[str], stop: threading.Event) -> object:
    """The JSON that a program prints. On a signal or `stop` it ends at once, with every process that it started."""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            while not stop.is_set():
                with suppress(subprocess.TimeoutExpired):
                    output, _ = process.communicate(timeout=GLANCE_SECONDS)
                    return json.loads(output) if process.returncode == 0 else None
                if process.poll():  # It died, and its workers hold the pipe open.
                    break
            return None
        finally:
            if sys.platform == "win32":
                process.kill()
            elif process.returncode != 0:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def _wait_for_change(paths: list[Path], since_ns: int, stop: threading.Event) -> bool:
    """False when told to stop. Watching starts afresh each time, since editors save by replacing a file."""
    present = _identities(paths)
    targets = list({path.resolve() for path in present})
    rounds = watchfiles.watch(
        *targets,
        watch_filter=IS_SOURCE,
        stop_event=stop,
        rust_timeout=int(GLANCE_SECONDS * 1000),
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    try:
        for number, changes in enumerate(rounds):
            if changes or present != _identities(paths):
                return True
            if number == 0 and _changed_since(targets, since_ns - CLOCK_TICK_NS):  # while nobody was watching
                return True
    except FileNotFoundError:  # It went as the watch began.
        return True
    except OSError as error:
        print(f"warning: Edits will need a restart, since the docs cannot be watched: {error}", file=sys.stderr)
    return False


def _identities(paths: list[Path]) -> dict[Path, int]:
    """Which file or folder each name stands for now. A watch stays with the one that it began on."""
    found = {}
    for path in paths:
        with suppress(OSError):
            found[path] = path.stat().st_ino
    return found


def _changed_since(paths: list[Path], since_ns: int) -> bool:
    now_ns = time.time_ns()
    try:
        return any(since_ns < os.lstat(path).st_ctime_ns <= now_ns for path in _tree(paths))
    except FileNotFoundError:
        return True


def _tree(paths: list[Path]) -> Iterator[str | Path]:
    yield from paths
    for path in paths:
        for folder, folders, files in os.walk(path):
            folders[:] = [name for name in folders if name not in IS_SOURCE.ignore_dirs]
            entries = (f"{folder}{os.sep}{name}" for name in folders + files)
            yield from (entry for entry in entries if IS_SOURCE(watchfiles.Change.modified, entry))
