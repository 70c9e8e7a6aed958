"""An async capability that can outlast a function: it does a slice of the work, then asks to be polled."""

from math import isqrt
from typing import Any

NUMBERS_PER_CALL = 20_000_000


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    if event["action"] == "cancel":  # Nothing runs between polls, so there is nothing to stop.
        return {"status": "FAILED", "message": "Cancelled."}
    state = event["task"]["state"] or {"below": int(event["input"]["below"]), "reached": 2, "count": 0}
    below = state["below"]
    start = state["reached"]
    end = min(start + NUMBERS_PER_CALL, below)
    count = state["count"] + sieve(start, end).count(1)
    if end == below:
        return {"status": "SUCCEEDED", "result": {"below": below, "count": count}}
    return {
        "status": "RUNNING",
        "pollAfterSeconds": 1,
        "progress": end / below,
        "state": {"below": below, "reached": end, "count": count},
    }


def sieve(start: int, end: int) -> bytearray:
    """Return a byte for each number from `start` (at least 2) up to `end`: 1 if it is prime, and 0 if not."""
    is_prime = bytearray([1]) * (end - start)
    if end <= 4:
        return is_prime
    small_numbers = enumerate(sieve(2, isqrt(end) + 1), start=2)
    small_primes = [number for number, flag in small_numbers if flag]
    for prime in small_primes:
        # Cross out the prime's multiples, from its square or from the first one in the range.
        first_index = max(prime * prime - start, -start % prime)
        multiples = range(first_index, end - start, prime)
        is_prime[first_index::prime] = bytes(len(multiples))
    return is_prime
