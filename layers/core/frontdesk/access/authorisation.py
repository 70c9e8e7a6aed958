"""Authorisation: deciding from its holders what an identity may use. Nothing here reads or writes storage."""

import time
from collections.abc import Collection, Sequence
from functools import reduce

from frontdesk.access.caller import Caller
from frontdesk.access.grants import common_grants
from frontdesk.access.holders import Holder
from frontdesk.access.identity import Identity
from frontdesk.problems import Problem
from frontdesk.tables import Item


def authorise(identity: Identity, holder_items: Sequence[Item | None], entry_grant: str | None = None) -> Caller:
    """Return the caller, or raise a 403.

    `holder_items` are the stored items of `identity.holder.layers`. `entry_grant` is a grant that the endpoint needs.
    """
    now = time.time()
    holders = []
    for holder_id, item in zip(identity.holder.layers, holder_items, strict=True):
        holder = Holder.model_validate(item) if item else None
        if holder is None or holder.suspended:
            raise Problem(403, "SUSPENDED", f"The {holder_id} is suspended.", "Ask the owner to resume it.")
        if entry_grant and not holder.holds(entry_grant, now):
            detail = f"The {holder_id} is not granted {entry_grant}, which this endpoint needs."
            raise Problem(403, "ENTRY_NOT_GRANTED", detail, "Ask the owner for the grant.")
        holders.append(holder)

    caller = Caller(
        organisation=identity.holder.organisation,
        key_id=identity.key_id,
        kind=identity.kind,
        subject=identity.person or identity.holder.name,
        domain=identity.domain,
        grants=effective_grants(holders, identity.restricted_to, now),
    )
    if entry_grant and not caller.may(entry_grant):
        detail = f"This key is restricted to grants other than {entry_grant}, which this endpoint needs."
        raise Problem(403, "ENTRY_NOT_GRANTED", detail, "Ask the owner for a key that has it.")
    return caller


def effective_grants(holders: Sequence[Holder], restricted_to: Collection[str] | None, now: float) -> frozenset[str]:
    """Return the grants that every holder has in force and that the credential's restriction, if any, allows."""
    grants = reduce(common_grants, [holder.grants_at(now) for holder in holders])
    if restricted_to is None:
        return grants
    return common_grants(grants, restricted_to)
