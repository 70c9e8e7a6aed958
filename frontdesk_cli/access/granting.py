"""Checks that catch a grant which would do nothing, before it is made."""

import time
from collections.abc import Collection, Sequence

from frontdesk.access.caller import built_in_grants
from frontdesk.access.grants import grants_covering
from frontdesk.access.holders import Holder
from frontdesk.problems import UserError, shorten
from frontdesk.suggestions import did_you_mean
from frontdesk.wording import listed
from frontdesk_cli.admin import Administration

# Two names that are at least this similar, on a scale from 0 to 1, probably differ by a typo.
TYPO_SIMILARITY = 0.75
MIN_PARTIAL_NAME_LENGTH = 3


def check_capabilities_exist(admin: Administration, capabilities: Sequence[str]) -> None:
    services = admin.services
    declared = [capability.capability_key for capability in services.capabilities.registry.all_declared()]
    covering = {grant for key in declared for grant in grants_covering(key)}
    known = [*built_in_grants(services.settings.namespace), *sorted(covering)]
    for capability in capabilities:
        if capability not in known:
            advice = suggest_capability(capability, known) or "Declare it with `frontdesk capability sync` first."
            raise UserError(f"There is no capability {shorten(capability)!r}. {advice} There are: {listed(known)}.")


def check_organisation_holds(organisation: Holder, capabilities: Sequence[str]) -> None:
    now = time.time()
    missing = [capability for capability in capabilities if not organisation.holds(capability, now)]
    if missing:
        raise UserError(
            f"The {organisation.id} is not granted {listed(missing)}, and its grants cap those of its apps and "
            "agents. Add --with-org to grant the organisation too."
        )


def not_held_until(holder: Holder, capabilities: Sequence[str], until: int | None) -> list[str]:
    """Return the capabilities that the holder lacks, or will lose before `until`. An `until` of None means never."""
    return [capability for capability in capabilities if not _holds_until(holder, capability, until)]


def _holds_until(holder: Holder, capability: str, until: int | None) -> bool:
    for expires_at in holder.expiries_of(capability):
        if expires_at is None or (until is not None and until <= expires_at):
            return True
    return False


def suggest_capability(typed: str, known: Collection[str]) -> str:
    """Suggest a name that is a typo away, or else one that contains what was typed, as `frontdesk-docs` does `docs`."""
    suggestion = did_you_mean(typed, known, cutoff=TYPO_SIMILARITY)
    if suggestion or len(typed) < MIN_PARTIAL_NAME_LENGTH:
        return suggestion
    containing = [name for name in known if typed.lower() in name]
    return did_you_mean(typed, containing, cutoff=0)
