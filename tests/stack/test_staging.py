"""The manual's staging recipe on ministack, beside the production stack."""

import json
import os
import shutil
from unittest import mock

import pytest
from botocore.exceptions import ClientError

from tests.support.clients import run_cli
from tests.support.docs import HANDBOOK, write_files
from tests.support.manual import recipes
from tests.support.ministack import adapt_to_ministack
from tests.support.sam import sam

pytestmark = pytest.mark.services

BUILD, DEPLOY, PUBLISH, CREATE_KEY = recipes("deploying.md")[1]
PRODUCTION_BACKEND = {
    "FunctionName": "frontdesk-backend-compare-texts",
    "Payload": json.dumps({"input": {"before": "a", "after": "b"}}),
}


@pytest.fixture(scope="module")
def project(sam_project, tmp_path_factory):
    project = shutil.copytree(sam_project, tmp_path_factory.mktemp("staging") / "project", copy_function=os.link)
    write_files(project / "path/to/docs", HANDBOOK)
    yield project
    shutil.rmtree(project)


@pytest.fixture(scope="module")
def staging(ministack, deployment, project):
    assert BUILD[:2] == ["sam", "build"]
    adapt_to_ministack(project, {})
    sam(project, *DEPLOY[1:], AWS_ENDPOINT_URL=ministack.endpoint)
    return ministack.find("frontdesk-staging")


@pytest.fixture
def frontdesk(ministack, project, monkeypatch):
    """Runs a command in the project's folder, with no --stack added."""
    monkeypatch.chdir(project)
    with mock.patch.dict(os.environ, ministack.environment, clear=True):
        yield run_cli


def findings(run):
    return {finding["check"]: finding for finding in json.loads(run.out)}


def test_the_recipes_commands_change_staging_alone(deployment, staging, frontdesk):
    published = frontdesk(*PUBLISH[1:])
    assert "Using the stack frontdesk-staging" in published.err
    assert "`frontdesk key create --config-env staging`" in published.out
    key = json.loads(frontdesk(*CREATE_KEY[1:], "--json").out)["key"]
    assert staging.docs(key).get("/llms.txt").status_code == 200
    assert deployment.docs(key).get("/llms.txt").status_code == 401


def test_staging_can_neither_declare_nor_invoke_productions_backends(ministack, deployment, staging, frontdesk):
    synced = frontdesk("capability", "sync", ministack.examples / "capabilities.yaml", "--config-env", "staging")
    assert synced.status == 1
    assert "staging-backend-" in synced.err
    assert "FunctionError" not in deployment.client_as("WorkerFunction", "lambda").invoke(**PRODUCTION_BACKEND)
    with pytest.raises(ClientError, match="AccessDenied"):
        staging.client_as("WorkerFunction", "lambda").invoke(**PRODUCTION_BACKEND)


def test_sync_inside_the_examples_folder_reaches_frontdesks_stack(ministack, staging, project, frontdesk, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ministack.examples, project / "examples/capabilities"))
    synced = frontdesk("capability", "sync", "capabilities.yaml", "--dry-run")
    assert (synced.status, synced.err) == (0, "Using the stack frontdesk in us-east-1.\n")


def test_check_finds_a_changed_namespace_and_shared_backends(ministack, staging, project, frontdesk):
    staging.key(org="before")
    found = findings(frontdesk("check", "--config-env", "staging", "--json"))
    assert [found[name]["status"] for name in ["concurrency", "namespace", "backends"]] == ["ok"] * 3
    assert "tasks can take 4." in found["concurrency"]["detail"]

    ministack.deploy(project, staging.name, Namespace="renamed", BackendPrefix="frontdesk-backend-staging-")
    run = frontdesk("check", "--config-env", "staging", "--json")
    found = findings(run)
    assert (run.status, found["namespace"]["status"], found["backends"]["status"]) == (1, "FAIL", "warn")
    assert "`frontdesk grant add --config-env staging`" in found["namespace"]["detail"]
