"""Searching one release on each engine."""

from contextlib import ExitStack, contextmanager
from dataclasses import replace

import pytest

from frontdesk.docs.app import docs_app
from frontdesk.docs.provider import LocalProvider
from frontdesk.docs.release import SEARCH
from frontdesk.search.index import open_index
from tests.support.clients import Client

ENGINES = ["tantivy", pytest.param("opensearch", marks=pytest.mark.services)]


@contextmanager
def client_on(engine_name, release):
    with ExitStack() as stack:
        if engine_name == "opensearch":
            from tests.support.opensearch import engine_for  # slow to import

            engine = stack.enter_context(engine_for(release.files))
            release = replace(release, search=open_index(release.files, release.files.folder / SEARCH, engine))
        yield Client(docs_app(LocalProvider(release)))


def routes(client, query, **arguments):
    return [hit["route"] for hit in client.tool("search_docs", query=query, **arguments)]
