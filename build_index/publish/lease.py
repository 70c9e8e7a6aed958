"""The lease that lets one command at a time change the docs bucket."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from botocore.exceptions import BotoCoreError, ClientError
from pydantic_core import to_json

from frontdesk.aws import error_code
from frontdesk.docs.published.bucket import Bucket, MissingObject
from frontdesk.docs.published.layout import STATE_KEY, BucketState, Lease, parse_state
from frontdesk.problems import UserError

LEASE_SECONDS = 30.0
RETRY_SECONDS = 0.5
ATTEMPTS = 5
HTTP_DATE_LENGTH = 29  # An emulator or a proxy may send the header twice.
# S3 answers 412 to a stale ETag, 409 to a write that overlaps another, and 404 when the object went meanwhile.
CONFLICTS = {"PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"}


class LeaseLost(UserError):
    def __init__(self) -> None:
        super().__init__(
            "This command stalled for so long that another took over. See `frontdesk releases`, and run it again."
        )


class StateSnapshot(NamedTuple):
    """live.json as it was last read or written."""

    state: BucketState
    etag: str | None = None
    age: float = 0  # in seconds by S3's clock, so that no publisher's clock matters

    @property
    def holder(self) -> str | None:
        return self.state.lease.holder if self.state.lease else None


def read_state(bucket: Bucket) -> StateSnapshot:
    try:
        reply = bucket.get(STATE_KEY)
    except MissingObject:
        return StateSnapshot(BucketState())
    now = parsedate_to_datetime(reply["ResponseMetadata"]["HTTPHeaders"]["date"][:HTTP_DATE_LENGTH])
    age = (now - reply["LastModified"]).total_seconds()
    return StateSnapshot(parse_state(reply["Body"].read()), reply["ETag"], age)


class HeldLease:
    """The lease as one command holds it. Every change to live.json goes through here."""

    def __init__(self, bucket: Bucket) -> None:
        self._bucket = bucket
        self._lease = Lease(holder=os.urandom(16).hex(), seconds=LEASE_SECONDS)
        self._snapshot = read_state(bucket)
        self._lock = threading.Lock()

    @property
    def state(self) -> BucketState:
        return self._snapshot.state

    def acquire(self, report: Callable[[str], None]) -> None:
        """Wait until the lease is free or has expired, and take it."""
        announced = False
        while self._snapshot.holder != self._lease.holder:
            if self.state.lease is None or self._snapshot.age > self.state.lease.seconds:
                self._write({"lease": self._lease})
                continue
            if not announced:
                report(f"Waiting for another command to finish. If it was killed, that takes {LEASE_SECONDS:.0f} s…")
                announced = True
            time.sleep(RETRY_SECONDS)
            self._snapshot = read_state(self._bucket)

    def check(self) -> None:
        """Raise if the lease is known to be lost. This only stops work early: conditional writes keep it safe."""
        if self._snapshot.holder != self._lease.holder:
            raise LeaseLost

    def change(self, **changes: Any) -> None:
        """Replace fields of the state, which also renews the lease."""
        with self._lock:
            # A conflict may be with our own write, whose answer was lost. Then the lease is still ours.
            for _ in range(ATTEMPTS):
                self.check()
                if self._write(changes):
                    return
            raise LeaseLost

    def _write(self, changes: dict[str, Any]) -> bool:
        """Write the state unless someone else has since it was read. In that case read it again and return False."""
        state = self.state.model_copy(update=changes | {"serial": self.state.serial + 1})
        condition = {"IfMatch": self._snapshot.etag} if self._snapshot.etag else {"IfNoneMatch": "*"}
        try:
            etag = self._bucket.put(STATE_KEY, to_json(state), "application/json", **condition)
        except ClientError as error:
            if error_code(error) not in CONFLICTS:
                raise
            self._snapshot = read_state(self._bucket)
            return False
        self._snapshot = StateSnapshot(state, etag)
        return True


@contextmanager
def acquire_lease(bucket: Bucket, report: Callable[[str], None]) -> Iterator[HeldLease]:
    """Wait for the lease, and renew it until the context ends."""
    held = HeldLease(bucket)
    held.acquire(report)
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(LEASE_SECONDS / 4):
            with suppress(BotoCoreError, ClientError, UserError):
                held.change()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield held
    finally:
        ended.set()
        with suppress(BotoCoreError, ClientError, UserError):  # If it cannot be released, it expires by itself.
            held.change(lease=None)
