"""The access check of private docs. Every route needs a key that has the docs grant."""

from collections.abc import Callable, Mapping

from frontdesk import aws
from frontdesk.access.caller import docs_grant
from frontdesk.access.control import AccessControl
from frontdesk.tables import CLIENT_CONFIG, Table
from frontdesk.web.request import Request


def docs_guard(environment: Mapping[str, str]) -> Callable[[Request], None]:
    grant = docs_grant(environment["NAMESPACE"])
    client = aws.client("dynamodb", **CLIENT_CONFIG)
    access = AccessControl(Table(client, environment["ACCESS_TABLE"]), Table(client, environment["USAGE_TABLE"]))

    def guard(request: Request) -> None:
        access.admit(request, entry=grant)

    return guard
