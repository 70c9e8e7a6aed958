"""Which code a page must hold, found from its source and its built page with no help from the compiler."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

OPENING_FENCE = re.compile(r"(?P<margin>(?:[\s>]|[-*+:] |\d+[.)] )*)(?P<fence>`{3,}(?=[^`]*$)|~{3,})")
# A block with an include or a variable is right only once that is filled in.
PLACEHOLDER = re.compile(r"\{\{|--8<--|<!--\s*@include:")
MIN_SIMILARITY = 0.9


class Sample(NamedTuple):
    """A code block of the built page."""

    shown: str
    written: str | None  # the source's fenced block, or None where an include, variable or component gave the code

    def matches(self, code):
        if code == self.written:
            return True
        if self.written is not None and _without_spaces(self.written) == _without_spaces(self.shown):
            return False
        # Highlighters change tabs and the space around a block, so the built page is no evidence of those.
        return _trimmed(code) == _trimmed(self.shown)


def fenced_blocks(source):
    """Fences count at any depth, since a CommonMark parser would miss those in tabs, admonitions and JSX."""
    lines = iter(source.split("\n"))
    for line in lines:
        opening = OPENING_FENCE.match(line)
        if opening:
            yield "\n".join(_fenced_lines(lines, opening["margin"], opening["fence"]))


def _fenced_lines(lines, margin, fence):
    marks = r"[\s>]" if ">" in margin else r"\s"
    indentation = re.compile(f"{marks}{{0,{len(margin)}}}")
    closing = re.compile(rf" {{0,3}}{fence}+\s*")
    for line in lines:
        code = line[indentation.match(line).end() :]
        if closing.fullmatch(code):
            return
        yield code


def pair_samples(fenced, shown):
    """Pair each block of the built page with the fenced block that it came from, if one did."""
    unpaired = list(fenced)
    written = {}
    for is_origin in (_has_same_text, _is_lightly_rewritten):
        for number, code in enumerate(shown):
            if number in written:
                continue
            origin = next((block for block in unpaired if is_origin(block, code)), None)
            if origin is not None:
                written[number] = origin
                unpaired.remove(origin)
    return [Sample(code, written.get(number)) for number, code in enumerate(shown) if code.strip()]


def _has_same_text(block, code):
    return _without_spaces(block) == _without_spaces(code)


def _is_lightly_rewritten(block, code):
    """Generators take out annotations and hidden lines, and a site's own plugins may change a few characters."""
    if PLACEHOLDER.search(block) and not PLACEHOLDER.search(code):
        return False
    return _holds_lines(block, code) or SequenceMatcher(None, block, code, autojunk=False).ratio() >= MIN_SIMILARITY


def _holds_lines(block, code):
    remaining = iter(block.split("\n"))
    shown = [line.strip() for line in code.split("\n") if line.strip()]
    return bool(shown) and all(any(line in candidate for candidate in remaining) for line in shown)


def _without_spaces(code):
    return "".join(code.split())


def _trimmed(code):
    return "\n".join(line.rstrip() for line in code.expandtabs(2).split("\n")).strip("\n")
