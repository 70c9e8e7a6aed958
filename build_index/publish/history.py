"""How the list of releases changes. These functions do no I/O: they return the fields of `BucketState` to replace."""

from collections.abc import Sequence
from typing import Any

from frontdesk.docs.published.layout import BucketState, PublishedRelease
from frontdesk.problems import UserError, shorten

# A release is kept this long after it stops being live, since warm functions and signed links may still use it.
GRACE_SECONDS = 900
MIN_PREFIX_LENGTH = 4


class NoSuchRelease(UserError):
    pass


def distinct_releases(state: BucketState) -> list[PublishedRelease]:
    """Return the newest record of each id. Older ones are earlier uploads, which functions may still be reading."""
    first: dict[str, PublishedRelease] = {}
    for record in state.releases:
        first.setdefault(record.id, record)
    return list(first.values())


def find(state: BucketState, wanted: str) -> PublishedRelease:
    """Find a release by its id, or by the start of its id."""
    prefix = wanted.strip().lower()
    matches = [record for record in distinct_releases(state) if record.id.startswith(prefix)]
    if not matches:
        raise NoSuchRelease(f"There is no release {shorten(wanted)!r}. `frontdesk releases` lists them.")
    if len(matches) > 1 or len(prefix) < MIN_PREFIX_LENGTH:
        raise UserError(f"{wanted!r} is too short to name one release. `frontdesk releases` lists them.")
    return matches[0]


def previous(state: BucketState) -> PublishedRelease:
    """Return the release that was live before this one, skipping any that were rolled back."""
    if len(state.trail) < 2:
        raise UserError("There is no earlier release to go back to. `frontdesk releases` lists those you can name.")
    return find(state, state.trail[-2])


def make_live(state: BucketState, record: PublishedRelease, now: float, *, backwards: bool = False) -> dict[str, Any]:
    """Put the release first and retire the others. A rollback (`backwards`) also forgets the steps that it undoes."""
    others = [
        other.model_copy(update={"retired_at": other.retired_at or now}) for other in state.releases if other != record
    ]
    if backwards and record.id in state.trail:
        trail = state.trail[: state.trail.index(record.id)]
    else:
        trail = [step for step in state.trail if step != record.id]
    return {"releases": [record.model_copy(update={"retired_at": None}), *others], "trail": [*trail, record.id]}


def releases_to_keep(state: BucketState, keep: int, now: float) -> list[PublishedRelease]:
    """Return the `keep` releases that were live most recently, and any that are within their grace period."""
    recent = distinct_releases(state)[:keep]
    kept = []
    for record in state.releases:
        in_grace_period = record.retired_at is None or now - record.retired_at < GRACE_SECONDS
        if record in recent or in_grace_period:
            kept.append(record)
    return kept


def keep_only(state: BucketState, kept: Sequence[PublishedRelease]) -> dict[str, Any]:
    """Drop the other releases and start a new epoch, after which what these do not use may be deleted."""
    ids = {record.id for record in kept}
    return {"releases": list(kept), "trail": [step for step in state.trail if step in ids], "epoch": state.epoch + 1}
