"""A backend on loopback, with a certificate of its own."""

import json
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.servers import QuietHandler, http_server


class Exchange(QuietHandler):
    def handle(self):
        with suppress(json.JSONDecodeError):  # The caller hung up in the middle of its body.
            super().handle()

    def do_POST(self):  # noqa: N802
        self.event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, dict(self.headers), self.event))
        self.server.answer(self)


def write_certificate(path, hosts=()):
    """Write a certificate with its key. It is for these host names, or else for 127.0.0.1."""
    names = list(map(x509.DNSName, hosts)) or [x509.IPAddress(ip_address("127.0.0.1"))]
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string(f"CN={names[0].value}")
    now, day = datetime.now(UTC), timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName(names), False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + private)
    return path


@contextmanager
def https_backend(certificate, answer):
    """A server with `.url`, the `.requests` so far, and `.answer(exchange)`, which can be replaced."""
    with http_server(Exchange, certificate) as server:
        server.requests, server.answer = [], answer
        server.url = f"https://127.0.0.1:{server.server_port}/run?v=1"
        yield server
