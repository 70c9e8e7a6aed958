"""The operations or tools that a service offers: naming them, and choosing among them."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any
from unicodedata import normalize

from frontdesk.access.grants import MAX_KEY_CHARS

HASH_CHARS = 6
_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+[0-9]*(?![a-z])|[A-Z]?[a-z0-9]+")


class NotImportable(Exception):
    """Says why one operation is skipped."""


class ServiceError(Exception):
    """The whole service cannot be imported. `field` is the field of its declaration to correct."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@dataclass(frozen=True)
class Importable:
    id: str  # An operationId or a tool's name. It may be empty or repeated.
    label: str  # Such as "GET /orders". It is unique in its service.
    fields: Callable[[], dict[str, Any]]  # Returns the capability's own fields, or raises NotImportable.
    tags: tuple[str, ...] = ()
    hidden: bool = False


@dataclass
class ServiceOffer:
    candidates: list[Importable] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    simplified: list[str] = field(default_factory=list)  # The labels of those whose schemas were cut down to fit.
    secret_headers: set[str] = field(default_factory=set)  # Declared headers of replies that are not passed on.


def capability_keys(service: str, candidates: list[Importable]) -> list[str]:
    """Return a key for each candidate, which does not depend on their order or on which of them are chosen.

    All that would share a key get a hash of their label, so that a grant never passes to another operation.
    """
    keys = [f"{service}.{kebab_case(candidate.id) or kebab_case(candidate.label)}" for candidate in candidates]
    counts = Counter(keys)
    unique = []
    for key, candidate in zip(keys, candidates, strict=True):
        if counts[key] > 1 or len(key) > MAX_KEY_CHARS or key.endswith("."):
            start = key[: MAX_KEY_CHARS - HASH_CHARS - 1].rstrip("-")
            suffix = hashlib.sha256(candidate.label.encode()).hexdigest()[:HASH_CHARS]
            key = f"{start}-{suffix}".replace(".-", ".")
        unique.append(key)
    return unique


def kebab_case(name: str) -> str:
    without_accents = re.sub(r"[\u0300-\u036f]", "", normalize("NFKD", name))
    return "-".join(_WORD.findall(without_accents)).lower()


def names_of(candidate: Importable, key: str) -> list[str]:
    """Return all that `include` and `exclude` can call the candidate."""
    path = candidate.label.partition(" ")[2]
    tags = [f"tag:{tag}" for tag in candidate.tags]
    return [name for name in (candidate.id, key, key.partition(".")[2], candidate.label, path, *tags) if name]


def is_match(pattern: str, names: list[str]) -> bool:
    """Only `*` is special. Case and extra spaces do not count, and nor does a slash at the end."""
    glob = re.sub(r"[\[?]", r"[\g<0>]", _plain(pattern))
    return any(fnmatchcase(_plain(name), glob) for name in names)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).replace("tag: ", "tag:").removesuffix("/")
