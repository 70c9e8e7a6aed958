"""Worker processes that inherit what they work on, so that nothing large is pickled for them."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, TypeVar

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_PIPE_BYTES = 2**20
_BATCHES_PER_WORKER = 3  # Fewer are done before a worker has started.
_MAX_WORKERS = 8

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_task: Callable[[int], Any]  # what this worker does with the number of a batch


def usable_cores() -> int:
    """Return how many workers may be forked, or 1 where the work must stay in this process."""
    # Forking is safe only on Linux and with no other thread running. A daemon process may have no children.
    if sys.platform != "linux" or threading.active_count() > 1 or multiprocessing.current_process().daemon:
        return 1
    # A pool's locks need shared memory, which Lambda lacks.
    if not Path("/dev/shm").is_dir():
        return 1
    return len(os.sched_getaffinity(0))


def batched_by_size(items: Iterable[_Item], size_of: Callable[[_Item], int], batch_size: int) -> list[list[_Item]]:
    """Pages differ a thousandfold in size, so batches of equal counts would leave one worker to finish alone."""
    batches: list[list[_Item]] = []
    room = 0
    for item in items:
        if room <= 0:
            batches.append([])
            room = batch_size
        batches[-1].append(item)
        room -= size_of(item)
    return batches


@contextmanager
def forked_map(
    function: Callable[[_Item], _Result], batches: Sequence[_Item], workers: int
) -> Iterator[Iterator[_Result]]:
    """Give the function's result for each batch, in order. With no workers, it runs in this process.

    Only the results are pickled. The workers start at once, and end with the `with` block or with this process.
    """
    if not workers:
        yield map(function, batches)
        return

    def task(number: int) -> _Result:
        return function(batches[number])

    pool = _ForkedPool(workers, multiprocessing.get_context("fork"), _start_worker, (task,))
    try:
        pool.enlarge_result_pipe()
        yield pool.map(_run_task, range(len(batches)))
    finally:
        pool.shutdown()


def workers_for(batches: Sequence[object]) -> int:
    """Return how many workers should share these batches, or 0 if this process would be done sooner."""
    workers = min(usable_cores(), len(batches) // _BATCHES_PER_WORKER, _MAX_WORKERS)
    return workers if workers > 1 else 0


class _ForkedPool(ProcessPoolExecutor):
    """The standard pool waits for ever for the rest of a result whose worker was killed while sending it.

    This one closes every writing end of the result pipe once a worker has died, so that it raises BrokenProcessPool.
    """

    _watcher: threading.Thread | None = None
    _workers: Sequence[multiprocessing.Process] = ()

    def submit(self, *arguments: Any, **keywords: Any) -> Future[Any]:
        # A signal waits until the workers are known. Earlier, it would leave them running with nobody to end them.
        blocked_before = signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        try:
            future = super().submit(*arguments, **keywords)
            # Python 3.11 prints a traceback if a pool breaks while it holds a cancelled future.
            future.cancel = lambda: False  # type: ignore[method-assign]
            if self._watcher is None:  # The first submission forks all the workers.
                self._watch_workers()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked_before)
        return future

    def _watch_workers(self) -> None:
        self._result_queue._writer.close()  # type: ignore[attr-defined]
        self._workers = list(self._processes.values())
        self._watcher = threading.Thread(target=self._kill_all_when_one_ends, daemon=True)
        self._watcher.start()

    def enlarge_result_pipe(self) -> None:
        """With the usual 64 KiB, a worker would stop at each result until a busy parent had read it."""
        import fcntl  # Windows lacks it, and never gets here.

        with suppress(OSError):  # The system limits how much pipe memory a user may have.
            fcntl.fcntl(self._result_queue._reader, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)  # type: ignore[attr-defined]

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._kill_all()  # The caller will read no more results, and a worker has nothing to save.
        super().shutdown(wait)
        if wait and self._watcher:
            self._watcher.join()  # A thread that lingered would keep the next pool from forking.

    def _kill_all_when_one_ends(self) -> None:
        wait([worker.sentinel for worker in self._workers])
        self._kill_all()

    def _kill_all(self) -> None:
        for worker in self._workers:
            worker.kill()


def _run_task(number: int) -> Any:
    return _task(number)


def _start_worker(task: Callable[[int], Any]) -> None:
    global _task
    _task = task
    gc.freeze()  # Otherwise each collection would touch, and so copy, all that the worker inherited.
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)  # The parent's handlers would print a traceback here.
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A parent that is killed cannot end its workers, which would then hold its output open for ever."""
    parent = multiprocessing.parent_process()
    if parent is not None:
        parent.join()
        os._exit(1)
