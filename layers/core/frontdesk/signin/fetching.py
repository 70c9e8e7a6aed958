"""Fetching a client's document. Anyone can choose its URL, so the request may reach only the public internet."""

import socket
from contextlib import suppress
from http.client import HTTPException
from ipaddress import IPv4Address, ip_address, ip_network
from typing import NamedTuple

from urllib3.connection import HTTPSConnection
from urllib3.exceptions import HTTPError

from frontdesk import GENERATOR
from frontdesk.deadlines import run_with_deadline
from frontdesk.signin.addresses import PlainUrl

MAX_DOCUMENT_BYTES = 16_384
TIMEOUT_SECONDS = 5
HTTPS_PORT = 443
# Every public IPv6 address is in the first range. Those that stand for an IPv4 address are outside it or in the others.
PUBLIC_IPV6 = ip_network("2000::/3")
NOT_PUBLIC = [ip_network("2001::/23"), ip_network("2002::/16"), ip_network("192.0.0.0/24")]


class FetchFailed(Exception):
    """The message is a sentence for the person who is signing in."""


class FetchedDocument(NamedTuple):
    body: bytes
    cache_control: str


def fetch_public(url: PlainUrl) -> FetchedDocument:
    """GET a URL over HTTPS. No redirect is followed, no proxy is used, and nothing is decompressed."""
    if url.scheme != "https" or url.port is not None:
        raise FetchFailed("It must be at an https address on port 443.")
    fetch = _PinnedFetch(url)
    try:
        return run_with_deadline(fetch.run, TIMEOUT_SECONDS)
    except (OSError, UnicodeError, HTTPError, HTTPException) as error:
        raise _unreachable() from error
    finally:
        fetch.abort()


def is_public(text: str) -> bool:
    address = ip_address(text)
    if not address.is_global or address.is_multicast or any(address in network for network in NOT_PUBLIC):
        return False
    return isinstance(address, IPv4Address) or address in PUBLIC_IPV6


class _PinnedFetch:
    """Connects to the very address that was checked, so that a second answer from DNS cannot change it."""

    def __init__(self, url: PlainUrl) -> None:
        self._url = url
        self._socket: socket.socket | None = None
        self._aborted = False

    def run(self) -> FetchedDocument:
        host = self._url.host
        connection = HTTPSConnection(_public_address(host), HTTPS_PORT, server_hostname=host, timeout=TIMEOUT_SECONDS)
        try:
            connection.connect()
            self._socket = connection.sock
            if self._aborted:
                raise TimeoutError
            headers = {"Host": host, "Accept": "application/json", "User-Agent": GENERATOR}
            target = self._url.path + self._url.query
            connection.request("GET", target, headers=headers, preload_content=False, decode_content=False)
            with connection.getresponse() as response:
                if response.status != 200:
                    raise FetchFailed(f"Its server answered {response.status}.")
                body = response.read(MAX_DOCUMENT_BYTES + 1)
        finally:
            connection.close()
        if len(body) > MAX_DOCUMENT_BYTES:
            raise FetchFailed(f"It is over {MAX_DOCUMENT_BYTES:,} bytes.")
        return FetchedDocument(body, response.headers.get("cache-control", ""))

    def abort(self) -> None:
        """End a read that is still waiting, so that a slow server cannot keep the thread."""
        self._aborted = True
        if self._socket is not None:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)


def _public_address(host: str) -> str:
    answers = socket.getaddrinfo(host, HTTPS_PORT, type=socket.SOCK_STREAM)
    addresses = [str(answer[4][0]) for answer in answers]
    if not addresses or not all(map(is_public, addresses)):
        raise _unreachable()
    # Lambda has no IPv6 route outside a VPC.
    return min(addresses, key=lambda address: ip_address(address).version)


def _unreachable() -> FetchFailed:
    """A private name gets the same answer as one that does not exist, so that nobody can map the owner's network."""
    return FetchFailed("No public server answered in time with a valid certificate.")
