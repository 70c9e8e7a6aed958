"""`content.exclude`, and the check that each of its patterns does what its author meant."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from build_index.config import Config
from build_index.diagnostics import Diagnostics
from build_index.patterns import Patterns, choices
from build_index.site.discovery import all_names

UNUSED_PATTERN = "Patterns of content.exclude match no file"

_MIN_LENGTH_FOR_TYPOS = 5


def excluded_patterns(config: Config) -> Patterns:
    """TOML has comments of its own, so a pattern that starts with # names a file."""
    return Patterns(re.sub(r"^\s*#", r"\\#", pattern) for pattern in config.content.exclude)


def check_patterns(docs: Path, names: Sequence[str], config: Config, diagnostics: Diagnostics) -> None:
    """Report each pattern that matches nothing. If it nearly matches a page, that page was meant to stay private."""
    written = config.content.exclude
    patterns = excluded_patterns(config)
    unused = {position for position, pattern in enumerate(written) if pattern.strip() and pattern[0] != "!"}
    if unused:
        unused -= _positions_matched(patterns, names)
    if unused:
        unused -= _positions_matched(patterns, all_names(docs))
    if not unused:
        return
    served = [name for name in names if not patterns.match(name)]
    near_misses = _near_misses({position: written[position] for position in sorted(unused)}, served, docs)
    for position in sorted(unused):
        if position not in near_misses:
            diagnostics.count(UNUSED_PATTERN, written[position])
            continue
        message = (
            f"content.exclude: '{written[position]}' matches no file, but nearly matches '{near_misses[position]}'. "
            "Write the path as it is spelled under the docs folder, with / between folders, or remove the pattern."
        )
        diagnostics.errors.append(config.error(("content", "exclude", position), message))


def _positions_matched(patterns: Patterns, names: Iterable[str]) -> set[int]:
    return {position for name in names for position in patterns.matching_positions(name)}


def _near_misses(unused: dict[int, str], names: list[str], docs: Path) -> dict[int, str]:
    """Return a file that each pattern nearly matches, by the pattern's position."""
    folded = {_fold(name): name for name in names}
    parts = {part for name in folded for part in name.split("/")}
    by_typo = {typo: part for part in sorted(parts) for typo in _typos(part)}
    outer_folders = {_fold(part) for part in docs.parts}
    variants = [
        (position, variant)
        for position, pattern in unused.items()
        for variant in _variants(pattern, outer_folders, by_typo)
    ]
    loose = Patterns(variant for _, variant in variants)
    found: dict[int, str] = {}
    for folded_name, name in folded.items():
        for index in loose.matching_positions(folded_name):
            found.setdefault(variants[index][0], name)
    return found


def _variants(pattern: str, outer_folders: set[str], by_typo: dict[str, str]) -> list[str]:
    """Return what the pattern would be without each of the usual mistakes."""
    text = _fold(pattern).partition(" #")[0].strip("\"'^$ ")
    escaped = re.sub(r"([][])", r"\\\1", text)  # A folder such as [id] reads as a set of characters.
    spellings = [*choices(text.replace("\\", "/")), *re.split(r"\s*[,;\n]\s*", text), escaped]
    variants = []
    for spelling in dict.fromkeys(spellings):
        parts = [part for part in spelling.split("/") if part not in {"", ".", ".."}]
        # A path from the repository or the disk starts with the folders that hold the docs.
        starts = [0, *(index + 1 for index, part in enumerate(parts[:-1]) if part in outer_folders)]
        for start in starts:
            path = "/".join(parts[start:])
            if path.strip("*/"):
                corrected = "/".join(_corrected(part, by_typo) for part in parts[start:])
                any_markdown = re.sub(r"\.(md|mdx|markdown|html)$", "", path) + ".m*"
                variants += [f"**/{path}", f"**/{corrected}", f"**/{any_markdown}"]
    return list(dict.fromkeys(variants))


def _corrected(part: str, by_typo: dict[str, str]) -> str:
    return next((by_typo[typo] for typo in _typos(part) if typo in by_typo), part)


def _typos(name: str) -> list[str]:
    """Return the name and its forms with one letter missing. Two names that share any of these are one typo apart."""
    if len(name.partition(".")[0]) < _MIN_LENGTH_FOR_TYPOS or "*" in name:
        return []
    return [name, *(name[:index] + name[index + 1 :] for index, char in enumerate(name) if not char.isdigit())]


def _fold(text: str) -> str:
    """Remove case and accents."""
    return "".join(char for char in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(char))
