"""Creating and granting the holders that a new key needs, without giving anyone else more access."""

import re
import time
from dataclasses import dataclass
from functools import cache

from frontdesk.access.authorisation import effective_grants
from frontdesk.access.caller import docs_grant, entry_grant
from frontdesk.access.directory import HolderDirectory, check_name
from frontdesk.access.holders import Holder, HolderId
from frontdesk.problems import UserError
from frontdesk.signin.rules import read_rules
from frontdesk.suggestions import did_you_mean
from frontdesk.wording import counted, listed
from frontdesk_cli.access.granting import TYPO_SIMILARITY, check_capabilities_exist, check_organisation_holds
from frontdesk_cli.admin import Administration

NUMBER_IN_NAME = re.compile(r"[-_]?[0-9]+")


@dataclass(frozen=True)
class _HolderChange:
    """What must be done to one holder before the key can work."""

    holder_id: HolderId
    existing: Holder | None
    new_grants: list[str]


def prepare_holder(admin: Administration, holder_id: HolderId, named: list[str], *, with_org: bool) -> list[str]:
    """Create and grant what is missing, once everything has been checked. Return a line about each change.

    `named` are the capabilities given with --grant.
    """
    changes = _plan_changes(admin, holder_id, named, with_org=with_org)
    _check_nobody_else_gains(admin, changes)
    lines = []
    for change in changes:
        if change.existing is None:
            admin.directory.create(change.holder_id)
            lines.append(f"Created the {change.holder_id}.")
        if change.new_grants:
            admin.directory.grant(change.holder_id, change.new_grants)
            lines.append(f"Granted {listed(change.new_grants)} to the {change.holder_id}.")
    return lines


def _plan_changes(
    admin: Administration, holder_id: HolderId, named: list[str], *, with_org: bool
) -> list[_HolderChange]:
    """Return the change to the organisation, and then the change to the app or agent if the key is for one."""
    now = time.time()
    check_capabilities_exist(admin, named)
    existing = {layer: admin.directory.find(layer) for layer in holder_id.layers}
    for layer, holder in existing.items():
        if holder is None:
            _check_new_name(admin.directory, layer)

    wanted = named
    if existing[holder_id] is None:
        wanted = [*_default_grants(admin, named), *named]
    organisation = existing[HolderId.of_organisation(holder_id.organisation)]
    # An organisation that exists gains no grant through a key of its app or agent, unless --with-org is given.
    if organisation and not holder_id.is_organisation and not with_org:
        check_organisation_holds(organisation, named)
        wanted = [grant for grant in wanted if organisation.holds(grant, now)]

    changes = []
    for layer, holder in existing.items():
        missing = [grant for grant in dict.fromkeys(wanted) if holder is None or not holder.holds(grant, now)]
        changes.append(_HolderChange(layer, holder, missing))
    return changes


def _default_grants(admin: Administration, named: list[str]) -> list[str]:
    """A new holder gets the entry to MCP. It gets the docs too, unless --grant says what the key is for."""
    namespace = admin.services.settings.namespace
    if named:
        return [entry_grant(namespace)]
    return [entry_grant(namespace), docs_grant(namespace)]


def _check_new_name(directory: HolderDirectory, holder_id: HolderId) -> None:
    """Refuse a name that looks like a typo of an existing one. Another number, as in customer-2, is not a typo."""
    check_name(holder_id.name)
    stem = NUMBER_IN_NAME.sub("", holder_id.name)
    names = [sibling.name for sibling in directory.siblings(holder_id)]
    other_names = [name for name in names if NUMBER_IN_NAME.sub("", name) != stem]
    suggestion = did_you_mean(holder_id.name, other_names, cutoff=TYPO_SIMILARITY)
    if not suggestion:
        return
    command = f"frontdesk {holder_id.kind} create {holder_id.name}"
    if not holder_id.is_organisation:
        command += f" --org {holder_id.organisation}"
    raise UserError(f"There is no {holder_id}. {suggestion} If it is new, first run `{command}`.")


def _check_nobody_else_gains(admin: Administration, changes: list[_HolderChange]) -> None:
    """A grant reaches all who act as its holder. If any of them would gain by it, the owner must make it separately."""
    to_existing = [change for change in changes if change.existing and change.new_grants]
    if not to_existing:
        return
    organisation = changes[0].holder_id.organisation
    layers_of = cache(admin.directory.layers)
    keys = admin.keyring.active_keys(organisation)
    rules = [rule for rule in read_rules(admin.directory.table) if rule.organisation == organisation]
    key_ids = [key.id for key in keys if _gains(layers_of(key.holder), key.restricted_to, to_existing)]
    conditions = [rule.condition for rule in rules if _gains(layers_of(rule.holder), None, to_existing)]
    reached = []
    if key_ids:
        reached.append(f"{counted(len(key_ids), 'other key')}: {listed(key_ids)}")
    if conditions:
        reached.append(f"the people who sign in with {listed(conditions)}")
    if not reached:
        return
    commands = " and ".join(f"`{command}`" for command in _grant_commands(to_existing))
    raise UserError(
        f"No key was made. It needs a new grant, which would also reach {', and '.join(reached)}. "
        f"If that is what you want, first run {commands}. To keep keys apart, give each its own --app or --agent."
    )


def _gains(holders: list[Holder], restricted_to: list[str] | None, changes: list[_HolderChange]) -> bool:
    """Return whether someone who acts as these holders could use more after the changes, even if suspended now."""
    now = time.time()
    new_grants = {change.holder_id: change.new_grants for change in changes}
    changed = []
    for holder in holders:
        grants = holder.grants | dict.fromkeys(new_grants.get(holder.id, []))
        changed.append(holder.model_copy(update={"grants": grants}))
    return effective_grants(changed, restricted_to, now) != effective_grants(holders, restricted_to, now)


def _grant_commands(changes: list[_HolderChange]) -> list[str]:
    """Return the `grant add` commands that make the same changes."""
    if len(changes) == 2 and changes[0].new_grants == changes[1].new_grants:
        return [f"{_grant_command(changes[1])} --with-org"]
    return [_grant_command(change) for change in changes]


def _grant_command(change: _HolderChange) -> str:
    holder_id = change.holder_id
    command = f"frontdesk grant add {' '.join(change.new_grants)} --org {holder_id.organisation}"
    if holder_id.is_organisation:
        return command
    return f"{command} --{holder_id.kind} {holder_id.name}"
