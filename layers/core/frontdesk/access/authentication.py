"""Authentication: checking an API key, and finding whom it acts for."""

import hmac
import time
from collections.abc import Callable

from frontdesk import trace
from frontdesk.access.identity import Identity
from frontdesk.access.keys import SECRET_PATTERN, ApiKey, KeyStatus, digest_of, id_of, primary_key_of
from frontdesk.problems import Problem
from frontdesk.tables import Item, PrimaryKey

HOW_TO_SEND = 'Send an API key from the owner in the header "Authorization: Bearer <key>".'

# This reads one item of the access table.
ReadItem = Callable[[PrimaryKey], Item | None]


def authenticate_key(secret: str, read_item: ReadItem) -> Identity:
    """Return the identity of a key that works. Raise a 401 for any other text."""
    if not SECRET_PATTERN.fullmatch(secret):
        raise _unknown_key()
    key = _find_key(id_of(secret), read_item)
    if key is None or not hmac.compare_digest(key.digest, digest_of(secret)):
        raise _unknown_key()
    return _identity_if_active(key)


def identity_of_active_key(key_id: str, read_item: ReadItem) -> Identity:
    """Return the identity of the key that a person signed in with. Raise a 401 if the key no longer works."""
    key = _find_key(key_id, read_item)
    if key is None:
        raise _revoked_key()
    return _identity_if_active(key)


def identity_of_key(key_id: str, read_item: ReadItem) -> Identity:
    """Return the identity of a key that was authenticated earlier. It may have expired since, but not been revoked."""
    key = _find_key(key_id, read_item)
    if key is None or key.revoked_at is not None:
        raise _revoked_key()
    return key.to_identity()


def missing_credential() -> Problem:
    return Problem(401, "KEY_MISSING", "No API key was sent.", HOW_TO_SEND, headers={"WWW-Authenticate": "Bearer"})


def _identity_if_active(key: ApiKey) -> Identity:
    trace.note(organisation=key.organisation, key_id=key.id)
    match key.status_at(time.time()):
        case KeyStatus.REVOKED:
            raise _revoked_key()
        case KeyStatus.EXPIRED:
            raise invalid_credential("KEY_EXPIRED", "The API key has expired.")
    return key.to_identity()


def _find_key(key_id: str, read_item: ReadItem) -> ApiKey | None:
    item = read_item(primary_key_of(key_id))
    if item is None:
        return None
    return ApiKey.model_validate(item)


def _unknown_key() -> Problem:
    return invalid_credential("KEY_INVALID", "The API key is not known here.")


def _revoked_key() -> Problem:
    return invalid_credential("KEY_REVOKED", "The API key has been revoked.")


def invalid_credential(code: str, detail: str, resolution: str = HOW_TO_SEND) -> Problem:
    return Problem(401, code, detail, resolution, headers={"WWW-Authenticate": 'Bearer error="invalid_token"'})
