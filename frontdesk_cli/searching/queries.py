"""Labelled queries, and how well a ranking answers them."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, ValidationError

from frontdesk.operations import describe_validation_error
from frontdesk.problems import UserError

DEPTH = 10

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_EXAMPLE = '{"query": "how do I install it?", "relevant": ["guides/install.md"]}'
_MAX_ERRORS = 20
_ANSWER_SHARE = 0.8  # of an answer's words, which a reply must hold
_SHOWN_FIELDS = ("title", "section", "excerpt", "content")
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Lao, kana, Han and Hangul
# A word, a number with its separators, or one character of a script without spaces.
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:[.,]\d+)*")


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


class LabelledQuery(BaseModel):
    """A query, the pages that answer it, and perhaps the answer. Other fields, such as an id or a note, are ignored."""

    query: _Text
    relevant: Annotated[list[_Text], BeforeValidator(_as_list)] = Field(min_length=1)
    answer: Any = None

    def answer_words(self) -> set[str]:
        """Return the words of the answer. There are none unless it is text or a number."""
        if isinstance(self.answer, str | int | float) and not isinstance(self.answer, bool):
            return _words(str(self.answer))
        return set()


def read_queries(path: Path) -> dict[int, LabelledQuery]:
    """Return the file's queries by line number."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise UserError(f"'{path}' is not UTF-8. Save it as UTF-8.") from error
    cases = {}
    errors = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                cases[number] = LabelledQuery.model_validate_json(line)
        except ValidationError as error:
            description = describe_validation_error(error).replace("at line 1 column", "at column")
            errors.append(f"{path}:{number}: {description}")
    if errors or not cases:
        found = errors[:_MAX_ERRORS] or [f"'{path}' holds no queries."]
        raise UserError("\n".join([*found, f"Each line must look like {_EXAMPLE}."]))
    return cases


def ndcg(ranked: Sequence[str], relevant: Collection[str]) -> float:
    """Return nDCG@10: 1 when the relevant pages come first, 0 when none is in the top ten."""
    gain = sum(1 / math.log2(rank + 2) for rank, page in enumerate(ranked[:DEPTH]) if page in relevant)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(DEPTH, len(relevant))))


def holds_answer(hits: Iterable[Mapping[str, Any]], answer_words: set[str]) -> bool:
    """Whether the text of these hits has most of the answer's words, in any order."""
    shown = " ".join(hit.get(field, "") for hit in hits for field in _SHOWN_FIELDS)
    return len(answer_words & _words(shown)) >= _ANSWER_SHARE * len(answer_words)


def _words(text: str) -> set[str]:
    """Backslashes are dropped, since Markdown may escape the dot in a number."""
    return set(_WORD.findall(unicodedata.normalize("NFKC", text).casefold().replace("\\", "")))
