"""The access check of private docs. Every route needs a caller who has the docs grant."""

from collections.abc import Callable, Mapping

from frontdesk import aws
from frontdesk.access.caller import docs_grant
from frontdesk.access.control import AccessControl
from frontdesk.access.sign_in_policy import SignInPolicy
from frontdesk.tables import CLIENT_CONFIG, Table
from frontdesk.web.request import Request


def docs_guard(environment: Mapping[str, str]) -> Callable[[Request], None]:
    grant = docs_grant(environment["NAMESPACE"])
    client = aws.client("dynamodb", **CLIENT_CONFIG)
    access_table = Table(client, environment["ACCESS_TABLE"])
    usage_table = Table(client, environment["USAGE_TABLE"])
    sign_in_table = Table(client, environment["SIGN_IN_TABLE"])
    sign_in = SignInPolicy.for_mode(environment.get("SIGN_IN", "off"), sign_in_table, environment.get("PUBLIC_URL", ""))
    access = AccessControl(access_table, usage_table, sign_in)

    def guard(request: Request) -> None:
        access.admit(request, entry=grant)

    return guard
