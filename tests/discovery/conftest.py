import pytest

from frontdesk.docs.app import docs_app
from tests.discovery.sites import provider_of
from tests.support.clients import Client


@pytest.fixture(scope="session")
def acme(tmp_path_factory):
    return provider_of(tmp_path_factory.mktemp("acme"))


@pytest.fixture
def client(acme):
    return Client(docs_app(acme))
