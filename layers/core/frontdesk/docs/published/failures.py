"""The error that a caller gets when the docs bucket cannot be read."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from frontdesk import trace
from frontdesk.problems import Problem

logger = logging.getLogger(__name__)


@contextmanager
def storage_faults() -> Iterator[None]:
    """Turn any failure into a 503 that names no bucket or key, and log its cause for the owner."""
    try:
        yield
    except Problem:
        raise
    except Exception as error:
        logger.exception("The docs could not be read from storage")
        trace.note(fault=True)
        raise Problem(
            503,
            "DOCS_UNAVAILABLE",
            "The docs cannot be read from their storage just now.",
            "Try again in a few seconds.",
            headers={"Retry-After": "5"},
        ) from error
