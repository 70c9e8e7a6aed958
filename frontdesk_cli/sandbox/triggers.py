"""What Lambda and EventBridge do on AWS: feed the worker from the queue, and run the sweep."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from frontdesk.gateway.background import sweep, work
from frontdesk.gateway.services import Services

WORKERS = 4
POLL_EVERY_SECONDS = 0.2
WORKER_SECONDS = 900
SWEEP_EVERY_SECONDS = 10

logger = logging.getLogger(__name__)


def deliver_one(services: Services) -> bool:
    """Hand the worker a message, if there is one. A long poll would hold the emulator's lock."""
    sqs = services.client("sqs")
    queue = services.settings.task_queue_url
    messages = sqs.receive_message(QueueUrl=queue).get("Messages", [])
    for message in messages:
        event = {"Records": [{"messageId": message["MessageId"], "body": message["Body"]}]}
        if not work(services, event, WORKER_SECONDS)["batchItemFailures"]:
            sqs.delete_message(QueueUrl=queue, ReceiptHandle=message["ReceiptHandle"])
    return bool(messages)


@contextmanager
def triggers(services: Services) -> Iterator[None]:
    """Run the workers and the sweep in threads until the context ends."""
    stopped = threading.Event()
    pause_lock = threading.Lock()

    def poll() -> None:
        with pause_lock:  # Idle workers pause one after another, so the queue is polled at an even pace.
            stopped.wait(POLL_EVERY_SECONDS)
        while not stopped.is_set() and deliver_one(services):
            pass

    def schedule() -> None:
        if not stopped.wait(SWEEP_EVERY_SECONDS):
            sweep(services)

    def repeat(step: Callable[[], None]) -> None:
        while not stopped.is_set():
            try:
                step()
            except Exception:
                if not stopped.is_set():
                    logger.exception("The sandbox's background work failed")

    steps = [poll] * WORKERS + [schedule]
    for step in steps:
        threading.Thread(target=repeat, args=(step,), daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
