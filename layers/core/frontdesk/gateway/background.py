"""The work that no request waits for: the queue and the sweep."""

from collections.abc import Mapping
from typing import Any

from frontdesk.capabilities.worker import TaskWorker
from frontdesk.gateway.services import Services


def work(services: Services, event: Mapping[str, Any], seconds_left: float) -> dict[str, list[dict[str, str]]]:
    """One batch from the queue. Returns the messages that must come again, as Lambda wants them."""
    worker = TaskWorker(services.capabilities, services.settings.public_url)
    return worker.handle(event, seconds_left)


def sweep(services: Services) -> None:
    """Settle whatever is overdue. A failure with tasks still leaves uploads their turn."""
    try:
        services.capabilities.tasks.sweep()
    finally:
        services.assets.sweep()
