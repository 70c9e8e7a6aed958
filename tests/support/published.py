"""A stack to publish to, without a deployment: moto's CloudFormation and S3, and the docs provider behind Invoke."""

import json
import os
from contextlib import contextmanager
from dataclasses import dataclass, field
from unittest import mock

from moto.moto_server.werkzeug_app import create_backend_app
from werkzeug.wrappers import Request, Response

from frontdesk import aws
from frontdesk.access.audit import AuditLog
from frontdesk.docs.app import docs_app
from frontdesk.docs.published.provider import S3_CONFIG, S3Provider
from frontdesk.tables import Table
from frontdesk_cli.sandbox.emulator import Moto, serving
from tests.support.clients import Client, run_cli

URL = "https://abc123.execute-api.us-east-1.amazonaws.com"
NO_ACCOUNT = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "AWS_EC2_METADATA_DISABLED": "true",
}


@dataclass
class Cloud:
    name: str = field(default_factory=lambda: f"docs-{os.urandom(6).hex()}")  # of the stack and of its bucket
    opensearch_url: str | None = None
    requests: list = field(default_factory=list)  # the method and key of each call to S3
    # Sees each call to S3 first, with a function that passes it on. Returns a response, or None to pass it on.
    intercept: object = None
    # Stands in for the deployed function, given the event. By default that is this code.
    invoke: object = None

    def __post_init__(self):
        self._storage, self._other_services = (
            Moto(),
            {name: create_backend_app(name) for name in ("cloudformation", "sts")},
        )

    def __call__(self, environ, start_response):
        request = Request(environ)
        for service, app in (self._other_services | {"dynamodb": self._storage}).items():
            if f"/{service}/" in request.headers.get("authorization", ""):
                return app(environ, start_response)
        if request.path.endswith("/invocations"):
            reply = (self.invoke or self.provider().inspect)(json.loads(request.get_data()))
            return (reply if isinstance(reply, Response) else Response(json.dumps(reply)))(environ, start_response)
        call = (request.method, request.path.removeprefix(f"/{self.name}").lstrip("/"))
        self.requests.append(call)

        def pass_on():
            return Response.from_app(self._storage, environ, buffered=True)

        response = (self.intercept and self.intercept(*call, pass_on)) or pass_on()
        return response(environ, start_response)

    def create(self, docs_access="public", stack_name=None):
        outputs = {"Url": URL, "DocsAccess": docs_access, "Namespace": "acme"}
        outputs |= {"DocsBucket": self.name, "DocsFunction": "docs", "AuditTable": self.name}
        template = {"Resources": {}, "Outputs": {name: {"Value": value} for name, value in outputs.items()}}
        self.cloudformation = aws.client("cloudformation")
        self.cloudformation.create_stack(StackName=stack_name or self.name, TemplateBody=json.dumps(template))
        self.s3 = aws.client("s3", **S3_CONFIG, retries={"total_max_attempts": 1})  # so that faults are quick
        self.s3.create_bucket(Bucket=self.name)
        self.audit = AuditLog(Table(aws.client("dynamodb"), self.name))
        self.audit.table.client.create_table(
            TableName=self.name,
            BillingMode="PAY_PER_REQUEST",
            AttributeDefinitions=[{"AttributeName": name, "AttributeType": "S"} for name in ("pk", "sk")],
            KeySchema=[{"AttributeName": "pk", "KeyType": "HASH"}, {"AttributeName": "sk", "KeyType": "RANGE"}],
        )

    def provider(self):
        return S3Provider(self.s3, self.name, opensearch_url=self.opensearch_url)

    def function(self):
        """A client of a docs function that has only just started."""
        return Client(docs_app(self.provider()))

    def run(self, *arguments):
        return run_cli(*arguments, "--stack", self.name)

    def succeed(self, *arguments):
        run = self.run(*arguments)
        assert run.status == 0, run.err
        return run.out

    def releases(self):
        return json.loads(self.succeed("releases", "--json"))

    def state(self):
        return json.loads(self.read("live.json"))

    def stored(self):
        return set(self.sizes())

    def sizes(self):
        pages = self.s3.get_paginator("list_objects_v2").paginate(Bucket=self.name)
        return {item["Key"]: item["Size"] for page in pages for item in page.get("Contents", [])}

    def read(self, key, **options):
        return self.s3.get_object(Bucket=self.name, Key=key, **options)["Body"].read()


@contextmanager
def running_cloud(docs_access="public", environment=None, **options):
    """Points this process, and those it starts, at a new stack. `environment` may send S3 to another server."""
    cloud = Cloud(**options)
    others = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    with serving(cloud) as url, mock.patch.dict(os.environ, others | NO_ACCOUNT, clear=True):
        os.environ.update({"AWS_ENDPOINT_URL": url} | (environment or {}))
        cloud.create(docs_access)
        yield cloud


def s3_error(status, code):
    return Response(f"<Error><Code>{code}</Code><Message>{code}</Message></Error>", status, mimetype="application/xml")
