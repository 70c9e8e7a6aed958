"""The sandbox's sign-in server."""

import os
from collections.abc import Callable
from dataclasses import replace

from frontdesk.signin.app import sign_in_app
from frontdesk.signin.context import SignInServer
from frontdesk.signin.provider import OidcProvider
from frontdesk.signin.resources import ProtectedResources
from frontdesk.web.app import App
from frontdesk.web.origins import OriginPolicy
from frontdesk_cli.admin import Administration

SECRET_VARIABLE = "FRONTDESK_OIDC_SECRET"


def local_provider(issuer: str | None, client_id: str | None) -> OidcProvider | None:
    if issuer is None and client_id is None:
        return None
    settings = {"OIDC_ISSUER": issuer or "", "OIDC_CLIENT_ID": client_id or ""}
    if "FRONTDESK_OIDC_SCOPES" in os.environ:
        settings["OIDC_SCOPES"] = os.environ["FRONTDESK_OIDC_SCOPES"]
    return OidcProvider.from_environment(settings, lambda: os.environ.get(SECRET_VARIABLE, ""))


def local_sign_in(
    admin: Administration,
    private_docs_route: Callable[[], str | None] | None,
    provider: OidcProvider | None,
    origins: OriginPolicy | None = None,
) -> App:
    services = admin.services
    if admin.sign_in_policy is None:
        raise ValueError("The sandbox has no sign-in table")
    resources = ProtectedResources(services.settings.namespace, private_docs_route)
    server = SignInServer(services.access_table, services.audit, admin.sign_in_policy, resources, provider)
    # Requests run in threads, since one may wait for a client's document or for the provider.
    return replace(sign_in_app(server, origins=origins), blocking=True)
