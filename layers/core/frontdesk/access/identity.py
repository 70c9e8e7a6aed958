"""The result of authentication. Authorisation needs nothing else, so it works for any kind of credential."""

from typing import NamedTuple

from frontdesk.access.caller import KeyKind
from frontdesk.access.holders import HolderId
from frontdesk.access.limits import Limits
from frontdesk.tables import PrimaryKey

PERSON_PREFIX = "person-"  # This starts the `key_id` of a person. A key's own id is hexadecimal.


class Identity(NamedTuple):
    """Whom a valid credential acts for, and within what bounds."""

    key_id: str
    kind: KeyKind
    holder: HolderId
    domain: str
    # The credential may use only these of its holder's grants. None means that it may use all of them.
    restricted_to: frozenset[str] | None
    limits: Limits
    # This is where its calls are counted, in the usage table.
    usage_key: PrimaryKey
    # This is the name of the person, if they signed in at the owner's provider.
    person: str | None = None
