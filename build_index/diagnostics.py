"""Errors, losses and warnings about the sources, collected so that one run reports them all."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import NamedTuple

from frontdesk.problems import UserError, shorten
from frontdesk.wording import counted

MAX_NAMES_IN_WARNING = 8
MARKDOWN_SUFFIXES = (".md", ".mdx", ".markdown", ".mdoc")


class SourceError(Exception):
    """One thing that is wrong at one line of one file."""

    def __init__(self, file: str, line: int, message: str) -> None:
        super().__init__(file, line, message)
        self.file = file
        self.line = line
        self.message = message

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class Severity(IntEnum):
    """How much a loss takes from agents, worst first."""

    FATAL = auto()  # No release is made.
    PAGES = auto()  # Each one counted is a whole page. No release is made if they outnumber the pages read.
    FILES = auto()  # Files that may or may not be pages.
    NAVIGATION = auto()  # Entries, or whole sidebars.
    EMPTY_PAGES = auto()
    PARTS = auto()  # Text or code that a page takes from elsewhere.
    SYNTAX = auto()  # Markup that agents get as it was written.
    COMPONENTS = auto()


class Loss(NamedTuple):
    """A kind of thing that the site's readers get and agents will not. It is one line of the loss report."""

    severity: Severity
    what: str  # a statement with no full stop, which the names of the things follow
    advice: str = ""  # whole sentences; without them, the report says how to build the site's HTML


@dataclass
class Diagnostics:
    """A worker process fills one of its own, and the build merges them."""

    errors: list[SourceError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)  # by kind and name
    files_read: set[str] = field(default_factory=set)  # includes and site settings, which `serve` watches
    losses: Counter[tuple[Loss, str]] = field(default_factory=Counter)  # by kind and name
    built_site_advice: str = ""  # how to get the HTML of this site, once its generator is known

    def lose(self, loss: Loss, name: str, count: int = 1) -> None:
        """Note something that agents will not get. `name` is the file, folder or construct to show the owner."""
        self.losses[loss, name] += count

    def lose_once(self, loss: Loss, name: str) -> None:
        """Note one thing that may be met several times."""
        self.losses[loss, name] = 1

    def count(self, kind: str, name: str) -> None:
        """Note something that is no loss and may occur often. Each kind becomes one warning for the whole site."""
        self.counts[kind, name] += 1

    def merge(self, other: "Diagnostics") -> None:
        self.errors += other.errors
        self.warnings += other.warnings
        self.counts.update(other.counts)
        self.losses.update(other.losses)
        self.files_read |= other.files_read

    def all_warnings(self) -> list[str]:
        """Return the warnings, followed by one for each kind that was counted."""
        by_kind: dict[str, Counter[str]] = defaultdict(Counter)
        for (kind, name), count in self.counts.items():
            by_kind[kind][name] = count
        return self.warnings + [f"{kind}: {most_common_names(by_kind[kind])}." for kind in sorted(by_kind)]

    def as_user_error(self) -> UserError:
        places = sorted({(error.file, error.line, error.message) for error in self.errors})
        lines = [f"Nothing was built: {counted(len(places), 'error')}."]
        lines += [f"  {SourceError(*place)}" for place in places]
        if any(error.file.lower().endswith((*MARKDOWN_SUFFIXES, ".ipynb")) for error in self.errors):
            lines.append("To build without a file, add it to content.exclude in frontdesk.toml.")
        return UserError("\n".join(lines))


def most_common_names(counts: Counter[str]) -> str:
    """Return a list for a warning, such as "a (3), b and 5 more"."""
    names = []
    for name, count in counts.most_common(MAX_NAMES_IN_WARNING):
        label = shorten(name, 80)
        if count > 1:
            label += f" ({count:,})"
        names.append(label)
    text = ", ".join(names)
    if len(counts) > len(names):
        text += f" and {len(counts) - len(names):,} more"
    return text


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
