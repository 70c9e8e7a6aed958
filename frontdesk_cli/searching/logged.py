"""The searches in a stack's logs, grouped and counted."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

from frontdesk_cli.stack import Stack

_END_PUNCTUATION = " ?!.。؟"


class LoggedSearch(BaseModel):
    """The fields of a search's log line."""

    operation: str
    hits: int
    weak: bool = False  # Version 0.1.0 did not log this.
    query: str | None = None  # It is logged only with QueryLogging=on.


@dataclass
class SearchGroup:
    query: str  # as it was last typed
    searches: int = 0
    weak: int = 0
    last_asked: int = 0  # Unix time


def logged_searches(stack: Stack, since: int) -> Iterator[tuple[int, LoggedSearch]]:
    """Yield each search since a Unix time, with its own time."""
    paginator = stack.client("logs").get_paginator("filter_log_events")
    pages: Iterable[Any] = paginator.paginate(
        logGroupName=stack.outputs["FunctionLogs"], startTime=since * 1000, filterPattern='"search_docs"'
    )
    for page in pages:
        for event in page["events"]:
            try:
                search = LoggedSearch.model_validate_json(event["message"])
            except ValidationError:
                continue  # The line is about a search that was refused, or about something else.
            if search.operation == "search_docs":
                yield event["timestamp"] // 1000, search


def group_searches(searches: Iterable[tuple[int, LoggedSearch]]) -> tuple[list[SearchGroup], int]:
    """Return the groups, most asked first, and the number of searches that were logged without their text.

    Queries that differ only in case, spacing or final punctuation are one group.
    """
    groups: dict[str, SearchGroup] = {}
    without_text = 0
    for time, search in searches:
        if search.query is None:
            without_text += 1
            continue
        text = " ".join(unicodedata.normalize("NFKC", search.query).casefold().split())
        if not text:
            continue
        group = groups.setdefault(text.rstrip(_END_PUNCTUATION) or text, SearchGroup(search.query))
        group.searches += 1
        group.weak += search.weak or search.hits == 0
        if time >= group.last_asked:
            group.query = search.query
            group.last_asked = time
    ordered = sorted(groups.values(), key=lambda group: (-group.searches, -group.last_asked, group.query))
    return ordered, without_text
