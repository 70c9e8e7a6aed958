"""The part of a sample that 0.1.0 lacks: services, restricted keys, shared quotas, usage and sign-ins."""

from unittest import mock

from frontdesk.access.caller import ASSET_SERVICE, DATA_SERVICE
from frontdesk.signin.provider import OidcProvider
from tests.access.support import as_json, succeed
from tests.services.test_mcp import sdk_server
from tests.signin.provider import ADA, CLIENT_ID, CLIENT_SECRET, running_provider
from tests.signin.support import DOCS_GRANT, ORIGIN, site_of
from tests.signin.test_people import BOB, token_of
from tests.support.capabilities import EXECUTE
from tests.support.docs import provider_of
from tests.support.gateway import open_gateway, using_provider
from tests.support.samples import MOMENT, save_stores
from tests.support.services import description, loopback_service, operation, parameter, write_service

ORDERS = {"/orders/{id}": {"put": operation("putOrder", parameter("id", "path"), body={"type": "object"})}}


def freeze_services(folder, scratch):
    folder.mkdir()
    with (
        mock.patch("time.time", return_value=MOMENT),
        mock.patch("getpass.getuser", return_value="owner"),
        open_gateway(url=ORIGIN) as gateway,
        running_provider() as provider,
        using_provider(gateway, provider.issuer),
    ):
        ids = use_services(gateway, scratch)
        save_stores(gateway, folder, ids | sign_in(gateway, provider, ids["key"], scratch / "signing-in"))


def use_services(gateway, scratch):
    with loopback_service() as shop, sdk_server() as crm_url:
        top_level = {"name": "shop", "instructions": "Look up the contact first."}
        shop_file = write_service(scratch, description(ORDERS), url=f"{shop.url}/v1", top_level=top_level)
        scoping = {"fixed": {"tenant": "{caller.organisation}"}, "unscoped": {"tenant": "*"}}
        crm_file = write_service(
            scratch, file="crm.yaml", name="crm", mcp=crm_url, tools=True, top_level={"name": "crm"}, **scoping
        )
        for path in [shop_file, crm_file]:
            succeed(gateway, "capability", "sync", path)
        key = gateway.key("shop.*", "crm.*", ASSET_SERVICE, DATA_SERVICE, DOCS_GRANT)
        restricted = as_json(gateway, "key", "create", "--app", "web", "--grant", "shop.*")["key"]
        succeed(gateway, "org", "limit", "acme", "--quota", "50/month")
        succeed(gateway, "app", "limit", "web", "--quota", "6/day")

        client = gateway.client_with(key)
        client.tool(EXECUTE, capabilityKey="shop.put-order", input={"id": 1, "body": {}})
        client.tool(EXECUTE, capabilityKey=DATA_SERVICE, input={"action": "put", "key": "note", "value": "kept"})
        other = gateway.client(DATA_SERVICE, app="notes")
        for action in ({"action": "put", "value": 1}, {"action": "delete"}):
            other.tool(EXECUTE, capabilityKey=DATA_SERVICE, input={"key": "gone"} | action)
        client.tool("frontdesk_create_asset", fileName="a.txt", contentBase64="aGk=")
        upload = client.tool("frontdesk_start_upload", fileName="open.bin", size=10)
    return {"key": key, "restricted": restricted, "upload": upload["uploadId"], "shop": shop.url, "crm": crm_url}


def sign_in(gateway, provider, key, scratch):
    rule = as_json(gateway, "rule", "add", "--email-domain", "acme.example", "--app", "web")
    settings = {"OIDC_ISSUER": provider.issuer, "OIDC_CLIENT_ID": CLIENT_ID}
    oidc = OidcProvider.from_environment(settings, lambda: CLIENT_SECRET)
    site = site_of(gateway, provider_of(scratch, {"index.md": "# Acme\n"}), provider=oidc)
    people = {"ada": token_of(site, provider, ADA), "bob": token_of(site, provider, BOB)}
    succeed(gateway, "person", "remove", BOB["email"])
    flow = site.flow()
    return people | {
        "rule": rule["id"],
        "issuer": provider.issuer,
        "client": flow.parameters["client_id"],
        "tokens": flow.tokens(key),
        "code": flow.code(key),
        "verifier": flow.verifier,
    }
