"""Warning the owner about a grant that cannot be used alone."""

from collections.abc import Collection, Iterable

from frontdesk.access.caller import ASSET_SERVICE
from frontdesk.access.grants import is_wildcard
from frontdesk.capabilities.declarations import CapabilityDetails
from frontdesk.capabilities.registry import CapabilityEntry
from frontdesk.gateway.services import Services
from frontdesk.wording import listed


def asset_grant_advice(services: Services, capability_keys: Iterable[str], held_grants: Collection[str]) -> list[str]:
    """Return a sentence for each of the capabilities that works with assets, unless the asset grant is held."""
    if ASSET_SERVICE in held_grants:
        return []
    advice = []
    for key in capability_keys:
        if is_wildcard(key):
            advice += _wildcard_advice(services, key)
            continue
        capability = services.capabilities.registry.declared(key)
        if capability is None:
            continue
        if capability.returns_assets:
            advice.append(f"{key} returns assets, so calls to it are refused until {ASSET_SERVICE} is granted too.")
        elif capability.takes_assets:
            advice.append(f"{key} takes assets, so a call with one is refused until {ASSET_SERVICE} is granted too.")
    return advice


def _wildcard_advice(services: Services, wildcard: str) -> list[str]:
    entries = services.capabilities.registry.each_granted([wildcard])
    keys = [entry.capability_key for entry in entries if _uses_assets(entry)]
    if not keys:
        return []
    return [f"Some of {wildcard} take or return files, and need {ASSET_SERVICE} too: {listed(keys)}."]


def _uses_assets(entry: CapabilityEntry) -> bool:
    """Only a service's entry stores the answer. Any other entry holds its whole declaration."""
    if isinstance(entry.summary, CapabilityDetails):
        return entry.summary.takes_assets or entry.summary.returns_assets
    return entry.uses_assets
