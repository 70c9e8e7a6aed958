"""Docs to search: a folder, a release or a server. Each answers with the JSON API's own operations."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from pydantic_core import from_json

from frontdesk.problems import UserError

_SEARCH = "/api/docs/search"
_PAGES = "/api/docs/pages.json"

ApiCall = Callable[[str, dict[str, Any]], Any]  # takes a path and its arguments, and returns the JSON reply


def add_source_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="DOCS|RELEASE|URL", help="docs on this machine, a release, or a Frontdesk server"
    )
    parser.add_argument("--config", type=Path, metavar="FILE", help="settings for a folder (default: frontdesk.toml)")
    parser.add_argument("--key", help="an API key for a server (default: $FRONTDESK_KEY)")
    parser.add_argument("--locale", metavar="CODE", help="search one language")
    parser.add_argument("--version", metavar="ID", help="search an archived version, or `all`")
    parser.add_argument("--prefix", metavar="ROUTE", help="search only at and under this route")


@dataclass(frozen=True)
class DocsClient:
    call: ApiCall
    filters: dict[str, str]

    def search(self, query: str, limit: int | None = None, max_chars: int | None = None) -> Any:
        query = query.encode(errors="replace").decode()  # An argument may hold bytes that are not UTF-8.
        sizes = {name: value for name, value in (("limit", limit), ("maxChars", max_chars)) if value is not None}
        return self.call(_SEARCH, {"query": query, **sizes, **self.filters})

    def pages(self) -> Iterator[dict[str, Any]]:
        listing = self.call(_PAGES, {})
        yield from listing["pages"]
        while "nextCursor" in listing:
            listing = self.call(_PAGES, {"cursor": listing["nextCursor"]})
            yield from listing["pages"]


@contextmanager
def open_source(arguments: Namespace) -> Iterator[DocsClient]:
    given = {"locale": arguments.locale, "version": arguments.version, "prefix": arguments.prefix}
    filters = {name: value for name, value in given.items() if value}
    if "://" not in arguments.source:
        with _local(Path(arguments.source), arguments.config) as call:
            yield DocsClient(call, filters)
    elif arguments.config:
        raise UserError("A server has its own settings, so --config applies only to a docs folder.")
    else:
        key = arguments.key or os.environ.get("FRONTDESK_KEY")
        yield DocsClient(_remote(arguments.source, key), filters)


# Each kind of source imports only what it needs: the other's imports would double the command's time.
@contextmanager
def _local(source: Path, config: Path | None) -> Iterator[ApiCall]:
    from frontdesk.docs import api
    from frontdesk.docs.context import DocsContext
    from frontdesk.docs.provider import open_release
    from frontdesk_cli.release_argument import release_folder

    operations = {operation.rest.path: operation for operation in api.OPERATIONS if operation.rest}
    with release_folder(source, config) as folder:
        release = open_release(folder)
        context = DocsContext(release, origin="")
        yield lambda path, arguments: from_json(operations[path].call(context, arguments).to_json())


def _remote(url: str, key: str | None) -> ApiCall:
    from frontdesk_cli.checking.findings import Failed
    from frontdesk_cli.checking.target import Target

    target = Target.at(url, key)

    def call(path: str, arguments: dict[str, Any]) -> Any:
        named = {"q" if name == "query" else name: value for name, value in arguments.items()}
        try:
            return target.expect(200, "GET", f"{path}?{urlencode(named)}", key=target.key).json()
        except Failed as failure:
            raise UserError(str(failure)) from failure

    return call
