import pytest

from tests.signin.internet import running_internet, write_hosts_certificate
from tests.signin.support import DOCS_GRANT, ORIGIN, site_of
from tests.support.capabilities import offer
from tests.support.docs import provider_of
from tests.support.gateway import clock, open_gateway

__all__ = ["clock", "offer"]


@pytest.fixture(scope="session")
def private_docs(tmp_path_factory):
    return provider_of(tmp_path_factory.mktemp("signin"), {"index.md": "# Quokka\n\nThe quokka ships in May.\n"})


@pytest.fixture(scope="session")
def internet_server(tmp_path_factory):
    certificate = write_hosts_certificate(tmp_path_factory.mktemp("internet") / "hosts.pem")
    with running_internet(certificate) as server:
        yield server, certificate


@pytest.fixture
def internet(internet_server, monkeypatch):
    server, certificate = internet_server
    server.install(monkeypatch)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    return server


@pytest.fixture
def gateway(internet):
    with open_gateway(url=ORIGIN) as opened:
        yield opened


@pytest.fixture
def site(gateway, private_docs):
    return site_of(gateway, private_docs)


@pytest.fixture
def key(gateway):
    return gateway.key(DOCS_GRANT)
