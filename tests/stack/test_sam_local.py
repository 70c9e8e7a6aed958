"""The manual's `sam local` recipes, on what `sam build` made. The functions have no packages but their layers'."""

import json
import os
import shutil
import subprocess

import httpx
import pytest

from tests.stack.official_client import ERAS, search_and_read
from tests.stack.tasks import count_primes
from tests.support.clients import Client
from tests.support.docs import HANDBOOK, write_files
from tests.support.manual import recipes
from tests.support.processes import FRONTDESK, free_port, running
from tests.support.sam import sam_local

pytestmark = pytest.mark.services

*_, (BUILD, BUILD_DOCS, START), (SANDBOX, START_WITH_SANDBOX) = recipes("deploying.md")


@pytest.fixture(scope="module")
def project(sam_project, tmp_path_factory):
    assert BUILD == ["sam", "build"]
    project = shutil.copytree(sam_project, tmp_path_factory.mktemp("local") / "project", copy_function=os.link)
    write_files(project / "docs", HANDBOOK)
    subprocess.run([*FRONTDESK, *BUILD_DOCS[1:]], cwd=project, check=True)
    yield project
    shutil.rmtree(project)


@pytest.fixture(scope="module")
def url(project):
    with sam_local(project, *START[1:]) as url:
        yield url


@pytest.mark.parametrize("mode", ERAS)
def test_the_official_client_searches_and_reads_the_hit(url, mode):
    version, hit, page = search_and_read(url, "scan a barcode", mode)
    assert (version, hit["route"], page) == (ERAS[mode], "/plugins/core/camera", HANDBOOK["plugins/core/camera.md"])


def test_every_route_has_what_it_needs_in_the_layers(url):
    docs = Client(url)
    assert docs.get("/.well-known/mcp.json").json()["servers"][0]["url"] == f"{url}/mcp"
    assert docs.get("/指南/检索 入门.md").text == HANDBOOK["指南/检索 入门.md"]
    for path in ["/", "/llms.txt", "/llms-full.txt", "/openapi.json", "/api/docs/pages.json"]:
        assert docs.get(path).status_code == 200


def test_no_web_page_can_read_local_docs(url):
    for header in [{"Origin": "https://elsewhere.example"}, {"Host": "rebound.example"}]:
        assert Client(url).get("/llms.txt", headers=header).status_code == 403


def test_the_gateway_runs_on_the_sandbox_and_its_tasks_finish(project, tmp_path):
    port, options = free_port(), {"cwd": project, "env": os.environ | {"XDG_STATE_HOME": str(tmp_path)}}
    with running([*FRONTDESK, *SANDBOX[1:], "--port", port], port, **options):
        grants = ["--grant", "count-primes", "--grant", "application-asset-service", "--with-org"]
        key = json.loads(
            subprocess.check_output([*FRONTDESK, "key", "create", "--sandbox", "--json", *grants], **options)
        )
        with sam_local(project, *START_WITH_SANDBOX[1:]) as url:
            gateway = Client(url, key=key["key"], mcp_route="/api/open/v1/mcp")
            assert count_primes(gateway, below=100) == 25
            asset = gateway.tool("frontdesk_create_asset", contentBase64="aGk=", fileName="a", mimeType="text/plain")
            assert httpx.get(asset["downloadUrl"], trust_env=False).text == "hi"
