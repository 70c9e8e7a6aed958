"""A stand-in for DNS and the internet. Whatever address the code under test dials, it reaches one loopback server."""

import json
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import urllib3.util.connection
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

HOSTS = ["client.example", "claude.ai", "chatgpt.com", "vscode.dev"]
PUBLIC_ADDRESS = "11.22.33.44"  # It is only ever compared, and never dialled.


@dataclass
class Internet:
    port: int = 0
    addresses: dict = field(default_factory=dict)  # host -> its addresses
    documents: dict = field(default_factory=dict)  # URL -> JSON, or a function that answers the request
    dialled: list = field(default_factory=list)
    requests: list = field(default_factory=list)

    def install(self, monkeypatch):
        real_resolve, real_connect = socket.getaddrinfo, urllib3.util.connection.create_connection

        def resolve(host, port, *arguments, **options):
            if host == "127.0.0.1":
                return real_resolve(host, port, *arguments, **options)
            if host not in self.addresses:
                raise socket.gaierror(socket.EAI_NONAME, "No such name")
            return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, port)) for address in self.addresses[host]]

        def connect(address, *arguments, **options):
            if address[0] != "127.0.0.1" or address[1] == 443:
                self.dialled.append(address)
                address = ("127.0.0.1", self.port)
            return real_connect(address, *arguments, **options)

        self.addresses = {host: [PUBLIC_ADDRESS] for host in HOSTS}
        self.documents, self.dialled, self.requests = {}, [], []
        monkeypatch.setattr(socket, "getaddrinfo", resolve)
        monkeypatch.setattr(urllib3.util.connection, "create_connection", connect)

    def publish(self, url, **document):
        self.documents[url] = {"client_id": url} | document
        return url


class DocumentHandler(BaseHTTPRequestHandler):
    def handle(self):
        with suppress(OSError):  # The caller hung up.
            super().handle()

    def do_GET(self):
        url = f"https://{self.headers['Host']}{self.path}"
        self.server.internet.requests.append(url)
        document = self.server.internet.documents.get(url)
        if callable(document):
            document(self)
        else:
            self.reply(200 if document else 404, json.dumps(document).encode())

    def reply(self, status, body=b"", headers=()):
        self.send_response(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def write_hosts_certificate(path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=clients")
    now, day = datetime.now(UTC), timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName(list(map(x509.DNSName, HOSTS))), False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + private)
    return path


@contextmanager
def running_internet(certificate):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    with ThreadingHTTPServer(("127.0.0.1", 0), DocumentHandler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.internet = Internet(server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.internet
        finally:
            server.shutdown()
