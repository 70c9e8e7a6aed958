"""The Lambda handler for sign-in: the OAuth routes under /api/open/oauth, and their well-known documents."""

import os
from functools import cache
from typing import Any

from frontdesk import aws
from frontdesk.access.audit import AuditLog
from frontdesk.access.sign_in_policy import SignInPolicy
from frontdesk.docs.published.bucket import Bucket
from frontdesk.docs.published.live_settings import live_settings
from frontdesk.hosting import sam_local
from frontdesk.hosting.http import http_handler
from frontdesk.hosting.telemetry import log_as_json, record
from frontdesk.signin.app import sign_in_app
from frontdesk.signin.context import SignInServer
from frontdesk.signin.metadata import no_sign_in
from frontdesk.signin.provider import OidcProvider
from frontdesk.signin.resources import ProtectedResources
from frontdesk.tables import CLIENT_CONFIG, Table
from frontdesk.web.app import App


def _assemble() -> App:
    # Under `sam local` the docs are open to all.
    has_private_docs = os.environ.get("DOCS_ACCESS") != "public" and not sam_local.is_active()
    if sam_local.is_active():
        sam_local.use_sandbox()
    dynamodb = aws.client("dynamodb", **CLIENT_CONFIG)
    table = Table(dynamodb, os.environ["SIGN_IN_TABLE"])
    policy = SignInPolicy.for_mode(
        os.environ["SIGN_IN"], os.environ.get("OIDC_ISSUER", ""), table, os.environ.get("PUBLIC_URL", "")
    )
    if policy is None:
        raise no_sign_in()
    provider = None
    if policy.issuer is not None:
        provider = OidcProvider.from_environment(os.environ, _client_secret)
    server = SignInServer(
        access=Table(dynamodb, os.environ["ACCESS_TABLE"]),
        audit=AuditLog(Table(dynamodb, os.environ["AUDIT_TABLE"]), int(os.environ["AUDIT_DAYS"])),
        policy=policy,
        resources=ProtectedResources(os.environ["NAMESPACE"], _docs_route if has_private_docs else None),
        provider=provider,
    )
    return sign_in_app(server, record=record)


def _docs_route() -> str | None:
    mcp = live_settings(Bucket(_client("s3"), os.environ["DOCS_BUCKET"])).mcp
    return mcp.route if mcp.enabled else None


def _client_secret() -> str:
    name = os.environ.get("OIDC_SECRET_NAME")
    if not name:
        return ""
    return aws.secret_text(_client("secretsmanager").get_secret_value(SecretId=name))


@cache
def _client(service: str) -> Any:
    return aws.client(service)


log_as_json("signin")
handler = http_handler(_assemble)
