"""File names as people order and read them."""

import re

# Versions (1.2.0) and dates (2024-01-05) are part of the name.
_NUMBER_PREFIX = re.compile(r"(?!\d+\.\d|\d{4}[-_]\d\d(?!\d)|\d\d?-\d\d?-\d{4})([0-9]{1,9}) *[-_.]+ *(?=[^-_.\s])")


def number_prefix(name: str) -> int | None:
    found = _NUMBER_PREFIX.match(name)
    return int(found[1]) if found else None


def without_number(name: str) -> str:
    found = _NUMBER_PREFIX.match(name)
    return name[found.end() :] if found else name


def humanize(name: str) -> str:
    words = re.split(r"[-_\s]+", without_number(name).strip("()"))
    return " ".join(word[0].upper() + word[1:] for word in words if word)


def stem_of(path: str) -> str:
    """Return a path without its extension."""
    return path.rpartition(".")[0] or path
