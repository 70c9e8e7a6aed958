"""`frontdesk grant`."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from frontdesk.access.directory import HolderDirectory
from frontdesk.access.holders import Holder, HolderId, HolderKind
from frontdesk.problems import UserError, shorten
from frontdesk.wording import listed
from frontdesk_cli.access import values
from frontdesk_cli.access.granting import check_cap, check_capabilities, not_held_until, suggestion
from frontdesk_cli.access.holders import add_action, add_member, add_organisation, chosen_holder, organisations_to_list
from frontdesk_cli.admin import open_admin
from frontdesk_cli.output import add_json_flag, print_rows


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    add = add_action(actions, "add", "Grant capabilities to an organisation, or to one of its apps or agents", _add)
    revoke = add_action(actions, "revoke", "Take grants away, from the next call on", _revoke)
    for change in (add, revoke):
        change.add_argument("capabilities", nargs="+", metavar="CAPABILITY")
        add_organisation(change)
        add_member(change)
    add.add_argument("--expires", type=values.future, metavar="WHEN", help="such as 30d or 2030-06-30 (default: never)")
    add.add_argument("--with-org", action="store_true", help="grant the organisation too, where it would cap this")
    listing = add_action(actions, "list", "List grants, and whether each is in force", _list)
    add_organisation(listing, "all")
    add_member(listing)
    add_json_flag(listing)


def _add(arguments: Namespace) -> None:
    admin, keys, until = open_admin(arguments), _capabilities(arguments), arguments.expires
    directory = admin.directory
    address = directory.get(chosen_holder(directory, arguments)).address
    check_capabilities(admin, keys)
    if address.is_organisation:
        _grant(directory, address, keys, until)
        return
    organisation = directory.get(HolderId.of_organisation(address.organisation))
    if not arguments.with_org:
        check_cap(organisation, keys)
    elif short := not_held_until(organisation, keys, until):
        organisation = _grant(directory, organisation.address, short, until)
    _grant(directory, address, keys, until)
    for key in not_held_until(organisation, keys, until):
        print(f"The organisation's own grant of {key} ends sooner, at {values.show_time(organisation.grants[key])}.")


def _grant(directory: HolderDirectory, address: HolderId, keys: list[str], until: int | None) -> Holder:
    holder = directory.grant(address, keys, until)
    print(f"Granted {listed(keys)} to the {address}{f' until {values.show_time(until)}' if until else ''}.")
    return holder


def _revoke(arguments: Namespace) -> None:
    directory, keys = open_admin(arguments).directory, _capabilities(arguments)
    holder = directory.get(chosen_holder(directory, arguments))
    for key in keys:
        if key not in holder.grants:  # Or a typo would leave the owner believing that access had ended.
            advice = suggestion(key, holder.grants) or f"It has: {listed(holder.grants)}."
            raise UserError(f"Nothing was revoked: the {holder.address} has no grant {shorten(key)!r}. {advice}")
    directory.withdraw(holder.address, keys)
    print(f"Revoked {listed(keys)} from the {holder.address}.")


def _capabilities(arguments: Namespace) -> list[str]:
    if keys := values.names(arguments.capabilities):
        return keys
    raise UserError("Name at least one capability.")


def _list(arguments: Namespace) -> None:
    rows = (
        {
            "organisation": holder.organisation,
            "holder": holder.kind.value,
            "name": holder.name,
            "capability": key,
            "status": _status(organisation, holder, key),
            "expiresAt": values.show_time(expires_at),
        }
        for organisation, holder in _holders(open_admin(arguments).directory, arguments)
        for key, expires_at in sorted(holder.grants.items())
    )
    print_rows(rows, arguments.json)


def _holders(directory: HolderDirectory, arguments: Namespace) -> Iterator[tuple[Holder, Holder]]:
    if arguments.app is not None or arguments.agent is not None:
        member = directory.get(chosen_holder(directory, arguments))
        yield directory.get(HolderId.of_organisation(member.organisation)), member
        return
    for organisation in organisations_to_list(directory, arguments.org):
        yield organisation, organisation
        for kind in (HolderKind.APP, HolderKind.AGENT):
            yield from ((organisation, member) for member in directory.members(organisation.name, kind))


def _status(organisation: Holder, holder: Holder, key: str) -> str:
    now = time.time()
    if not holder.holds(key, now):
        return "expired"
    if not organisation.holds(key, now):
        return "capped"
    return "suspended" if organisation.suspended or holder.suspended else "active"
