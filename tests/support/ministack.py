"""Stacks deployed by the real `sam deploy` to ministack, which runs functions under the template's own roles.

Tests share the fixtures at the end of this file. Benchmarks use `deployed_stack`.
"""

import io
import json
import os
import shutil
import subprocess
import tempfile
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from unittest import mock

import pytest
import yaml

from frontdesk import aws
from tests.support.clients import Client, run_cli
from tests.support.loopback import sitecustomize
from tests.support.manual import recipes
from tests.support.processes import free_port, running
from tests.support.sam import build, overrides, sam, sam_environment
from tests.support.tools import ROOT, tool

LOOPBACK_NAMES = str(Path(sitecustomize.__file__).parent)


def adapt_to_ministack(project, parameters):
    """Change the two things in a built template that work on AWS and not on ministack."""
    path = project / ".aws-sam/build/template.yaml"
    template = yaml.safe_load(path.read_bytes())
    resources = template["Resources"]

    # ministack serves plain HTTP, which the buckets' policies refuse.
    for name in ["DocsBucketPolicy", "DataBucketPolicy"]:
        [statement] = resources[name]["Properties"]["PolicyDocument"]["Statement"]
        statement["Condition"]["StringNotEquals"] = {"aws:PrincipalAccount": "000000000000"}

    # ministack passes a numeric parameter on as text, and then never polls the queue.
    workers = parameters.get("WorkerConcurrency", template["Parameters"]["WorkerConcurrency"]["Default"])
    trigger = resources["WorkerFunction"]["Properties"]["Events"]["Tasks"]["Properties"]
    trigger["ScalingConfig"]["MaximumConcurrency"] = int(workers)

    path.unlink()  # Copies of a project share their files through hard links.
    path.write_text(yaml.safe_dump(template, sort_keys=False), encoding="utf-8")


@dataclass
class Ministack:
    endpoint: str
    folder: Path

    @property
    def environment(self):
        """For a process that should use this emulator."""
        return sam_environment(AWS_ENDPOINT_URL=self.endpoint, PYTHONPATH=LOOPBACK_NAMES)

    def client(self, service, credentials=("test", "test"), **config):
        session = aws.new_session(region="us-east-1")
        session.set_credentials(*credentials)
        return aws.client(service, session=session, endpoint_url=self.endpoint, **config | {"read_timeout": 120})

    def deploy(self, project, name=None, **parameters):
        """Create or update a stack. Without a name, the command is a plain `sam deploy`."""
        named = ["--stack-name", name] if name else []
        adapt_to_ministack(project, parameters)
        printed = sam(project, "deploy", *named, *overrides(parameters), AWS_ENDPOINT_URL=self.endpoint)
        return self.find(name or "frontdesk", printed)

    def find(self, name, printed=""):
        [stack] = self.client("cloudformation").describe_stacks(StackName=name)["Stacks"]
        outputs = {output["OutputKey"]: output["OutputValue"] for output in stack.get("Outputs", [])}
        return Deployment(self, stack["StackName"], outputs, printed)

    @cached_property
    def examples(self):
        """The example capabilities' folder, once their backends are deployed."""
        folder = shutil.copytree(ROOT / "examples/capabilities", self.folder / "clone/examples/capabilities")
        _, (deploy, *_), _ = recipes("index.md")
        sam(self.folder / "clone", *deploy[1:], AWS_ENDPOINT_URL=self.endpoint)
        return folder


@dataclass
class Deployment:
    ministack: Ministack
    name: str
    outputs: dict
    printed: str  # by `sam deploy`

    @property
    def url(self):
        return self.outputs["Url"]

    def client(self, service, **config):
        """An AWS client with the owner's rights."""
        return self.ministack.client(service, **config)

    def client_as(self, function, service, **config):
        """An AWS client with the rights of "DocsFunction", "GatewayFunction" or "WorkerFunction"."""
        role = self.client("lambda").get_function_configuration(FunctionName=self.outputs[function])["Role"]
        issued = self.client("sts").assume_role(RoleArn=role, RoleSessionName="test")["Credentials"]
        credentials = issued["AccessKeyId"], issued["SecretAccessKey"], issued["SessionToken"]
        return self.ministack.client(service, credentials, **config)

    @cached_property
    def admin(self):
        """What the admin commands work with: `.services`, `.directory` and `.keyring`."""
        from frontdesk_cli.admin import Administration  # Every test run loads this file, and few need the gateway.

        return Administration(self, sandbox=False)

    def key(self, *grants, **options):
        """A new key. Takes what `tests.support.gateway.Gateway.key` takes."""
        from tests.support.gateway import Gateway  # as above

        return Gateway(self.admin, emulator=None).key(*grants, **options)

    def cli(self, *arguments):
        """A `frontdesk` command on this stack."""
        with mock.patch.dict(os.environ, self.ministack.environment, clear=True):
            return run_cli(*arguments, "--stack", self.name)

    def add_backend(self, name, source):
        """Create a Lambda function from the source of a module with a `handler`. It has the worker's role."""
        package = io.BytesIO()
        with zipfile.ZipFile(package, "w") as archive:
            archive.writestr("app.py", source)
        functions = self.client("lambda")
        functions.create_function(
            FunctionName=name,
            Runtime="python3.13",
            Handler="app.handler",
            Role=functions.get_function_configuration(FunctionName=self.outputs["WorkerFunction"])["Role"],
            Code={"ZipFile": package.getvalue()},
            Timeout=60,
        )

    def docs(self, key=None):
        return Client(self.url, key=key)

    def gateway(self, key=None):
        return Client(self.url, key=key, mcp_route="/api/open/v1/mcp")

    def logs(self):
        """The JSON lines that the functions have logged."""
        pages = (
            self.client("logs").get_paginator("filter_log_events").paginate(logGroupName=self.outputs["FunctionLogs"])
        )
        lines = [line for page in pages for event in page["events"] for line in event["message"].splitlines()]
        return [json.loads(line) for line in lines if line.startswith("{")]


@contextmanager
def running_ministack(folder, **settings):
    port = free_port()
    endpoint = f"http://127.0.0.1:{port}"
    (folder / "tmp").mkdir()
    environment = Ministack(endpoint, folder).environment | {
        "AUTH": "true",
        "BIND_HOST": "127.0.0.1",
        "GATEWAY_PORT": str(port),
        "SFTP_ENABLED": "0",
        "IOT_MTLS_ENABLED": "0",
        "TMPDIR": str(folder / "tmp"),
        **settings,
    }
    with (
        (folder / "ministack.log").open("wb") as log,
        running(
            [tool("ministack/bin/ministack")], port, env=environment, cwd=folder, stdout=log, stderr=subprocess.STDOUT
        ),
    ):
        yield Ministack(endpoint, folder)


@contextmanager
def deployed_stack(**parameters):
    with tempfile.TemporaryDirectory() as folder, running_ministack(Path(folder)) as emulator:
        yield emulator.deploy(build(Path(folder) / "project", **parameters), **parameters)


@pytest.fixture(scope="session")
def sam_project(tmp_path_factory):
    """The project after a plain `sam build`."""
    project = build(tmp_path_factory.mktemp("project"))
    yield project
    shutil.rmtree(project)


@pytest.fixture(scope="session")
def ministack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ministack")
    with running_ministack(folder) as emulator:
        yield emulator
    shutil.rmtree(folder / "tmp", ignore_errors=True)


@pytest.fixture(scope="session")
def deployment(ministack, sam_project):
    """One stack with every default, so its docs need a key. Make your own organisation in it."""
    return ministack.deploy(sam_project)
