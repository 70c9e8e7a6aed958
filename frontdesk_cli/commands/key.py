"""`frontdesk key`."""

import time
from argparse import ArgumentParser, Namespace

from frontdesk.access.caller import entry_grant
from frontdesk.access.holders import Holder, HolderId
from frontdesk.access.keyring import IssuedKey, Keyring
from frontdesk.access.keys import ApiKey, KeyStatus
from frontdesk.access.limits import QUOTA_PERIODS, RATE_PERIODS, Limits
from frontdesk.problems import UserError
from frontdesk.wording import listed
from frontdesk_cli.access import values
from frontdesk_cli.access.holders import (
    DEFAULT_NAME,
    add_action,
    add_member,
    add_organisation,
    chosen_holder,
    organisations_to_list,
)
from frontdesk_cli.access.new_key import prepare_holder, setup_lines
from frontdesk_cli.admin import Administration, open_admin
from frontdesk_cli.output import add_json_flag, print_json, print_rows


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    create = add_action(actions, "create", "Create a key, and its organisation, app or agent if that is new", _create)
    add_organisation(create, f"the only one, or a new one called {DEFAULT_NAME}")
    add_member(create).add_argument("--admin", action="store_true", help="the organisation itself")
    create.add_argument(
        "--grant", nargs="+", action="extend", default=[], metavar="CAPABILITY", help="grant the key's holder these"
    )
    create.add_argument("--with-org", action="store_true", help="grant the organisation too, where it would cap them")
    create.add_argument("--label", metavar="TEXT", help="what the key is for")

    listing = add_action(actions, "list", "List keys, without their secrets", _list)
    add_organisation(listing, "all")
    rotate = add_action(actions, "rotate", "Replace a key, and let the old one work a while longer", _rotate)
    rotate.add_argument("--overlap", type=values.duration, default="24h", metavar="TIME", help="default: 24h")
    revoke = add_action(actions, "revoke", "Refuse a key, from the next call on", _revoke)
    limit = add_action(actions, "limit", "Change a key's rate limit or quota", _limit)

    for action in (rotate, revoke, limit):
        action.add_argument("key", metavar="KEY", help="its id, or the key itself")
    for action, default in ((create, "never"), (rotate, "as long a life as the old key had")):
        explained = f"such as 90d or 2030-06-30 (default: {default})"
        action.add_argument("--expires", type=values.future, metavar="WHEN", help=explained)
    for action in (create, limit):
        action.add_argument("--rate", type=values.rate, metavar="N/PERIOD", help="per second, minute or hour; or none")
        action.add_argument("--quota", type=values.quota, metavar="N/PERIOD", help="per day or month; or none")
    for action in (create, listing, rotate):
        add_json_flag(action)


def _create(arguments: Namespace) -> None:
    if len(arguments.label or "") > 200 or not (arguments.label or "").isprintable():
        raise UserError("A label is one line of up to 200 characters.")
    if arguments.app is None and arguments.agent is None and not arguments.admin:
        arguments.app = DEFAULT_NAME
    admin = open_admin(arguments)
    address = chosen_holder(admin.directory, arguments)
    changes = prepare_holder(admin, address, values.names(arguments.grant), with_org=arguments.with_org)
    layers = _layers(admin, address)
    limits = _limits({}, arguments)
    issued = admin.keyring.issue(address, label=arguments.label, expires_at=arguments.expires, limits=limits)
    _hand_over(admin, issued, layers, changes, arguments.json)


def _rotate(arguments: Namespace) -> None:
    admin = open_admin(arguments)
    old = admin.keyring.get(arguments.key)
    layers = _layers(admin, old.holder)
    issued = admin.keyring.rotate(old, overlap=arguments.overlap, expires_at=arguments.expires)
    now = int(time.time())
    ends = old.end_of_overlap(now + arguments.overlap)
    working = old.status_at(now) is KeyStatus.ACTIVE and ends > now
    fate = f"Key {old.id} works until {values.show_time(ends)}." if working else f"Key {old.id} no longer works."
    _hand_over(admin, issued, layers, [fate], arguments.json)


def _revoke(arguments: Namespace) -> None:
    keyring = open_admin(arguments).keyring
    key = keyring.get(arguments.key)
    keyring.revoke(key)
    print(f"Key {key.id} of the {key.holder} is revoked.")
    _mention_relatives(keyring, key)


def _limit(arguments: Namespace) -> None:
    if arguments.rate is None and arguments.quota is None:
        raise UserError("Give --rate, --quota or both.")
    keyring = open_admin(arguments).keyring
    key = keyring.get(arguments.key)
    limits = _limits(key.limits, arguments)
    keyring.limit(key, limits)
    print(f"Limits of key {key.id}: {listed(values.show_limits(limits))}.")
    _mention_relatives(keyring, key)


def _mention_relatives(keyring: Keyring, key: ApiKey) -> None:
    for other in keyring.working_relatives(key):
        until = f" until {values.show_time(other.expires_at)}" if other.expires_at else ""
        print(f"This does not touch key {other.id}, which is tied to it by rotation and still works{until}.")


def _list(arguments: Namespace) -> None:
    admin = open_admin(arguments)
    organisations = organisations_to_list(admin.directory, arguments.org)
    print_rows((_row(key) for one in organisations for key in admin.keyring.of_organisation(one.name)), arguments.json)


def _limits(before: Limits, arguments: Namespace) -> Limits:
    limits: Limits = {}
    for given, periods in ((arguments.rate, RATE_PERIODS), (arguments.quota, QUOTA_PERIODS)):
        limits |= {period: most for period, most in before.items() if period in periods} if given is None else given
    return limits


def _layers(admin: Administration, address: HolderId) -> list[Holder]:
    """Read before the key is made: it is shown only once, so nothing may fail between making and printing it."""
    return [admin.directory.get(place) for place in address.layers]


def _hand_over(admin: Administration, issued: IssuedKey, layers: list[Holder], news: list[str], as_json: bool) -> None:
    secret, key = issued
    grants = frozenset.intersection(*(holder.grants_at(time.time()) for holder in layers))
    setup = list(setup_lines(admin, grants, secret))
    if as_json:
        url = admin.services.settings.public_url
        print_json(_row(key) | {"key": secret, "url": url, "grants": sorted(grants), "setup": setup})
        return
    lines = [*news, *([""] if news else [])]
    lines += [f"Key {key.id} of the {key.holder}. Copy it now: it is not shown again.", "", f"  {secret}", ""]
    lines.append(f"Grants: {listed(sorted(grants))}")
    lines += [f"Limits: {listed(values.show_limits(key.limits))}"] if key.limits else []
    lines += [f"Expires: {values.show_time(key.expires_at)}"] if key.expires_at else []
    lines += [f"It is refused while the {holder.address} is suspended." for holder in layers if holder.suspended]
    if setup:
        lines += ["", "To connect Claude Code:", *(f"  {line}" for line in setup)]
    else:
        lines.append(f"To use MCP, it needs the grant {entry_grant(admin.services.settings.namespace)}.")
    print("\n".join(lines))


def _row(key: ApiKey) -> dict[str, object]:
    return {
        "id": key.id,
        "ending": key.ending,
        "organisation": key.organisation,
        "kind": key.kind.value,
        "holder": key.subject,
        "status": key.status_at(time.time()).value,
        "createdAt": values.show_time(key.created_at),
        "expiresAt": values.show_time(key.expires_at),
        "replacedBy": key.replaced_by,
        "limits": values.show_limits(key.limits) or None,
        "label": key.label,
    }
