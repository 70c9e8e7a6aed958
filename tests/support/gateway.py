"""The gateway in this process, on the sandbox's emulator. Each test has its own tables, buckets and queues."""

import io
import itertools
import os
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, cached_property
from tempfile import TemporaryDirectory
from unittest import mock

import pytest
from werkzeug.wrappers import Request

from frontdesk import aws
from frontdesk.access.caller import entry_grant
from frontdesk.access.holders import HolderId, HolderKind
from frontdesk.gateway.app import gateway_app
from frontdesk.gateway.background import sweep
from frontdesk.web.paths import GATEWAY_MCP
from frontdesk_cli.admin import Administration
from frontdesk_cli.running_sandbox import advertised, confine_to
from frontdesk_cli.sandbox import emulator
from frontdesk_cli.sandbox.functions import with_functions
from frontdesk_cli.sandbox.resources import create_outputs
from frontdesk_cli.sandbox.triggers import deliver_one
from frontdesk_cli.stack import Stack
from tests.support.clients import Client, run_cli

_numbers = itertools.count(1)
_until_exit = ExitStack()


@dataclass
class Emulator:
    endpoint: str = ""
    functions: dict = field(default_factory=dict)  # Lambda function name -> handler(event, context)
    calls: list = field(default_factory=list)  # the DynamoDB and SQS actions so far, such as "GetItem"
    intercept: object = None  # (action, werkzeug request) -> a werkzeug response to send instead, or None


@dataclass
class Gateway:
    admin: Administration
    emulator: Emulator
    log: list = field(default_factory=list)  # each request's facts

    @property
    def services(self):
        return self.admin.services

    @property
    def functions(self):
        return self.emulator.functions

    @cached_property
    def app(self):
        return gateway_app(self.services, record=self.log.append)

    def key(self, *grants, org="acme", app=None, agent=None, admin=False, mcp=True, **options):
        """A new key of the app `web`, or of `app`, `agent` or the organisation. Makes and grants what is missing."""
        organisation = HolderId.of_organisation(org)
        member = HolderId(org, HolderKind.AGENT, agent) if agent else HolderId(org, HolderKind.APP, app or "web")
        holders = [organisation] if admin else [organisation, member]
        if mcp:
            grants += (entry_grant(self.services.settings.namespace),)
        for holder_id in holders:
            holder = self.admin.directory.find(holder_id) or self.admin.directory.create(holder_id)
            if not holder.grants.keys() >= set(grants):
                self.admin.directory.grant(holder_id, grants)
        return self.admin.keyring.issue(holders[-1], **options).secret

    def client(self, *grants, **options):
        """A client with a new key. Takes what `key` takes."""
        return self.client_with(self.key(*grants, **options))

    def client_with(self, key):
        return Client(self.app, mcp_route=GATEWAY_MCP, key=key)

    def cli(self, *arguments):
        return run_cli(*arguments, "--sandbox")

    def work(self):
        """Run the worker until the queue has no message ready. Returns how many it had."""
        return sum(iter(lambda: deliver_one(self.services), False))

    def sweep(self):
        return sweep(self.services)

    def audit(self, org="acme"):
        """The organisation's audit records, oldest first."""
        return list(self.services.audit.newest_first(org))[::-1]


@cache
def shared_emulator():
    """Start one emulator for the whole process. It stops when the process ends."""
    found = Emulator()
    moto = with_functions(emulator.Moto(), found.functions)

    def watched(environ, start_response):
        action = environ.get("HTTP_X_AMZ_TARGET", "").rpartition(".")[2]
        if action:
            found.calls.append(action)
        instead = None
        if found.intercept:
            request = Request(environ)
            environ["wsgi.input"] = io.BytesIO(request.get_data())
            instead = found.intercept(action, request)
        return (instead or moto)(environ, start_response)

    found.endpoint = _until_exit.enter_context(emulator.serving(watched))
    return found


@contextmanager
def open_gateway(namespace="frontdesk", url="http://localhost", *, environment=None, **settings):
    """`environment` can send a service elsewhere (AWS_ENDPOINT_URL_S3). `settings` replace the gateway's own."""
    shared, name = shared_emulator(), f"test-{os.getpid()}-{next(_numbers)}"
    with mock.patch.dict(os.environ), TemporaryDirectory() as state:
        confine_to(shared.endpoint)
        os.environ.update(environment or {}, XDG_STATE_HOME=state)
        stack = Stack(name, {}, aws.new_session())
        stack.outputs.update(create_outputs(stack.client, name, namespace, url))
        admin = Administration(stack, sandbox=True)
        vars(admin)["services"] = replace(admin.services, settings=replace(admin.services.settings, **settings))
        try:
            with advertised(name, shared.endpoint, stack.outputs):
                yield Gateway(admin, shared)
        finally:
            shared.functions.clear()
            shared.calls.clear()
            shared.intercept = None


@contextmanager
def using_provider(gateway, issuer):
    """Do what a deploy with SignIn=oidc and this OidcIssuer does, for the commands and for sites made afterwards."""
    outputs = gateway.admin.stack.outputs
    outputs.update(SignIn="oidc", OidcIssuer=issuer)
    gateway.admin = Administration(gateway.admin.stack, sandbox=True)
    vars(gateway).pop("app", None)
    with advertised(gateway.admin.stack.name, gateway.emulator.endpoint, outputs):
        yield


@pytest.fixture
def gateway():
    with open_gateway() as opened:
        yield opened


class Clock:
    """A replacement for `time.time` that a test can move forward."""

    def __init__(self):
        self.real, self.ahead = time.time, 0

    def __call__(self):
        return self.real() + self.ahead

    def advance(self, seconds):
        self.ahead += seconds


@pytest.fixture
def at(monkeypatch):
    """Stops the clock an hour before the year ends. Call it to set another moment in UTC."""

    def stop(moment):
        monkeypatch.setattr(time, "time", datetime.fromisoformat(f"{moment}Z").timestamp)

    stop("2040-12-31T23:00:00")
    return stop


@pytest.fixture
def clock(monkeypatch):
    """moto's queue follows it too, so delayed messages arrive."""
    moved = Clock()
    monkeypatch.setattr(time, "time", moved)
    monkeypatch.setattr("moto.sqs.models.unix_time", moved)
    monkeypatch.setattr("moto.sqs.models.unix_time_millis", lambda: moved() * 1000)
    return moved
