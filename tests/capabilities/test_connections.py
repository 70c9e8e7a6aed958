"""A connection to a backend is probed while it is silent, so that no gateway on the way drops it."""

import socket
import ssl
import sys

import pytest

from tests.support.capabilities import succeeded
from tests.support.https import https_backend, write_certificate

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The options are Linux's, as Lambda's are.")


@pytest.fixture
def probes(monkeypatch):
    """The keep-alive settings of each socket that has sent an event to a backend."""
    settings = []

    def watch(kind):
        send = kind.sendall

        def sendall(self, data, *flags):
            if b'"action":"start"' in bytes(data):
                is_on = bool(self.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE))
                times = [
                    self.getsockopt(socket.IPPROTO_TCP, name) for name in (socket.TCP_KEEPIDLE, socket.TCP_KEEPINTVL)
                ]
                settings.append((is_on, *times))
            return send(self, data, *flags)

        monkeypatch.setattr(kind, "sendall", sendall)

    watch(socket.socket)
    watch(ssl.SSLSocket)
    return settings


def test_a_call_to_lambda_is_probed_every_minute_also_after_reconnecting(offer, probes, clock):
    job = offer(succeeded(1))
    job.execute()
    clock.advance(60)
    job.execute()
    assert probes == [(True, 60, 60)] * 2


def test_an_https_call_is_probed_every_minute(offer, probes, tmp_path, monkeypatch):
    certificate = write_certificate(tmp_path / "backend.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with https_backend(certificate, lambda exchange: exchange.reply(200, b'{"status": "SUCCEEDED"}')) as server:
        offer(executor={"url": server.url}).execute()
    assert probes == [(True, 60, 60)]
