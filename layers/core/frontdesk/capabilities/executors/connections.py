"""HTTP for the executors. Its errors say whether the request may have reached the server."""

import socket
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import NamedTuple, TypeVar
from urllib.parse import SplitResult, urlsplit

from frontdesk import VERSION
from frontdesk.capabilities.declarations import MAX_CALL_SECONDS
from frontdesk.capabilities.executors.errors import BackendTimedOut, NotDelivered, OutcomeUnknown
from frontdesk.capabilities.executors.keepalive import keepalive_options
from frontdesk.deadlines import run_with_deadline

T = TypeVar("T")

CONNECT_TIMEOUT_SECONDS = 3
MAX_IDLE_SECONDS = 30  # The longer a connection is idle, the likelier that it was dropped without notice.
MAX_IDLE_CONNECTIONS = 8  # For each origin.
USER_AGENT = {"User-Agent": f"frontdesk/{VERSION}"}


@dataclass(frozen=True)
class OutgoingRequest:
    method: str
    url: str  # This gives the scheme and the host.
    headers: dict[str, str]
    body: bytes | None = None
    target: str | None = None  # This replaces the URL's path and query.
    # A server may close an idle connection just as a request arrives, and then nobody can tell whether it ran.
    # So only a request that can safely be sent twice reuses a connection.
    repeatable: bool = False


class _IdleConnection(NamedTuple):
    connection: HTTPConnection
    since: float


class _NoReply(OutcomeUnknown):
    """The connection ended before the reply began."""


class ConnectionPool:
    """It follows no redirect, keeps no cookie and uses no proxy."""

    def __init__(self) -> None:
        self._idle: dict[tuple[str, str], list[_IdleConnection]] = {}
        self._lock = threading.Lock()

    def send(self, request: OutgoingRequest, read: Callable[[HTTPResponse], T], deadline: float) -> T:
        """Return what `read` makes of the response. `deadline` is a `time.monotonic()`. Raises BackendError."""
        url = urlsplit(request.url)
        if request.repeatable:
            idle = self._take_idle(url)
            if idle:
                with suppress(_NoReply):
                    return self._exchange(idle, url, request, read, deadline)
        return self._exchange(self._connect(url, deadline), url, request, read, deadline)

    def close(self) -> None:
        with self._lock:
            for connections in self._idle.values():
                while connections:
                    connections.pop().connection.close()

    def _connect(self, url: SplitResult, deadline: float) -> HTTPConnection:
        """Connect first and send afterwards, because only a failure to connect proves that the job did not start."""
        if url.scheme == "http":
            connection = HTTPConnection(url.netloc, timeout=CONNECT_TIMEOUT_SECONDS)
        else:
            connection = HTTPSConnection(url.netloc, timeout=CONNECT_TIMEOUT_SECONDS, context=self._tls_context)
        try:
            run_with_deadline(connection.connect, deadline - time.monotonic())
            for option in keepalive_options():
                connection.sock.setsockopt(*option)
        except OSError as error:
            raise NotDelivered(f"Nothing went to {url.hostname}: {error!r}") from error
        return connection

    def _exchange(
        self,
        connection: HTTPConnection,
        url: SplitResult,
        request: OutgoingRequest,
        read: Callable[[HTTPResponse], T],
        deadline: float,
    ) -> T:
        open_socket: socket.socket = connection.sock
        is_reusable = False
        try:
            open_socket.settimeout(MAX_CALL_SECONDS)
            exchange = partial(_request_and_read, connection, url, request, read)
            result, is_reusable = run_with_deadline(exchange, deadline - time.monotonic())
        except TimeoutError as error:
            raise BackendTimedOut(f"{url.hostname} did not answer in time.") from error
        except (OSError, HTTPException) as error:
            # The cause is not chained, because it can quote the reply.
            raise OutcomeUnknown(f"The call to {url.hostname} broke off: {type(error).__name__}.") from None
        finally:
            if is_reusable:
                self._keep_idle(url, connection)
            else:
                # After a timeout another thread is still reading. Shutting the socket down ends that read.
                with suppress(OSError):
                    open_socket.shutdown(socket.SHUT_RDWR)
                open_socket.close()
        return result

    def _take_idle(self, url: SplitResult) -> HTTPConnection | None:
        with self._lock:
            idle = self._idle.get((url.scheme, url.netloc), [])
            while idle:
                connection, since = idle.pop()
                # This is the wall clock, because it also runs while Lambda freezes the function.
                if time.time() - since < MAX_IDLE_SECONDS:
                    return connection
                connection.close()
        return None

    def _keep_idle(self, url: SplitResult, connection: HTTPConnection) -> None:
        with self._lock:
            idle = self._idle.setdefault((url.scheme, url.netloc), [])
            idle.append(_IdleConnection(connection, time.time()))
            if len(idle) > MAX_IDLE_CONNECTIONS:
                idle.pop(0).connection.close()

    @cached_property
    def _tls_context(self) -> ssl.SSLContext:
        return ssl.create_default_context()


def read_body(response: HTTPResponse, max_bytes: int) -> bytes:
    """Return the body, or one byte more than `max_bytes` of it. A body that ends early raises an HTTPException."""
    if response.length is not None and response.length <= max_bytes:
        return response.read()
    return response.read(max_bytes + 1)


def retry_after(response: HTTPResponse) -> float | None:
    text = response.getheader("Retry-After", "")
    if text.isdecimal():
        return float(text)
    return None


def _request_and_read(
    connection: HTTPConnection, url: SplitResult, request: OutgoingRequest, read: Callable[[HTTPResponse], T]
) -> tuple[T, bool]:
    """Return the result of `read`, and whether the connection can carry another request."""
    target = request.target or url._replace(scheme="", netloc="").geturl() or "/"
    try:
        # A server may answer before it has read a large body, and close the connection. Its answer still counts.
        with suppress(BrokenPipeError, ConnectionResetError):
            connection.request(request.method, target, request.body, USER_AGENT | request.headers)
        response = connection.getresponse()
    except (ConnectionError, ssl.SSLError) as error:
        raise _NoReply(f"The call to {url.hostname} broke off: {type(error).__name__}.") from error
    with response:
        result = read(response)
        return result, response.isclosed() and not response.will_close
