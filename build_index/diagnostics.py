"""Errors and warnings about the sources, collected so that one run reports them all."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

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


@dataclass
class Diagnostics:
    """A worker process fills one of its own, and the build merges them."""

    errors: list[SourceError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)  # by kind and name
    files_read: set[str] = field(default_factory=set)  # includes and site settings, which `serve` watches

    def count(self, kind: str, name: str) -> None:
        """Note something that may occur on many pages. Each kind becomes one warning for the whole site."""
        self.counts[kind, name] += 1

    def merge(self, other: "Diagnostics") -> None:
        self.errors += other.errors
        self.warnings += other.warnings
        self.counts.update(other.counts)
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
        if any(error.file.lower().endswith(MARKDOWN_SUFFIXES) for error in self.errors):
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
