"""A stand-in for DNS and the internet. Whatever address the code under test dials, it reaches one loopback server."""

import json
import socket
from contextlib import contextmanager
from dataclasses import dataclass, field

import urllib3.util.connection

from tests.support.https import write_certificate
from tests.support.servers import QuietHandler, http_server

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


class DocumentHandler(QuietHandler):
    def do_GET(self):  # noqa: N802
        url = f"https://{self.headers['Host']}{self.path}"
        self.server.internet.requests.append(url)
        document = self.server.internet.documents.get(url)
        if callable(document):
            document(self)
        else:
            self.reply(200 if document else 404, json.dumps(document).encode())


def write_hosts_certificate(path):
    return write_certificate(path, HOSTS)


@contextmanager
def running_internet(certificate):
    with http_server(DocumentHandler, certificate) as server:
        server.internet = Internet(server.server_port)
        yield server.internet
