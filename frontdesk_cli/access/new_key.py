"""All that a new key needs before it works, and how it is handed over."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches

from botocore.exceptions import BotoCoreError, ClientError

from frontdesk.access.caller import docs_grant, entry_grant
from frontdesk.access.directory import HolderDirectory, check_name
from frontdesk.access.holders import Holder, HolderId
from frontdesk.docs import connect
from frontdesk.docs.published.bucket import Bucket, Missing
from frontdesk.docs.published.layout import STATE_KEY, parse_state
from frontdesk.docs.release import UnreadableRelease
from frontdesk.docs.settings import DocsSettings
from frontdesk.gateway.app import MCP_PATH
from frontdesk.problems import UserError
from frontdesk.wording import listed
from frontdesk_cli.access.granting import check_cap, check_capabilities
from frontdesk_cli.admin import Administration

NUMBER = re.compile(r"[-_]?[0-9]+")


def prepare_holder(admin: Administration, address: HolderId, grants: list[str], *, with_org: bool) -> list[str]:
    """Create and grant what is missing, once everything has been checked. Returns a line about each change.

    A new holder also gets the entry to MCP and, unless `grants` names something, the docs. An organisation that
    exists gains nothing unasked.
    """
    directory, namespace, now = admin.directory, admin.services.settings.namespace, time.time()
    check_capabilities(admin, grants)
    found = {place: directory.find(place) or _check_new(directory, place) for place in address.layers}
    organisation = next(iter(found.values()))
    if organisation and not address.is_organisation and not with_org:
        check_cap(organisation, grants)
    if found[address] is None:
        usual = [entry_grant(namespace), *([] if grants else [docs_grant(namespace)])]
        grants = [*(key for key in usual if organisation is None or with_org or organisation.holds(key, now)), *grants]

    changes = []
    for place, holder in found.items():
        if holder is None:
            holder = directory.create(place)
            changes.append(f"Created the {place}.")
        if missing := [key for key in dict.fromkeys(grants) if not holder.holds(key, now)]:
            directory.grant(place, missing)
            changes.append(f"Granted {listed(missing)} to the {place}.")
    return changes


def _check_new(directory: HolderDirectory, address: HolderId) -> Holder | None:
    """A slip of the finger must not found an organisation. Another number, as in customer-2, is no slip."""
    check_name(address.name)
    stem = NUMBER.sub("", address.name)
    others = [holder.name for holder in directory.peers(address) if NUMBER.sub("", holder.name) != stem]
    if near := get_close_matches(address.name, others, 1, 0.75):
        within = "" if address.is_organisation else f" --org {address.organisation}"
        command = f"frontdesk {address.kind} create {address.name}{within}"
        raise UserError(f"There is no {address}. Did you mean {near[0]}? If it is new, first run `{command}`.")
    return None


def setup_lines(admin: Administration, grants: frozenset[str], secret: str) -> Iterator[str]:
    """For each server that the key opens, the command that adds it to Claude Code."""
    settings = admin.services.settings
    if entry_grant(settings.namespace) in grants:
        yield connect.claude_code(settings.namespace, settings.public_url + MCP_PATH, secret)
    if docs_grant(settings.namespace) in grants and admin.stack.outputs["DocsAccess"] != "public":
        docs = _docs_settings(admin)
        if docs.mcp.enabled:
            name = connect.server_name(docs.mcp.name or docs.title)
            yield connect.claude_code(name, settings.public_url + docs.mcp.route, secret)


def _docs_settings(admin: Administration) -> DocsSettings:
    # The key exists by now and is shown only once, so nothing here may keep it from being printed.
    with suppress(Missing, UnreadableRelease, BotoCoreError, ClientError):
        if live := parse_state(
            Bucket(admin.stack.client("s3"), admin.stack.outputs["DocsBucket"]).read(STATE_KEY)
        ).live:
            return live.manifest.settings
    return DocsSettings()
