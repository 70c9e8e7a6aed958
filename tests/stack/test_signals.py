"""A build that is stopped, or loses a worker, leaves no process and no traceback."""

import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.docs import write_files
from tests.support.processes import running, wait_until

# The real command, on a machine with two cores and with workers that take a minute to start on their first batch.
SLOW_BUILD = """
import os, sys, time
from frontdesk import forking
from frontdesk_cli.main import main
os.sched_getaffinity = lambda pid: {0, 1}
start = forking._start_worker
def slow_start(state):
    start(state)
    print("working", flush=True)
    time.sleep(60)
forking._start_worker = slow_start
sys.exit(main())
"""
# The signal arrives while the pool is still forking its workers.
STOPPED_WHILE_FORKING = """
import os, signal, sys, time
from frontdesk.forking import forked_map
signal.signal(signal.SIGTERM, lambda *_: sys.exit(3))
fork = os.fork
def fork_and_signal():
    pid = fork()
    if pid:
        os.kill(os.getpid(), signal.SIGTERM)
    return pid
os.fork = fork_and_signal
with forked_map(time.sleep, [60, 60], 2) as results:
    list(results)
"""
# The parent is busy with the first result, so the worker is still sending the second when the alarm kills it.
KILLED_WHILE_SENDING = """
import signal, time
from frontdesk.forking import forked_map
class SlowToRead:
    def __reduce__(self):
        return time.sleep, (2,)
def work(step):
    if step == "first":
        time.sleep(0.1)
        return SlowToRead()
    time.sleep(0.3)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    return bytes(2**23)  # This is more than the pipe holds.
with forked_map(work, ["first", "second"], 2) as results:
    list(results)
"""


@pytest.fixture
def build(tmp_path):
    """A build whose workers have started, and those workers."""
    pages = {f"p{number}.md": f"# Page {number}\n\n{'Some words. ' * 400}\n" for number in range(600)}
    command = [sys.executable, "-c", SLOW_BUILD, "build", write_files(tmp_path / "docs", pages), "--out", "release"]
    with running(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline().startswith("working")
        yield process, psutil.Process(process.pid).children()


def have_ended(workers):
    return all(not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE for worker in workers)


@pytest.mark.parametrize(("number", "message"), [(signal.SIGTERM, "Stopped by SIGTERM"), (signal.SIGKILL, "")])
def test_workers_end_with_the_command(build, tmp_path, number, message):
    process, workers = build
    process.send_signal(number)
    _, errors = process.communicate(timeout=50)  # It returns only once nobody holds the pipes.
    wait_until(lambda: have_ended(workers))
    assert message in errors
    assert "Traceback" not in errors
    assert [path.name for path in tmp_path.iterdir()] == ["docs"]


def test_a_signal_while_workers_are_forked_ends_them_too():
    with running([sys.executable, "-c", STOPPED_WHILE_FORKING], stderr=subprocess.PIPE, text=True) as process:
        assert process.communicate(timeout=20)[1] == ""
        assert process.returncode == 3


def test_a_killed_worker_is_a_message(build):
    process, workers = build
    workers[0].kill()
    _, errors = process.communicate(timeout=50)
    assert process.returncode == 1
    assert "A worker process was killed" in errors
    assert "Traceback" not in errors


def test_a_worker_killed_halfway_through_a_result_does_not_hang_the_pool():
    with running([sys.executable, "-c", KILLED_WHILE_SENDING], stderr=subprocess.PIPE, text=True) as process:
        assert "BrokenProcessPool" in process.communicate(timeout=50)[1]
