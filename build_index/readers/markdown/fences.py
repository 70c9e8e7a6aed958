"""Where a text has fenced code, for the steps that cannot wait for the parser to say so."""

import re
from bisect import bisect_right

from build_index.readers.markdown.lines import LEAD

_FENCED_CODE = re.compile(rf"^{LEAD}(`{{3,}}+(?!.*`)|~{{3,}}+)(?s:.*?)(?:^[ \t>]*+\1[`~]*[ \t]*$|\Z)", re.MULTILINE)


def fenced_ranges(text: str) -> list[range]:
    return [range(*found.span()) for found in _FENCED_CODE.finditer(text)]


def is_in(ranges: list[range], position: int) -> bool:
    index = bisect_right(ranges, position, key=lambda span: span.start) - 1
    return index >= 0 and position in ranges[index]
