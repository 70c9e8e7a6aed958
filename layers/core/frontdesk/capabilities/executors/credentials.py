"""The credentials that HTTPS backends expect, read from Secrets Manager."""

import time
from functools import partial
from typing import NamedTuple

from botocore.exceptions import BotoCoreError, ClientError

from frontdesk import aws
from frontdesk.capabilities.clients import AwsClients
from frontdesk.capabilities.declarations import ExecutorConfig
from frontdesk.capabilities.executors.errors import BackendRefused, NotDelivered
from frontdesk.deadlines import run_with_deadline

CACHE_SECONDS = 300
PERMANENT_ERRORS = frozenset(
    {
        "AccessDeniedException",
        "DecryptionFailure",
        "InvalidRequestException",  # The secret is deleted, but can still be restored.
        "ResourceNotFoundException",
    }
)


class _CachedCredential(NamedTuple):
    value: str
    expires_at: float


class CredentialCache:
    def __init__(self, clients: AwsClients) -> None:
        self._clients = clients
        self._by_secret: dict[str, _CachedCredential] = {}

    def headers(self, config: ExecutorConfig, deadline: float) -> dict[str, str]:
        """Return the header that authenticates a call, if the executor has a secret. Raises BackendError."""
        if config.secret is None:
            return {}
        credential = self._get(config.secret, deadline)
        if config.header:
            return {config.header: credential}
        return {"Authorization": f"Bearer {credential}"}

    def is_cached(self, config: ExecutorConfig) -> bool:
        return config.secret in self._by_secret

    def forget(self, config: ExecutorConfig) -> None:
        if config.secret:
            self._by_secret.pop(config.secret, None)

    def _get(self, secret: str, deadline: float) -> str:
        cached = self._by_secret.get(secret)
        if cached is None or cached.expires_at <= time.monotonic():
            try:
                value = run_with_deadline(partial(self._fetch, secret), deadline - time.monotonic())
            except TimeoutError as error:
                raise NotDelivered(f"The secret {secret} was not read in time.") from error
            cached = _CachedCredential(value, time.monotonic() + CACHE_SECONDS)
            self._by_secret[secret] = cached
        return cached.value

    def _fetch(self, secret: str) -> str:
        try:
            reply = self._clients.secrets.get_secret_value(SecretId=secret)
        except (BotoCoreError, ClientError) as error:
            reason = f"The secret {secret} could not be read: {error!r}"
            if aws.error_code(error) in PERMANENT_ERRORS:
                raise BackendRefused(reason) from error
            raise NotDelivered(reason) from error
        credential = aws.secret_text(reply)
        if not (credential and credential.isascii() and credential.isprintable()):
            raise BackendRefused(
                f"The secret {secret} must hold one line of ASCII text, alone or as an object's only value."
            )
        return credential
