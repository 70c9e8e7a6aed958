"""The executor for an HTTPS endpoint that receives Frontdesk's events."""

import socket
import ssl
import time
from contextlib import suppress
from functools import cached_property, partial
from http.client import HTTPException, HTTPSConnection
from typing import NamedTuple
from urllib.parse import SplitResult, urlsplit

from frontdesk import VERSION
from frontdesk.capabilities.declarations import MAX_CALL_SECONDS, ExecutorConfig
from frontdesk.capabilities.executors.base import Call
from frontdesk.capabilities.executors.credentials import CredentialCache
from frontdesk.capabilities.executors.errors import (
    BackendError,
    BackendRefused,
    BackendTimedOut,
    NotDelivered,
    OutcomeUnknown,
    RetryLater,
)
from frontdesk.capabilities.executors.events import decode_reply, encode_event
from frontdesk.capabilities.executors.keepalive import keepalive_options
from frontdesk.capabilities.reports import MAX_REPORT_BYTES, Report
from frontdesk.deadlines import run_with_deadline

CONNECT_TIMEOUT_SECONDS = 3
HEADERS = {"Content-Type": "application/json", "User-Agent": f"frontdesk/{VERSION}"}


class _WebhookReply(NamedTuple):
    status: int
    retry_after: float | None
    body: bytes


class WebhookExecutor:
    def __init__(self, credentials: CredentialCache, stack_name: str) -> None:
        self._credentials = credentials
        self._stack_name = stack_name

    def execute(self, config: ExecutorConfig, call: Call, timeout: float) -> Report:
        url = urlsplit(config.address)
        secret_was_cached = self._credentials.is_cached(config)
        reply = self._post(config, url, encode_event(call, self._stack_name), timeout)
        reason = f"{url.hostname} answered {reply.status}."
        if reply.status in {401, 403}:
            # The secret may have been rotated since it was cached.
            self._credentials.forget(config)
            if secret_was_cached:
                raise RetryLater(f"{reason} The secret will be read again.")
        if reply.status >= 300:
            raise _classify(reply, reason)
        if reply.status == 202 and not reply.body:
            return Report(status="RUNNING")
        return decode_reply(reply.body)

    def _post(self, config: ExecutorConfig, url: SplitResult, payload: bytes, timeout: float) -> _WebhookReply:
        """Connect first and send afterwards, because only a failure to connect proves that the job did not start."""
        deadline = time.monotonic() + timeout
        # Each call has a new connection, because a server may drop an idle one at any time.
        connection = HTTPSConnection(url.netloc, timeout=CONNECT_TIMEOUT_SECONDS, context=self._tls_context)
        try:
            headers = HEADERS | run_with_deadline(partial(self._credentials.headers, config), timeout)
            open_socket = run_with_deadline(partial(_connect, connection), deadline - time.monotonic())
        except OSError as error:
            raise NotDelivered(f"Nothing went to {url.hostname}: {error!r}") from error

        try:
            send = partial(_send, connection, url, headers, payload)
            return run_with_deadline(send, deadline - time.monotonic())
        except TimeoutError as error:
            raise BackendTimedOut(f"{url.hostname} did not answer in time.") from error
        except (OSError, HTTPException) as error:
            raise OutcomeUnknown(f"The call to {url.hostname} broke off: {type(error).__name__}.") from error
        finally:
            # After a timeout another thread is still reading. Shutting the socket down ends that read.
            with suppress(OSError):
                open_socket.shutdown(socket.SHUT_RDWR)
            open_socket.close()

    @cached_property
    def _tls_context(self) -> ssl.SSLContext:
        return ssl.create_default_context()


def _connect(connection: HTTPSConnection) -> socket.socket:
    connection.connect()
    open_socket: socket.socket = connection.sock
    open_socket.settimeout(MAX_CALL_SECONDS)
    for option in keepalive_options():
        open_socket.setsockopt(*option)
    return open_socket


def _send(connection: HTTPSConnection, url: SplitResult, headers: dict[str, str], payload: bytes) -> _WebhookReply:
    target = url.path or "/"
    if url.query:
        target += f"?{url.query}"
    connection.request("POST", target, payload, headers)
    with connection.getresponse() as response:
        body = b""
        if response.status < 300:
            body = response.read(MAX_REPORT_BYTES + 1)
        return _WebhookReply(response.status, _parse_seconds(response.getheader("Retry-After", "")), body)


def _parse_seconds(text: str) -> float | None:
    if text.isdecimal():
        return float(text)
    return None


def _classify(reply: _WebhookReply, reason: str) -> BackendError:
    """Decide from an HTTP error status whether the job may have run."""
    if reply.status == 429:
        return RetryLater(reason, reply.retry_after)
    if reply.status == 401:
        return NotDelivered(reason, reply.retry_after)
    # Many servers answer a finished POST with 302 or 303. A proxy answers 503 when the server is only slow.
    if reply.status in {302, 303} or reply.status >= 500:
        return OutcomeUnknown(reason)
    return BackendRefused(reason)
