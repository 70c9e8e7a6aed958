"""The AWS clients that capabilities use. Each is slow to create, so it is created on first use."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from frontdesk.capabilities.declarations import MAX_CALL_SECONDS


@dataclass(frozen=True)
class AwsClients:
    create: Callable[..., Any]  # It takes a service's name and botocore's settings.

    @cached_property
    def functions(self) -> Any:
        """Retries are off, because botocore would repeat an invocation that timed out and run the job twice."""
        return self.create("lambda", retries={"total_max_attempts": 1}, read_timeout=MAX_CALL_SECONDS)

    @cached_property
    def queue(self) -> Any:
        """Timeouts are short, so that the caller still gets its task's id. The sweep resends a lost message."""
        return self.create("sqs", connect_timeout=1, read_timeout=2)

    @cached_property
    def s3(self) -> Any:
        return self.create("s3")

    @cached_property
    def secrets(self) -> Any:
        return self.create("secretsmanager")
