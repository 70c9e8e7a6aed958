"""Matching paths against patterns in the style of .gitignore, and against globs."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple, Self

MAX_CHOICES = 256

_KEY_LENGTH = 3
_NOT_LITERAL = re.compile(r"\[.*\]|\\.|[*?/!\s]")


class _Rule(NamedTuple):
    position: int
    regex: re.Pattern[str]
    excludes: bool


class Patterns:
    """As in .gitignore, except that a later `!` pattern can bring back a file from an excluded folder."""

    def __init__(self, lines: Iterable[str]) -> None:
        # Each rule is filed under a few characters that every match must hold, so a path meets few of the rules.
        self._rules: dict[str, list[_Rule]] = defaultdict(list)
        for position, written in enumerate(lines):
            line = re.sub(r"^(!?)\./", r"\1/", unicodedata.normalize("NFC", written.strip()))
            rule = _compile(line, position) if line else None
            if rule:
                keys = [key for literal in _NOT_LITERAL.split(line) for key in _substrings(literal)]
                rarest = min(keys, key=lambda key: len(self._rules.get(key, ())), default="")
                self._rules[rarest].append(rule)

    @classmethod
    def from_globs(cls, exclude: Sequence[str], include: Sequence[str] = ()) -> Self:
        """Match what globs leave out. Unlike patterns, globs always start at the top folder."""

        def anchored(globs: Iterable[str]) -> list[str]:
            return ["/" + choice.removeprefix("./").lstrip("/") for glob in globs for choice in choices(glob)]

        kept = anchored(glob for glob in include if not glob.startswith("!"))
        dropped = anchored([*exclude, *(glob[1:] for glob in include if glob.startswith("!"))])
        everything = ["*"] if kept else []
        return cls([*everything, *(f"!{line}" for line in kept), *dropped])

    def match(self, path: str) -> bool:
        """Return whether the last pattern that names the file, or a folder above it, excludes it."""
        last = max(self._matching_rules(path), default=None)
        return last is not None and last.excludes

    def matching_positions(self, path: str) -> set[int]:
        """Return which of the lines name the file or a folder above it."""
        return {rule.position for rule in self._matching_rules(path)}

    def _matching_rules(self, path: str) -> Iterator[_Rule]:
        if not self._rules:
            return
        path = unicodedata.normalize("NFC", path)
        for key in self._rules.keys() & {"", *_substrings(path)}:
            yield from (rule for rule in self._rules[key] if rule.regex.search(path))


def _compile(line: str, position: int) -> _Rule | None:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern  # Slow to import, and most sites need none.

    try:
        pattern = GitIgnoreSpecPattern(line)
    except (ValueError, re.error):
        return None  # Git also takes a malformed pattern to match nothing.
    if pattern.regex is None:
        return None
    return _Rule(position, pattern.regex, bool(pattern.include))


def _substrings(text: str) -> list[str]:
    return [text[start : start + _KEY_LENGTH] for start in range(len(text) - _KEY_LENGTH + 1)]


def choices(glob: str) -> list[str]:
    """Return the plain globs that `*.{md,mdx}`, `*.@(md|mdx)` or `*.md?(x)` stands for."""
    glob = re.sub(r"[@+]\(([^()]*)\)", r"{\1}", glob)
    glob = re.sub(r"\?\(([^()]*)\)", r"{,\1}", glob)
    pending = [glob]
    plain: list[str] = []
    while pending and len(plain) + len(pending) <= MAX_CHOICES:
        parts = re.split(r"\{([^{}]*)\}", pending.pop())
        if len(parts) == 1:
            plain += parts
            continue
        options = [re.split("[,|]", part) if index % 2 else [part] for index, part in enumerate(parts)]
        pending += ["".join(choice) for choice in islice(product(*options), MAX_CHOICES)]
    return list(dict.fromkeys(plain + pending))


def crossing_folders(globs: Iterable[str]) -> list[str]:
    """Spell out globs of Hugo, Sphinx or DocFX, where the `**` in `a/**.md` or `old**` also crosses folders."""
    spelled_out = []
    for written in globs:
        glob = re.sub(r"(?<![^/])\*\*(?=[^/])", "**/*", written)
        spelled_out += [re.sub(r"(?<=[^/])\*\*", "*", glob), re.sub(r"(?<=[^/])\*\*(?=.)", "*/**/*", glob)]
    return list(dict.fromkeys(spelled_out))


def with_and_without_comments(text: str) -> list[str]:
    """Return the patterns in a site's ignore list. What follows ` #` may be a comment or part of a name."""
    patterns = []
    for line in text.split("\n"):
        patterns.append(line)
        if " #" in line:
            patterns.append(line.partition(" #")[0])
    return patterns
