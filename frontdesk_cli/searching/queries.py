"""Labelled queries, and how well a ranking answers them."""

import math
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, ValidationError

from frontdesk.operations import describe_validation_error
from frontdesk.problems import UserError

DEPTH = 10

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_EXAMPLE = '{"query": "how do I install it?", "relevant": ["guides/install.md"]}'
_MAX_ERRORS = 20


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


class LabelledQuery(BaseModel):
    """A query and the pages that answer it. Other fields, such as an id or a note, are ignored."""

    query: _Text
    relevant: Annotated[list[_Text], BeforeValidator(_as_list)] = Field(min_length=1)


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
