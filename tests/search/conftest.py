from contextlib import ExitStack
from dataclasses import replace

import pytest

from frontdesk.docs.app import docs_app
from frontdesk.docs.provider import LocalProvider
from frontdesk.docs.release import SEARCH
from frontdesk.search.index import open_index
from tests.search.site import SITE
from tests.support.clients import Client
from tests.support.docs import provider_of


@pytest.fixture(scope="session")
def built_site(tmp_path_factory):
    return provider_of(tmp_path_factory.mktemp("search"), SITE).release


@pytest.fixture(scope="module", params=["tantivy", pytest.param("opensearch", marks=pytest.mark.services)])
def site(request, built_site):
    """A client of the site, on each engine."""
    with ExitStack() as stack:
        release, files = built_site, built_site.files
        if request.param == "opensearch":
            from tests.support.opensearch import engine_for  # slow to import

            engine = stack.enter_context(engine_for(files))
            release = replace(release, search=open_index(files, files.folder / SEARCH, engine))
        yield Client(docs_app(LocalProvider(release)))
