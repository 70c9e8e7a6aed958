"""A service of the tests' own on loopback, and syncing it as capabilities."""

import json
from contextlib import contextmanager
from typing import NamedTuple
from uuid import uuid4

import yaml

from tests.support.capabilities import API
from tests.support.servers import QuietHandler, http_server


class Received(NamedTuple):
    method: str
    target: str
    headers: object
    body: bytes
    port: int  # The client's, which tells connections apart.


class ServiceExchange(QuietHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        target = self.requestline.split(" ")[1]
        self.server.requests.append(Received(self.command, target, self.headers, self.body, self.client_address[1]))
        self.server.answer(self)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = answer  # noqa: N815

    def reply(self, status, body=b"", **headers):
        """A body that is not bytes goes as JSON."""
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
            headers = {"Content_Type": "application/json"} | headers
        super().reply(status, body, **{"Content_Length": len(body)} | headers)

    def hang_up(self):
        self.close_connection = True


def answer_ok(exchange):
    exchange.reply(200, {"ok": True})


@contextmanager
def loopback_service(answer=answer_ok):
    """A server with `.url`, the `.requests` so far, and `.answer(exchange)`, which can be replaced."""
    with http_server(ServiceExchange) as server:
        server.requests, server.answer = [], answer
        server.url = f"http://127.0.0.1:{server.server_port}"
        yield server


def description(paths, **fields):
    return {"openapi": "3.0.3", "info": {"title": "Shop", "version": "1"}, "paths": paths} | fields


def parameter(name, location="query", schema=None, **fields):
    return {"name": name, "in": location, "schema": schema or {}} | fields


def operation(name, *parameters, body=None, media_type="application/json", **fields):
    described = {"operationId": name, "parameters": list(parameters), "responses": {"200": {"description": "OK"}}}
    if body is not None:
        described["requestBody"] = {"content": {media_type: {"schema": body}}}
    return described | fields


def write_service(folder, document=None, *, file="capabilities.yaml", top_level=None, **fields):
    """Write a capabilities file with the service `shop`, and its description if it has one."""
    service = {"name": "shop"} | fields
    if document is not None:
        (folder / "shop.json").write_text(json.dumps(document), encoding="utf-8")
        service["openapi"] = "shop.json"
    path = folder / file
    path.write_text(yaml.safe_dump({"services": [service]} | (top_level or {})), encoding="utf-8")
    return path


def store_secret(services, text):
    name = f"frontdesk-backend-{uuid4().hex}"
    services.client("secretsmanager").create_secret(Name=name, SecretString=text)
    return name


class SyncedService:
    """The service `shop` after a sync, with a client that is granted all of it."""

    def __init__(self, gateway, path, *grants):
        self.run = gateway.cli("capability", "sync", path)
        assert self.run.status == 0, self.run.err
        self.client = gateway.client("shop.*", *grants)

    def post(self, name, value=None, **arguments):
        return self.client.post(f"{API}/capabilities/shop.{name}/execute", json={"input": value or {}, **arguments})

    def result(self, name, value=None):
        reply = self.post(name, value)
        assert reply.status_code == 200, reply.text
        return reply.json()["result"]

    def details(self, name):
        return self.client.get(f"{API}/capabilities/shop.{name}").json()
