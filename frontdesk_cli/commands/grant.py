"""`frontdesk grant`: add, revoke and list the grants of organisations, apps and agents."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from frontdesk.access.authorisation import effective_grants
from frontdesk.access.directory import HolderDirectory
from frontdesk.access.grants import covers
from frontdesk.access.holders import Holder, HolderId, HolderKind
from frontdesk.problems import UserError, shorten
from frontdesk.wording import listed
from frontdesk_cli.access import values
from frontdesk_cli.access.granting import (
    check_capabilities_exist,
    check_organisation_holds,
    not_held_until,
    suggest_capability,
)
from frontdesk_cli.access.holders import (
    add_action,
    add_app_or_agent,
    add_organisation,
    chosen_holder,
    organisations_to_list,
)
from frontdesk_cli.admin import Administration, open_admin
from frontdesk_cli.capabilities.grants import asset_grant_advice
from frontdesk_cli.output import add_json_flag, print_rows
from frontdesk_cli.suggestions import repeat_stack_options


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    add = add_action(actions, "add", "Grant capabilities to an organisation, or to one of its apps or agents", _add)
    revoke = add_action(actions, "revoke", "Take grants away, from the next call on", _revoke)
    for change in (add, revoke):
        change.add_argument("capabilities", nargs="+", metavar="CAPABILITY")
        add_organisation(change)
        add_app_or_agent(change)
    add.add_argument(
        "--expires", type=values.parse_future_time, metavar="WHEN", help="such as 30d or 2030-06-30 (default: never)"
    )
    add.add_argument("--with-org", action="store_true", help="grant the organisation too, where it would cap this")
    listing = add_action(actions, "list", "List grants, and whether each is in force", _list)
    add_organisation(listing, "all")
    add_app_or_agent(listing)
    add_json_flag(listing)


def _add(arguments: Namespace) -> None:
    admin = open_admin(arguments)
    directory = admin.directory
    capabilities = values.parse_capabilities(arguments.capabilities)
    until = arguments.expires
    holder_id = directory.get(chosen_holder(directory, arguments)).id
    check_capabilities_exist(admin, capabilities)
    if holder_id.is_organisation:
        _grant(directory, holder_id, capabilities, until)
    else:
        _grant_within_organisation(directory, holder_id, capabilities, until, with_org=arguments.with_org)

    holders = directory.layers(holder_id)
    for warning in asset_grant_advice(admin.services, capabilities, effective_grants(holders, None, time.time())):
        print(warning)
    _print_restricted_keys(admin, holder_id, capabilities, arguments)


def _grant_within_organisation(
    directory: HolderDirectory, holder_id: HolderId, capabilities: list[str], until: int | None, *, with_org: bool
) -> None:
    organisation = directory.get(HolderId.of_organisation(holder_id.organisation))
    if with_org:
        missing = not_held_until(organisation, capabilities, until)
        if missing:
            organisation = _grant(directory, organisation.id, missing, until)
    else:
        check_organisation_holds(organisation, capabilities)
    _grant(directory, holder_id, capabilities, until)
    for capability in not_held_until(organisation, capabilities, until):
        ends_at = values.format_time(max(filter(None, organisation.expiries_of(capability))))
        print(f"The organisation's own grant of {capability} ends sooner, at {ends_at}.")


def _grant(directory: HolderDirectory, holder_id: HolderId, capabilities: list[str], until: int | None) -> Holder:
    holder = directory.grant(holder_id, capabilities, until)
    print(f"Granted {listed(capabilities)} to the {holder_id}{values.format_until(until)}.")
    return holder


def _print_restricted_keys(
    admin: Administration, holder_id: HolderId, capabilities: list[str], arguments: Namespace
) -> None:
    """Name the holder's keys that the grant does not reach, since the owner may expect it to reach them all."""
    for key in admin.keyring.active_keys(holder_id.organisation):
        if key.holder != holder_id or key.restricted_to is None:
            continue
        excluded = [capability for capability in capabilities if not covers(key.restricted_to, capability)]
        if excluded:
            command = f"frontdesk key limit {key.id} --grant {' '.join([*key.restricted_to, *excluded])}"
            advice = f"Key {key.id} is restricted, and gains {listed(excluded)} only if you run `{command}`."
            print(repeat_stack_options(advice, arguments))


def _revoke(arguments: Namespace) -> None:
    directory = open_admin(arguments).directory
    capabilities = values.parse_capabilities(arguments.capabilities)
    holder = directory.get(chosen_holder(directory, arguments))
    _check_not_covered_by_wildcard(holder, capabilities)
    for capability in capabilities:
        # Without this check, a typo would leave the owner believing that access had ended.
        if capability not in holder.grants:
            advice = suggest_capability(capability, holder.grants) or f"It has: {listed(holder.grants)}."
            raise UserError(f"Nothing was revoked: the {holder.id} has no grant {shorten(capability)!r}. {advice}")
    holder = directory.withdraw(holder.id, capabilities)
    print(f"Revoked {listed(capabilities)} from the {holder.id}.")
    narrower = [grant for grant in sorted(holder.grants) if covers(capabilities, grant)]
    if narrower:
        print(f"It keeps its separate grants of {listed(narrower)}.")


def _check_not_covered_by_wildcard(holder: Holder, capabilities: list[str]) -> None:
    """Revoking a grant that a wildcard also covers would not end the holder's access."""
    for wildcard in holder.grants_at(time.time()).difference(capabilities):
        covered = [capability for capability in capabilities if covers([wildcard], capability)]
        if covered:
            raise UserError(
                f"Nothing was revoked: the {holder.id} has {wildcard}, which covers {listed(covered)}. "
                f"Revoke {wildcard}, and grant the capabilities that it should keep."
            )


def _list(arguments: Namespace) -> None:
    directory = open_admin(arguments).directory
    rows = []
    for organisation, holder in _holders_to_list(directory, arguments):
        for capability in sorted(holder.grants):
            rows.append(_row(organisation, holder, capability))
    print_rows(rows, arguments.json)


def _holders_to_list(directory: HolderDirectory, arguments: Namespace) -> Iterator[tuple[Holder, Holder]]:
    """Yield pairs of an organisation and one of its holders. An organisation is also paired with itself."""
    if arguments.app is not None or arguments.agent is not None:
        member = directory.get(chosen_holder(directory, arguments))
        yield directory.get(HolderId.of_organisation(member.organisation)), member
        return
    for organisation in organisations_to_list(directory, arguments.org):
        yield organisation, organisation
        for kind in (HolderKind.APP, HolderKind.AGENT):
            for member in directory.members(organisation.name, kind):
                yield organisation, member


def _row(organisation: Holder, holder: Holder, capability: str) -> dict[str, object]:
    return {
        "organisation": holder.organisation,
        "holder": holder.kind.value,
        "name": holder.name,
        "capability": capability,
        "status": _status(organisation, holder, capability),
        "expiresAt": values.format_time(holder.grants[capability]),
    }


def _status(organisation: Holder, holder: Holder, capability: str) -> str:
    now = time.time()
    if capability not in holder.grants_at(now):
        return "expired"
    if not organisation.holds(capability, now):
        return "capped"
    if organisation.suspended or holder.suspended:
        return "suspended"
    return "active"
