"""Calling a backend exactly once, and knowing whether it can have run.

Nothing here retries: only the caller knows whether the job may run twice. The exceptions' text is for the owner's
log and never for a caller.
"""

import logging
import ssl
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cached_property
from http.client import HTTPException, HTTPSConnection
from socket import SHUT_RDWR
from threading import Thread
from typing import Any, TypeVar
from urllib.parse import urlsplit

from botocore.exceptions import BotoCoreError, ClientError, ConnectTimeoutError, EndpointConnectionError
from pydantic import ValidationError
from pydantic_core import from_json, to_json

from frontdesk import VERSION, aws
from frontdesk.capabilities.clients import Clients
from frontdesk.capabilities.declarations import MAX_CALL_SECONDS, Executor
from frontdesk.capabilities.protocol import MAX_REPORT_BYTES, MAX_WAIT_SECONDS, Report
from frontdesk.operations import describe_validation_error

T = TypeVar("T")

CONNECT_SECONDS = 3
REUSE_SECONDS = 5
SECRET_CACHE_SECONDS = 300
# InvalidRequestException is what a deleted secret gives while it can still be restored.
UNUSABLE_SECRET = {"AccessDeniedException", "DecryptionFailure", "InvalidRequestException", "ResourceNotFoundException"}
ACCEPTED = b'{"status": "RUNNING"}'

logger = logging.getLogger(__name__)


class BackendFault(Exception):
    """No report came back."""


class NotDelivered(BackendFault):
    """The job surely did not start, and a later call may get through."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = min(retry_after or 0, MAX_WAIT_SECONDS)


class Refused(BackendFault):
    """The request was turned down in a way that another try would not mend."""


class OutcomeUnknown(BackendFault):
    """The job may have run."""


class TimedOut(OutcomeUnknown):
    pass


class Crashed(OutcomeUnknown):
    pass


class Backends:
    def __init__(self, clients: Clients) -> None:
        self._clients = clients
        self._last_invoked = 0.0
        self._credentials: dict[str, tuple[float, str]] = {}

    def call(self, executor: Executor, event: dict[str, Any], seconds: float) -> Report:
        """One request, over within `seconds` in all. Raises BackendFault."""
        try:
            return self._report(executor, event, seconds)
        except BackendFault as fault:
            level = logging.WARNING if isinstance(fault, NotDelivered) else logging.ERROR
            logger.log(level, "%s of %s (%s): %s", event["action"], event["jobId"], event["capabilityKey"], fault)
            raise

    def _report(self, executor: Executor, event: dict[str, Any], seconds: float) -> Report:
        end, payload = time.monotonic() + seconds, to_json(event)
        if executor.function:
            body = self._invoke(executor.function, payload, end)
        else:
            body = self._post(executor, payload, end)
        if len(body) > MAX_REPORT_BYTES:
            raise OutcomeUnknown(f"The reply is over {MAX_REPORT_BYTES:,} bytes.")
        try:
            report = Report.model_validate(from_json(body, allow_inf_nan=False))
        except ValueError as error:
            reason = describe_validation_error(error) if isinstance(error, ValidationError) else "It is not JSON."
            raise OutcomeUnknown(f"The reply is not a report. {reason}") from None
        if report.status == "BUSY":
            raise NotDelivered("The backend is busy.", report.retry_after_seconds)
        return report

    def _invoke(self, function: str, payload: bytes, end: float) -> bytes:
        client = self._clients.functions
        # Lambda drops a frozen function's connections, and a call on a dead one looks like a job that may have run.
        if time.time() - self._last_invoked > REUSE_SECONDS:
            client.close()
        self._last_invoked = time.time()

        def invoke() -> bytes:
            reply = client.invoke(FunctionName=function, Payload=payload)
            body: bytes = reply["Payload"].read()
            if "FunctionError" in reply:
                raise Crashed(f"{function} crashed or timed out. See its log.")
            return body

        try:
            return _by(end, invoke)
        except (EndpointConnectionError, ConnectTimeoutError) as error:
            raise NotDelivered("Lambda could not be reached.") from error
        except ClientError as error:
            raise _lambda_fault(function, error) from error
        except TimeoutError as error:
            raise TimedOut(f"{function} did not answer in time.") from error
        except (BotoCoreError, OSError) as error:
            raise OutcomeUnknown(f"The call to {function} broke off: {type(error).__name__}.") from error

    def _post(self, executor: Executor, payload: bytes, end: float) -> bytes:
        url, secret = urlsplit(executor.url or ""), executor.secret or ""
        cached = secret in self._credentials
        # Never pooled, since we cannot know when this server drops an idle connection.
        connection = HTTPSConnection(url.netloc, timeout=CONNECT_SECONDS, context=self._tls)

        def prepare() -> dict[str, str]:
            headers = {"Content-Type": "application/json", "User-Agent": f"frontdesk/{VERSION}"}
            headers |= self._authorisation(executor)
            connection.connect()
            connection.sock.settimeout(MAX_CALL_SECONDS)
            return headers

        def exchange() -> tuple[int, str, bytes]:
            connection.request("POST", (url.path or "/") + (url.query and f"?{url.query}"), payload, headers)
            with connection.getresponse() as reply:
                body = reply.read(MAX_REPORT_BYTES + 1) if reply.status < 300 else b""
                return reply.status, reply.getheader("Retry-After", ""), body

        try:
            headers = _by(end, prepare)
        except (OSError, BotoCoreError, ClientError) as error:
            misconfigured = aws.error_code(error) in UNUSABLE_SECRET
            raise (Refused if misconfigured else NotDelivered)(f"Nothing went to {url.hostname}: {error!r}") from error
        socket = connection.sock
        try:
            status, retry_after, body = _by(end, exchange)
        except TimeoutError as error:
            raise TimedOut(f"{url.hostname} did not answer in time.") from error
        except (OSError, HTTPException) as error:
            raise OutcomeUnknown(f"The call to {url.hostname} broke off: {type(error).__name__}.") from error
        finally:
            with suppress(OSError):
                socket.shutdown(SHUT_RDWR)  # Wakes a thread that is still reading.
            socket.close()
        if status in {401, 403}:
            self._credentials.pop(secret, None)  # It may have been rotated.
            if cached:
                raise NotDelivered(f"{url.hostname} answered {status}. The secret will be read again.")
        if status >= 300:
            raise _http_fault(f"{url.hostname} answered {status}.", status, retry_after)
        return ACCEPTED if status == 202 and not body else body

    def _authorisation(self, executor: Executor) -> dict[str, str]:
        if executor.secret is None:
            return {}
        until, credential = self._credentials.get(executor.secret, (0, ""))
        if until <= time.monotonic():
            stored = self._clients.secrets.get_secret_value(SecretId=executor.secret).get("SecretString", "")
            credential = _credential(executor.secret, stored)
            self._credentials[executor.secret] = (time.monotonic() + SECRET_CACHE_SECONDS, credential)
        return {executor.header: credential} if executor.header else {"Authorization": f"Bearer {credential}"}

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context()


def _by(end: float, work: Callable[[], T]) -> T:
    """Raises TimeoutError at `end`. A socket's timeout covers neither a name look-up nor a reply that trickles."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:  # noqa: BLE001 - raised again in the waiting thread
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome.result(end - time.monotonic())


def _lambda_fault(function: str, error: ClientError) -> BackendFault:
    """Invoke keeps its named errors, all but a few, for what stops a function from running."""
    code, status = aws.error_code(error), error.response["ResponseMetadata"]["HTTPStatusCode"]
    reason = f"Invoking {function} gave {code}."
    if status in {400, 403, 404, 413, 415} and not code.startswith(("SnapStart", "Throttling")):
        return Refused(reason)
    if code == "EFSIOException":  # A read or write failed, which can happen in mid-run.
        return OutcomeUnknown(reason)
    if status < 500 or (status == 502 and code.endswith("Exception")):
        return NotDelivered(reason)
    return OutcomeUnknown(reason)


def _http_fault(reason: str, status: int, retry_after: str) -> BackendFault:
    if status in {401, 429}:
        return NotDelivered(reason, float(retry_after[:9]) if retry_after.isdecimal() else None)
    # 302 and 303 are how many servers point at a finished POST's result. Proxies send 503 when a server is slow.
    return OutcomeUnknown(reason) if status in {302, 303} or status >= 500 else Refused(reason)


def _credential(name: str, stored: str) -> str:
    """The secret's text, or the only value of the JSON object that the AWS console saves by default."""
    credential: object = stored
    with suppress(ValueError):
        if isinstance(pairs := from_json(stored), dict):
            credential = next(iter(pairs.values())) if len(pairs) == 1 else None
    text = credential.strip() if isinstance(credential, str) else ""
    if not (text and text.isascii() and text.isprintable()):
        raise Refused(f"The secret {name} must hold one line of ASCII text, alone or as an object's only value.")
    return text
