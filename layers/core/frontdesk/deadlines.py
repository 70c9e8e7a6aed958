"""A time limit for blocking work. A socket's timeout covers neither a DNS look-up nor a reply that arrives slowly."""

from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


def run_with_deadline(work: Callable[[], T], seconds: float) -> T:
    """Return the result of `work`, or raise TimeoutError after `seconds`.

    A thread cannot be stopped, so work that is late goes on in the background. It does not keep the process alive.
    """
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:  # noqa: BLE001 - The waiting thread raises it again.
            outcome.set_exception(error)

    # With a copy of the context, the work can add to the current request's log line.
    Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return outcome.result(seconds)
