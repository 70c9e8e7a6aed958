"""The executor for a Lambda function."""

import time
from functools import cached_property, partial
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError, ConnectTimeoutError, EndpointConnectionError

from frontdesk import aws
from frontdesk.capabilities.clients import AwsClients
from frontdesk.capabilities.declarations import ExecutorConfig
from frontdesk.capabilities.executors.base import Call
from frontdesk.capabilities.executors.errors import (
    BackendCrashed,
    BackendError,
    BackendRefused,
    BackendTimedOut,
    NotDelivered,
    OutcomeUnknown,
    RetryLater,
)
from frontdesk.capabilities.executors.events import decode_reply, encode_event
from frontdesk.capabilities.executors.keepalive import keepalive_options
from frontdesk.capabilities.reports import Report
from frontdesk.deadlines import run_with_deadline

MAX_CONNECTION_IDLE_SECONDS = 5
REFUSAL_STATUSES = frozenset({400, 403, 404, 413, 415})


class FunctionExecutor:
    def __init__(self, clients: AwsClients, stack_name: str) -> None:
        self._clients = clients
        self._stack_name = stack_name
        self._last_invoked_at = 0.0

    def execute(self, config: ExecutorConfig, call: Call, timeout: float) -> Report:
        function = config.address
        payload = encode_event(call, self._stack_name)
        try:
            body = run_with_deadline(partial(self._invoke, function, payload), timeout)
        except (EndpointConnectionError, ConnectTimeoutError) as error:
            raise NotDelivered("Lambda could not be reached.") from error
        except ClientError as error:
            raise _classify(function, error) from error
        except TimeoutError as error:
            raise BackendTimedOut(f"{function} did not answer in time.") from error
        except (BotoCoreError, OSError) as error:
            raise OutcomeUnknown(f"The call to {function} broke off: {type(error).__name__}.") from error
        return decode_reply(body)

    def _invoke(self, function: str, payload: bytes) -> bytes:
        self._close_idle_connections()
        reply = self._client.invoke(FunctionName=function, Payload=payload)
        body: bytes = reply["Payload"].read()
        if "FunctionError" in reply:
            raise BackendCrashed(f"{function} crashed or reached its own timeout. See its log.")
        return body

    def _close_idle_connections(self) -> None:
        """Connections die while Lambda freezes this function, and a call on a dead one has an unknown outcome."""
        now = time.time()
        if now - self._last_invoked_at > MAX_CONNECTION_IDLE_SECONDS:
            self._client.close()
        self._last_invoked_at = now

    @cached_property
    def _client(self) -> Any:
        client = self._clients.functions
        # botocore has no setting for the probe interval. It applies this list to each socket that it opens.
        client._endpoint.http_session._socket_options.extend(keepalive_options())
        return client


def _classify(function: str, error: ClientError) -> BackendError:
    """Decide from an error of Lambda's Invoke API whether the function may have run."""
    code = aws.error_code(error)
    status = error.response["ResponseMetadata"]["HTTPStatusCode"]
    reason = f"Invoking {function} gave {code}."
    if status == 429 or code.startswith("Throttling"):
        return RetryLater(reason)
    if status in REFUSAL_STATUSES and not code.startswith("SnapStart"):
        return BackendRefused(reason)
    # A file system error is the only one below 500 that can happen while the function runs.
    if code == "EFSIOException":
        return OutcomeUnknown(reason)
    # Lambda answers 502 with a named exception when it cannot set up the function's network or keys.
    if status < 500 or (status == 502 and code.endswith("Exception")):
        return NotDelivered(reason)
    return OutcomeUnknown(reason)
