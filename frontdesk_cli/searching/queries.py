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
_MOST_FAULTS = 20


class Case(BaseModel):
    """Other fields, such as an id or a note, are the owner's own."""

    query: _Text
    relevant: Annotated[list[_Text], BeforeValidator(lambda one: [one] if isinstance(one, str) else one)] = Field(
        min_length=1
    )


def read_cases(path: Path) -> dict[int, Case]:
    """By line number."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise UserError(f"'{path}' is not UTF-8. Save it as UTF-8.") from error
    cases, faults = {}, []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                cases[number] = Case.model_validate_json(line)
        except ValidationError as error:
            faults.append(
                f"{path}:{number}: {describe_validation_error(error).replace('at line 1 column', 'at column')}"
            )
    if faults or not cases:
        found = faults[:_MOST_FAULTS] or [f"'{path}' holds no queries."]
        raise UserError("\n".join([*found, f"Each line must look like {_EXAMPLE}."]))
    return cases


def ndcg(ranked: Sequence[str], relevant: Collection[str]) -> float:
    """1 when the relevant pages come first, 0 when none is in the top ten."""
    gain = sum(1 / math.log2(place + 2) for place, page in enumerate(ranked[:DEPTH]) if page in relevant)
    return gain / sum(1 / math.log2(place + 2) for place in range(min(DEPTH, len(relevant))))
