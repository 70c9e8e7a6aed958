"""The worker function's two jobs: running queued tasks, and the periodic sweep."""

from collections.abc import Mapping
from typing import Any

from frontdesk.capabilities.worker import TaskWorker
from frontdesk.gateway.services import Services


def work(services: Services, event: Mapping[str, Any], seconds_left: float) -> dict[str, list[dict[str, str]]]:
    """Process one SQS batch. Return the messages that must be delivered again, as a partial batch response."""
    worker = TaskWorker(services.capabilities, services.settings.public_url)
    return worker.handle(event, seconds_left)


def sweep(services: Services) -> None:
    """Deal with overdue tasks and abandoned uploads. The uploads are swept even if the tasks fail."""
    try:
        services.capabilities.tasks.sweep()
    finally:
        services.assets.sweep()
