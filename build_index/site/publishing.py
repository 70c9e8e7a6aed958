"""The one place that decides whether a source is published."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import Any

from build_index.data import UNKNOWN_KEYS, truth
from build_index.dates import possible_moments
from build_index.front_matter import FrontMatter
from build_index.patterns import Patterns
from build_index.site.settings import Restrictions
from build_index.site.sources import Candidate

# Each generator's spelling counts in every folder, since a folder may have been copied from its site.
_PRIVATE_KEYS = ("draft", "ai.exclude", "private", "params.private", "unpublished")
_PUBLIC_KEYS = ("published", "publish")  # true, false or a date
_START_KEYS = ("publishDate", "publish_date", "pubDate")
_END_KEYS = ("expiryDate", "expiry_date", "unpublishDate")
_RENDER_KEYS = ("build.render", "_build.render")


class Status(Enum):
    LISTED = auto()
    UNLISTED = auto()  # Readable by its route, and in no list or search.
    NOT_A_PAGE = auto()  # A partial, or a file that the generator passes over. A page may include it.
    NOT_IN_NAVIGATION = auto()  # The same, on a site that publishes only what its navigation names.
    REDIRECT = auto()  # It only leads elsewhere, and so do links to it.
    UNPUBLISHED = auto()  # A draft, or outside its dates.
    EXCLUDED = auto()  # By `content.exclude`.

    @property
    def is_published(self) -> bool:
        return self in (Status.LISTED, Status.UNLISTED)


@dataclass(frozen=True)
class Policy:
    excluded: Patterns
    restrictions: Restrictions
    now: datetime


def publication_status(file: Candidate, policy: Policy, *, included: bool = False) -> Status:
    """Decide what becomes of a file: as a page, or with `included` as text that a page takes in.

    Raises SourceError where the file may be meant to stay private and that cannot be told.
    """
    restrictions = policy.restrictions
    if policy.excluded.match(file.name):
        return Status.EXCLUDED
    if not included:
        if any(rule(file) for rule in restrictions.not_pages):
            return Status.NOT_A_PAGE
        if restrictions.listed_in and unicodedata.normalize("NFC", file.path) not in restrictions.listed_paths:
            return Status.NOT_IN_NAVIGATION
    if any(rule(file) for rule in (_is_named_as_draft, *restrictions.unpublished)):
        return Status.UNPUBLISHED
    front_matter = file.front_matter
    if front_matter.fields and (_is_private(front_matter) or _is_outside_dates(front_matter, policy)):
        return Status.UNPUBLISHED
    if included:
        return Status.LISTED
    if front_matter.fields and not _is_rendered(front_matter):
        return Status.NOT_A_PAGE
    if front_matter.text("redirect_url") and (restrictions.drops_redirects or not file.body.strip()):
        return Status.REDIRECT
    if any(rule(file) for rule in (_is_marked_unlisted, *restrictions.unlisted)):
        return Status.UNLISTED
    return Status.LISTED


def _is_marked_unlisted(file: Candidate) -> bool:
    front_matter = file.front_matter
    return front_matter.is_on("hidden", "unlisted") or _build_option_is_off(front_matter, "list")


def _is_named_as_draft(file: Candidate) -> bool:
    return "/_drafts/" in f"/{file.stem}" or file.stem.endswith(".draft")


def _is_private(front_matter: FrontMatter) -> bool:
    if UNKNOWN_KEYS in front_matter.fields:
        raise front_matter.error(UNKNOWN_KEYS, "the front matter is computed, so it may mark a draft. Write it out.")
    return any(_strict_flag(front_matter, key) for key in _PRIVATE_KEYS) or front_matter.is_off(*_PUBLIC_KEYS)


def _strict_flag(front_matter: FrontMatter, key: str) -> bool:
    """A typo in a field that keeps a page private must not publish it."""
    if not front_matter.may_have(key):
        return False
    flags = [_as_flag(value) for value in front_matter.all_values(key)]
    if None in flags:
        raise front_matter.error(key, f"'{key}' must be true or false.")
    return any(flags)


def _as_flag(value: Any) -> bool | None:
    return truth(value.strip()) if isinstance(value, str) else None


def _is_outside_dates(front_matter: FrontMatter, policy: Policy) -> bool:
    if not front_matter.may_have(*_START_KEYS, *_PUBLIC_KEYS, *_END_KEYS, *policy.restrictions.start_keys):
        return False
    has_begun = list(_have_passed(front_matter, (*_START_KEYS, *_PUBLIC_KEYS), policy.now))
    if not has_begun:
        has_begun = list(_have_passed(front_matter, tuple(policy.restrictions.start_keys), policy.now))
    return not all(has_begun) or any(_have_passed(front_matter, _END_KEYS, policy.now))


def _have_passed(front_matter: FrontMatter, keys: tuple[str, ...], now: datetime) -> Iterator[bool]:
    """Yield, for each date that the keys hold, whether it has passed."""
    for key in keys:
        for value in front_matter.all_values(key):
            if key in _PUBLIC_KEYS and _as_flag(value) is not None:
                continue
            moments = possible_moments(value.strip()) if isinstance(value, str) else set()
            answers = {moment <= now for moment in moments}
            if len(answers) == 1:
                yield answers.pop()
            elif answers:
                raise front_matter.error(key, f"'{key}: {value}' could be past or future. Write it as YYYY-MM-DD.")
            else:
                also = "true, false or " if key in _PUBLIC_KEYS else ""
                raise front_matter.error(key, f"'{key}' must be {also}a date with its year, such as 2030-12-31.")


def _is_rendered(front_matter: FrontMatter) -> bool:
    # Hugo renders no page for `link`. One that says where its link leads is kept, to point agents there.
    is_link_only = front_matter.text(*_RENDER_KEYS).lower() == "link" and not front_matter.text("redirect")
    is_headless = _strict_flag(front_matter, "headless") or _build_option_is_off(front_matter, "render")
    return not (is_link_only or is_headless or front_matter.is_off("permalink"))


def _build_option_is_off(front_matter: FrontMatter, option: str) -> bool:
    keys = (f"build.{option}", f"_build.{option}")
    return front_matter.text(*keys).lower() == "never" or front_matter.is_off(*keys)
