"""The example workflow's commands, under the example role."""

import json
import shlex
import subprocess

import pytest
import yaml

from tests.support.docs import HANDBOOK, write_files
from tests.support.processes import FRONTDESK
from tests.support.tools import ROOT

pytestmark = pytest.mark.services

EXAMPLE = ROOT / "examples/github-actions"


@pytest.fixture(scope="module")
def publisher(deployment):
    """The environment that the credentials step leaves. There is no GitHub to trust here, so the owner stands in."""
    cloudformation = deployment.client("cloudformation")
    values = {name: deployment.outputs[name] for name in ["DocsBucket", "DocsFunction"]}
    values["Subject"] = "repo:acme/docs:ref:refs/heads/main"
    cloudformation.create_stack(
        StackName="publisher",
        TemplateBody=(EXAMPLE / "publisher-role.yaml").read_text(encoding="utf-8"),
        Parameters=[{"ParameterKey": name, "ParameterValue": value} for name, value in values.items()],
        Capabilities=["CAPABILITY_IAM"],
    )
    cloudformation.get_waiter("stack_create_complete").wait(StackName="publisher", WaiterConfig={"Delay": 1})
    role = cloudformation.describe_stacks(StackName="publisher")["Stacks"][0]["Outputs"][0]["OutputValue"]
    trust = {"Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": "*"}}]}
    deployment.client("iam").update_assume_role_policy(RoleName=role.split("/")[-1], PolicyDocument=json.dumps(trust))
    issued = deployment.client("sts").assume_role(RoleArn=role, RoleSessionName="workflow")["Credentials"]
    return deployment.ministack.environment | {
        "AWS_ACCESS_KEY_ID": issued["AccessKeyId"],
        "AWS_SECRET_ACCESS_KEY": issued["SecretAccessKey"],
        "AWS_SESSION_TOKEN": issued["SessionToken"],
    }


@pytest.mark.parametrize(
    ("relevant", "finished"), [("plugins/core/camera.md", ["build", "eval", "publish"]), ("index.md", ["build"])]
)
def test_a_push_is_published_only_if_search_still_finds_the_answers(
    deployment, publisher, tmp_path, relevant, finished
):
    write_files(tmp_path / "docs", HANDBOOK | {"news.md": "# News\n\nPushed today.\n"})
    write_files(tmp_path, {"queries.jsonl": json.dumps({"query": "scan a barcode", "relevant": [relevant]})})
    steps = yaml.safe_load((EXAMPLE / "publish-docs.yml").read_bytes())["jobs"]["publish"]["steps"]
    done = []
    for words in [shlex.split(step["run"])[1:] for step in steps if step.get("run", "").startswith("frontdesk ")]:
        if subprocess.run([*FRONTDESK, *words], cwd=tmp_path, env=publisher).returncode:
            break
        done.append(words[0])
    assert done == finished
    if "publish" in done:
        newest, *_ = json.loads(deployment.cli("audit", "--action", "release", "--json").out)
        assert (newest["action"], newest["actor"].endswith("/workflow")) == ("release.publish", True)
