"""What `sam build` makes."""

import json
import os
import shutil
import subprocess

import pytest

from tests.support.clients import Client, run_cli
from tests.support.docs import write_files
from tests.support.sam import build, sam, sam_local
from tests.support.tools import ROOT, tool

pytestmark = pytest.mark.services

LAMBDA_LIMIT = 250 * 2**20
ELF_MACHINES = {"X86": 62, "Arm": 183}


def files(project, *artifacts):
    return [path for name in artifacts for path in (project / ".aws-sam/build" / name).rglob("*") if path.is_file()]


def machines(paths):
    """Of the native libraries among them."""
    return {path.read_bytes()[18] for path in paths if ".so" in path.suffixes}


def package_size(project, processor):
    artifacts = ["DocsFunction", "CoreLayer", f"{processor}Layer", f"Semantic{processor}Layer"]
    return sum(path.stat().st_size for path in files(project, *artifacts))


@pytest.mark.parametrize("template", ["template.yaml", "examples/github-actions/publisher-role.yaml"])
def test_the_template_passes_the_linter(template):
    assert "is a valid SAM Template" in sam(ROOT, "validate", "--lint", "--template", template)


def test_sources_that_were_never_built_are_not_deployed(tmp_path):
    for name in ["template.yaml", "samconfig.toml"]:
        shutil.copy(ROOT / name, tmp_path)
    with pytest.raises(AssertionError, match=r"Template file not found at .*\.aws-sam"):
        sam(tmp_path, "deploy")


@pytest.mark.parametrize(("folder", "layer"), [("core", "CoreLayer"), ("packages", "OpenSearchLayer")])
def test_a_layer_builds_with_a_python_that_pyenv_has_not_made_active(tmp_path, folder, layer):
    shims = write_files(tmp_path / "shims", {"python3.13": "#!/bin/sh\nexit 127\n"})
    write_files(shims, {"pyenv": f"#!/bin/sh\necho '{tool('runtime')}'\n"})
    for shim in shims.iterdir():
        shim.chmod(0o755)
    subprocess.run(
        ["make", "-C", ROOT / "layers" / folder, f"build-{layer}", f"ARTIFACTS_DIR={tmp_path / layer}"],
        env=os.environ | {"PATH": f"{shims}{os.pathsep}{os.environ['PATH']}", "UV_PYTHON_DOWNLOADS": "never"},
        check=True,
    )
    assert list((tmp_path / layer).rglob("*.cpython-313.pyc"))


@pytest.mark.parametrize("processor", ELF_MACHINES)
def test_a_plain_build_serves_either_architecture(sam_project, processor):
    assert machines(files(sam_project, f"{processor}Layer", f"SignIn{processor}Layer")) == {ELF_MACHINES[processor]}
    assert machines(files(sam_project, "CoreLayer", "OpenSearchLayer")) == set()
    assert files(sam_project, f"Semantic{processor}Layer") == []


def test_every_module_comes_with_bytecode_that_needs_no_timestamp(sam_project):
    modules = [path for path in files(sam_project, "CoreLayer", "X86Layer", "OpenSearchLayer") if path.suffix == ".py"]
    compiled = [path.parent / "__pycache__" / f"{path.stem}.cpython-313.pyc" for path in modules]
    assert {path.read_bytes()[4] for path in compiled} == {0b01}  # PEP 552: by hash, and unchecked


def test_every_module_and_client_works_with_the_layers_alone(sam_project):
    script = """
import importlib, json, pkgutil, frontdesk, frontdesk.aws
names = [module.name for module in pkgutil.walk_packages(frontdesk.__path__, "frontdesk.")]
print(json.dumps([importlib.import_module(name).__name__ for name in names if ".semantic." not in name]))
for service in ["dynamodb", "lambda", "s3", "secretsmanager", "sqs"]:
    frontdesk.aws.client(service)
"""
    names = ["CoreLayer", "X86Layer", "SignInX86Layer", "OpenSearchLayer"]
    layers = [f"{sam_project}/.aws-sam/build/{name}/python" for name in names]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(layers)}
    imported = subprocess.check_output([tool("runtime/bin/python"), "-S", "-P", "-B", "-c", script], env=environment)
    assert "frontdesk.search.opensearch" in json.loads(imported)


def test_semantic_search_fits_lambda_and_runs_from_its_layer(tmp_path):
    project = build(tmp_path / "project", SemanticSearch="on")
    assert package_size(project, "X86") < LAMBDA_LIMIT
    pages = {
        "frontdesk.toml": '[search]\nsemantic_model = "Xenova/all-MiniLM-L6-v2"\n',
        "refunds.md": "# Refunds\n\nWe reimburse a purchase within thirty days.\n",
        "camera.md": "# Camera\n\nScan a barcode.\n",
    }
    release = project / ".aws-sam/build/DocsFunction/release"
    assert run_cli("build", write_files(tmp_path / "docs", pages), "--out", release).status == 0
    with sam_local(project, "local", "start-api", "--parameter-overrides", "SemanticSearch=on") as url:
        assert Client(url).tool("search_docs", query="get my money back")[0]["route"] == "/refunds"
    shutil.rmtree(project)


def test_semantic_search_fits_lambda_on_arm(tmp_path):
    project = build(tmp_path / "project", SemanticSearch="on", Architecture="arm64")
    assert machines(files(project, "SemanticArmLayer")) == {ELF_MACHINES["Arm"]}
    assert package_size(project, "Arm") < LAMBDA_LIMIT
    shutil.rmtree(project)
