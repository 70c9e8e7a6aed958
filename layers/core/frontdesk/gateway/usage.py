"""Usage reports, for the owner's command and for an organisation's admin key."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from typing import Literal, NamedTuple

from pydantic import Field

from frontdesk.access.caller import ASSET_SERVICE, DATA_SERVICE, KeyKind
from frontdesk.access.ledger import DOCS_CALLS, ExecutionOutcome
from frontdesk.assets.items import storage_key
from frontdesk.gateway.context import CallerContext
from frontdesk.gateway.services import Services
from frontdesk.models import Arguments, Model
from frontdesk.operations import Rest, operation
from frontdesk.problems import Problem
from frontdesk.tables import Item
from frontdesk.web.paths import GATEWAY_API

Grouping = Literal["org", "holder", "key", "day"]

COUNTERS = (*ExecutionOutcome, DOCS_CALLS)


class UsageRow(Model):
    organisation: str
    day: str | None = Field(None, description="Only by day.")
    holder_kind: str | None = Field(None, description="org, app, agent or person. Only by holder or key.")
    holder: str | None = None
    key_id: str | None = Field(None, description="Only by key.")
    capability_key: str
    succeeded: int = 0
    failed: int = Field(0, description="The backend reported a failure.")
    not_run: int = Field(0, description="The job certainly did not start.")
    outcome_unknown: int = Field(0, description="The job may have run, and the backend reported no outcome.")
    docs_calls: int = 0
    stored_bytes: int = Field(0, description="What the whole organisation stores now, whatever the period.")


class UsageReport(Model):
    usage: list[UsageRow]


class UsageArguments(Arguments):
    since: date | None = Field(None, description="The first day, in UTC.")
    until: date | None = Field(None, description="The day after the last.")
    by: Grouping = "org"


class _UsageGroup(NamedTuple):
    """What the ledger items of one row have in common. The parts that the grouping ignores are empty."""

    capability_key: str
    day: str = ""
    holder_path: str = ""
    key_id: str = ""


@operation("Get usage", rest=Rest("GET", f"{GATEWAY_API}/usage"))
def get_usage(context: CallerContext, arguments: UsageArguments) -> UsageReport:
    """Report the executions, docs calls and stored bytes of this key's organisation. It needs an admin key."""
    if context.caller.kind is not KeyKind.ADMIN:
        raise Problem(403, "ADMIN_KEY_NEEDED", "Only an admin key can read usage.", "Ask the owner for one.")
    if arguments.since and arguments.until and arguments.until <= arguments.since:
        raise Problem(400, "INVALID_ARGUMENTS", "until must be later than since.", "until is the day after the last.")
    return UsageReport(usage=usage_rows(context.services, context.caller.organisation, arguments))


def usage_rows(services: Services, organisation: str, wanted: UsageArguments) -> list[UsageRow]:
    """Return a row for each group and capability, and then one for each kind of storage that is in use."""
    totals: defaultdict[_UsageGroup, Counter[str]] = defaultdict(Counter)
    # A person's name can change, and then the latest one is shown.
    names: dict[str, str] = {}
    for item in services.ledger.read(organisation, wanted.since, wanted.until):
        group = _group_of(item, wanted.by)
        totals[group].update({counter: item.get(counter, 0) for counter in COUNTERS})
        names[group.holder_path] = item["subject"]

    rows = []
    for group in sorted(totals, key=lambda group: (group.day, group.holder_path, group.key_id, group.capability_key)):
        row = UsageRow.model_validate(
            {"organisation": organisation, "capabilityKey": group.capability_key, **totals[group]}
        )
        row.day = group.day or None
        row.key_id = group.key_id or None
        if group.holder_path:
            row.holder_kind = group.holder_path.split("/")[1]
            row.holder = names[group.holder_path]
        rows.append(row)

    for service, stored_bytes in _stored_bytes(services, organisation):
        if not stored_bytes:
            continue
        executions = [row for row in rows if wanted.by == "org" and row.capability_key == service]
        if executions:
            executions[0].stored_bytes = stored_bytes
        else:
            rows.append(UsageRow(organisation=organisation, capability_key=service, stored_bytes=stored_bytes))
    return rows


def _group_of(item: Item, by: Grouping) -> _UsageGroup:
    # An agent's domain has a fourth part, which differs between its keys.
    holder_path = "/".join(item["domain"].split("/")[:3])
    match by:
        case "org":
            return _UsageGroup(item["capabilityKey"])
        case "day":
            return _UsageGroup(item["capabilityKey"], day=item["day"])
        case "holder":
            return _UsageGroup(item["capabilityKey"], holder_path=holder_path)
        case "key":
            return _UsageGroup(item["capabilityKey"], holder_path=holder_path, key_id=item["keyId"])


def _stored_bytes(services: Services, organisation: str) -> Iterator[tuple[str, int]]:
    assets = services.work_table.get(storage_key(organisation)) or {}
    yield ASSET_SERVICE, assets.get("used", 0)
    yield DATA_SERVICE, services.capabilities.records.stored_bytes(organisation)
