import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

FRONTDESK = [sys.executable, "-m", "frontdesk_cli"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, seconds=120, every=0.05):
    """The condition's first true value. The limit only stops a hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still false after {seconds} s: {condition}")
        time.sleep(every)
    return value


@contextmanager
def running(command, port=None, timeout=120, **options):
    """A process and its children, ended on exit. With `port`, waits until it listens there."""
    with subprocess.Popen([str(word) for word in command], start_new_session=True, **options) as process:
        try:
            if port:
                wait_until(lambda: process.poll() is not None or listening(port), timeout, every=0.005)
                if process.poll() is not None:
                    raise RuntimeError(f"{command} ended with status {process.returncode}")
            yield process
        finally:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGTERM)
                process.wait(10)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def serving(*arguments, **options):
    """`frontdesk serve` in a process of its own. Yields its URL."""
    port = free_port()
    with running([*FRONTDESK, "serve", *arguments, "--port", port], port, **options):
        yield f"http://127.0.0.1:{port}"
