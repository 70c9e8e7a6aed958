"""Telling a template's blocks from text that mentions them, on a site that is not known to run templates."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from build_index.readers.markdown.fences import fenced_ranges, is_in
from build_index.readers.markdown.lines import LEAD, ends_line, is_alone, starts_line
from build_index.readers.markdown.shortcodes import ARGUMENTS

STATEMENT = re.compile(rf"(?<!\{{)\{{%[-+]?\s*+(/?\w[\w-]*(?<!-))({ARGUMENTS})%\}}")
BLOCKS = frozenset({"if", "unless", "case", "switch", "for", "capture", "macro", "set"})
BRANCHES = frozenset({"else", "elif", "elsif", "elseif", "when"})

_NEED_A_BLOCK = BLOCKS | BRANCHES | {"comment"}
_CONDITIONS = frozenset({"if", "unless"})
_HIDING_BLOCKS = _CONDITIONS | {"case", "switch", "comment"}
_CODE_SPAN = re.compile(r"`++[^`\n]++`++")
# After a list item or the opener of a container, indentation means nesting and not code.
_INDENTED_CODE = r"(?:\A\n*+|^(?![\s<>:{]|[-*+] |\d+[.)] |!!!|\?\?\?|===).++\n\n++)(?:(?: {4}|\t).*+\n*+)++"
_CODE_ELEMENT = r"(?:<|\{\{[<%] *|\{% *)(?P<name>pre|code|code-?block|highlight)\b"
_CODE_ELEMENT_END = r"(?:/ *|end)(?P=name) *[>%]"
# Each form runs to the end of the text if it is never closed, which keeps the search linear.
_SAMPLE_OR_COMMENT = re.compile(
    rf"{_INDENTED_CODE}"
    rf"|^{LEAD}(?:{_CODE_ELEMENT}(?s:.*?)(?:{_CODE_ELEMENT_END}|(?P<open_code>\Z))"
    r"|<!--(?s:.*?)(?:-->|(?P<open_comment>\Z)))",
    re.MULTILINE | re.IGNORECASE,
)
_COMMENTED_STATEMENT = re.compile(rf"^{LEAD}<!-- *(\{{%[^\n%]*%\}}) *--> *$", re.MULTILINE)

Mark = re.Match[str]


def block_kind(name: str) -> str:
    """Return the kind of block that a statement opens or closes. Sites add conditions such as `ifversion`."""
    name = name.removeprefix("end").removeprefix("/")
    if name in {"ifversion", "ifequal", "ifnotequal", "ifchanged", "ifdef", "ifndef"}:
        return "if"
    return name


def is_closer(name: str) -> bool:
    return name.startswith(("end", "/"))


def is_assignment(mark: Mark) -> bool:
    return mark[1] == "set" and "=" in mark[2]


def statements_to_run(text: str, is_set: Callable[[str], bool]) -> set[int]:
    """Return where each statement starts that cannot be prose or part of a code sample.

    `is_set` says whether the owner's variables decide a condition.
    """
    marks = _marks_outside_code(text)
    if not marks:
        return set()
    ends = {opener.start(): closer for opener, closer in _pairs(marks)}
    starts = _starts_to_run(text, marks, ends, frozenset())
    # A condition in a sentence may be its subject, unless there is a sign that this page is a template.
    conditions = [mark for mark in marks if block_kind(mark[1]) in _CONDITIONS and mark.start() in ends]
    if any(mark.start() in starts or is_set(mark[2]) for mark in conditions):
        return _starts_to_run(text, marks, ends, _HIDING_BLOCKS)
    return starts


def _starts_to_run(text: str, marks: list[Mark], ends: dict[int, Mark], anywhere: frozenset[str]) -> set[int]:
    """`ends` has each opener's closer, and `anywhere` the kinds of block that count even inside a sentence."""
    samples = _samples_and_comments(text)
    # Authors put a statement in a comment to keep it out of a preview. It still runs.
    commented = {found.start(1) for found in _COMMENTED_STATEMENT.finditer(text)}
    starts = set()
    block_end = 0
    for mark in marks:
        name, start = mark[1], mark.start()
        closer = ends.get(start)
        is_in_block = start < block_end
        if closer is None:
            is_simple = block_kind(name) not in _NEED_A_BLOCK or is_assignment(mark)
            if (name in BRANCHES and is_in_block) or (is_simple and is_alone(mark)):
                starts.add(start)
            continue
        is_marked_off = _encloses_lines(mark, closer) or start in commented or block_kind(name) in anywhere
        is_sample = is_in(samples, start) and is_in(samples, closer.start()) and start not in commented
        if is_in_block or name == "raw" or (is_marked_off and not is_sample):
            starts |= {start, closer.start()}
            block_end = max(block_end, closer.end())
    return starts


def _marks_outside_code(text: str) -> list[Mark]:
    fences = fenced_ranges(text)
    marks = [mark for mark in STATEMENT.finditer(text) if not is_in(fences, mark.start())]
    if not marks:
        return []
    spans = [range(*found.span()) for found in _CODE_SPAN.finditer(text)]
    return [mark for mark in marks if block_kind(mark[1]) == "raw" or not is_in(spans, mark.start())]


def _samples_and_comments(text: str) -> list[range]:
    matches = _SAMPLE_OR_COMMENT.finditer(text)
    return [range(*found.span()) for found in matches if found["open_code"] is None and found["open_comment"] is None]


def _pairs(marks: list[Mark]) -> Iterator[tuple[Mark, Mark]]:
    """Yield each opener with its closer. An opener that is never closed takes no other block with it."""
    last_raw_end = max((mark.start() for mark in marks if mark[1] == "endraw"), default=0)
    openers: list[Mark] = []
    open_kinds: Counter[str] = Counter()
    for mark in marks:
        name, kind = mark[1], block_kind(mark[1])
        if (open_kinds["raw"] and name != "endraw") or is_assignment(mark):
            continue
        if is_closer(name):
            while open_kinds[kind]:
                opener = openers.pop()
                open_kinds[block_kind(opener[1])] -= 1
                if block_kind(opener[1]) == kind:
                    yield opener, mark
                    break
        elif kind in BLOCKS or name == "comment" or (name == "raw" and mark.start() < last_raw_end):
            openers.append(mark)
            open_kinds[kind] += 1


def _encloses_lines(opener: Mark, closer: Mark) -> bool:
    if starts_line(opener) and ends_line(closer):
        return True
    return (is_alone(opener) and starts_line(closer)) or (ends_line(opener) and is_alone(closer))
