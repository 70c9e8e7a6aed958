"""Running checks. One that passes returns a sentence about what it saw, and any other raises a CheckOutcome."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

Subject = TypeVar("Subject")
Finding = dict[str, str]


class CheckOutcome(Exception):
    status: str


class Failed(CheckOutcome):
    status = "FAIL"


class CheckWarning(CheckOutcome):
    status = "warn"


class CheckSkipped(CheckOutcome):
    status = "skip"


def run_checks(checks: Mapping[str, Callable[[Subject], str]], subject: Subject) -> Iterator[Finding]:
    for name, check in checks.items():
        try:
            detail = check(subject)
            status = "ok"
        except CheckOutcome as outcome:
            detail = str(outcome)
            status = outcome.status
        except (ValueError, LookupError, TypeError) as error:
            detail = f"The answer is not shaped as Frontdesk's is ({error!r})."
            status = Failed.status
        yield {"status": status, "check": name, "detail": detail}
