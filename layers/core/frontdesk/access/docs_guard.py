"""The access check of private docs. Every route needs a caller who has the docs grant, and work is counted."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from frontdesk import aws
from frontdesk.access.caller import Caller, docs_grant
from frontdesk.access.control import AccessControl
from frontdesk.access.ledger import DOCS_CALLS, Ledger
from frontdesk.access.sign_in_policy import SignInPolicy
from frontdesk.problems import StorageUnavailable
from frontdesk.tables import CLIENT_CONFIG, Table
from frontdesk.web.request import Request


def docs_guard(environment: Mapping[str, str]) -> Callable[[Request], Callable[[int], Mapping[str, str]]]:
    """Return a function that admits a request, and gives the function that counts its work."""
    grant = docs_grant(environment["NAMESPACE"])
    client = aws.client("dynamodb", **CLIENT_CONFIG)
    access_table = Table(client, environment["ACCESS_TABLE"])
    usage_table = Table(client, environment["USAGE_TABLE"])
    sign_in_table = Table(client, environment["SIGN_IN_TABLE"])
    sign_in = SignInPolicy.for_mode(
        environment.get("SIGN_IN", "off"),
        environment.get("OIDC_ISSUER", ""),
        sign_in_table,
        environment.get("PUBLIC_URL", ""),
    )
    access = AccessControl(access_table, usage_table, sign_in)
    ledger = Ledger(usage_table)

    def count_work(caller: Caller, calls: int) -> Mapping[str, str]:
        caller.quotas.spend(calls)
        # A reader is not turned away because usage could not be recorded. The failure counts toward the alarm.
        with suppress(StorageUnavailable):
            ledger.add(caller, grant, DOCS_CALLS, calls)
        return caller.quotas.headers

    def guard(request: Request) -> Callable[[int], Mapping[str, str]]:
        return partial(count_work, access.admit(request, entry=grant))

    return guard
