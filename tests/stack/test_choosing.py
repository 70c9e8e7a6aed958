"""Which stack a command acts on, how it says so, and that the commands it suggests stay on that stack."""

import os
import re
import shlex
import shutil
import tomllib

import pytest

from tests.support.clients import run_cli
from tests.support.docs import write_files
from tests.support.published import Cloud, running_cloud
from tests.support.tools import ROOT


@pytest.fixture
def account(tmp_path, monkeypatch):
    """Makes stacks by name in an account that has none, and leaves the test in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def create(*names):
        for name in names:
            Cloud().create(stack_name=name)

    with running_cloud(environment={"MOTO_ACCOUNT_ID": str(int.from_bytes(os.urandom(4))).zfill(12)}) as cloud:
        cloud.cloudformation.delete_stack(StackName=cloud.name)
        yield create


@pytest.fixture
def clone(account, tmp_path):
    account("frontdesk", "frontdesk-staging")
    for name in ["template.yaml", "samconfig.toml"]:
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "examples/capabilities", tmp_path / "examples/capabilities")
    return tmp_path


def stack_used(*options):
    run = run_cli("releases", *options)
    assert run.status == 0, run.err
    return re.fullmatch(r"Using the stack (\S+) in us-east-1\.\n", run.err)[1]


def refusal(*options):
    run = run_cli("releases", *options)
    assert (run.status != 0, run.out) == (True, "")
    return run.err


def test_with_nothing_saved_the_default_stack_is_used_only_while_it_is_the_only_one(account):
    account("frontdesk")
    assert stack_used() == "frontdesk"
    account("frontdesk-staging")
    assert "has several: frontdesk, frontdesk-staging. Pass --stack" in refusal()
    assert stack_used("--stack", "frontdesk-staging") == "frontdesk-staging"


@pytest.mark.parametrize("folder", [".", "examples", "examples/capabilities"])
def test_the_clones_settings_hold_in_every_folder_of_it(clone, monkeypatch, folder):
    monkeypatch.chdir(clone / folder)
    assert stack_used() == "frontdesk"
    assert stack_used("--config-env", "staging") == "frontdesk-staging"


def test_the_clones_settings_state_that_docs_are_private():
    settings = tomllib.loads((ROOT / "samconfig.toml").read_text(encoding="utf-8"))
    for environment in ("default", "staging"):
        assert "DocsAccess=key" in settings[environment]["global"]["parameters"]["parameter_overrides"]


def test_nothing_is_published_to_a_public_stack_unless_its_settings_ask_for_that(clone):
    def is_refused(overrides):
        settings = f'[default.global.parameters]\nstack_name = "frontdesk"\n{overrides}\n'
        write_files(clone, {"samconfig.toml": settings})
        return "Anyone can read the docs on frontdesk, but" in run_cli("publish", clone / "empty").err

    (clone / "empty").mkdir()
    assert is_refused("")
    assert is_refused('parameter_overrides = ["DocsAccess=key"]')
    assert is_refused(
        'parameter_overrides = ["DocsAccess=public"]\n[default.deploy.parameters]\nparameter_overrides = ""'
    )
    for public in (
        '["Namespace=acme", "DocsAccess=public"]',
        r'"Namespace=\"acme\" DocsAccess=\"public\""',
        '"ParameterKey=DocsAccess,ParameterValue=public"',
        '{DocsAccess = "public"}',
    ):
        assert not is_refused(f"parameter_overrides = {public}")


def test_a_folder_with_no_template_can_name_its_stack(account, tmp_path):
    account("frontdesk", "acme")
    write_files(tmp_path, {"samconfig.toml": '\ufeff[default.deploy.parameters]\r\nstack_name = "acme"\r\n'})
    assert stack_used() == "acme"


def test_another_projects_settings_give_the_region_but_not_the_stack(account, tmp_path):
    settings = '[default.deploy.parameters]\nstack_name = "shop"\nregion = "eu-west-1"\n'
    write_files(tmp_path, {"samconfig.toml": settings, "template.yaml": "Resources: {}\n"})
    assert "There is no stack 'frontdesk' in eu-west-1" in refusal()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--config-env", "stagign"], "No stack_name is saved for the environment 'stagign'"),
        (["--config-env", "stagign", "--stack", "frontdesk"], "'stagign'"),
        (["--config-env", ""], "it is empty"),
        (["--stack", ""], "it is empty"),
        (["--config-env", "staging", "--sandbox"], "cannot be used with --sandbox"),
    ],
)
def test_a_mistaken_choice_never_falls_back_to_production(clone, options, cause):
    assert cause in refusal(*options)


@pytest.mark.parametrize("choice", ["--config-env staging", "--stack frontdesk-staging --region us-east-1"])
@pytest.mark.parametrize("command", ["releases", "rollback"], ids=["in output", "in an error"])
def test_a_suggested_command_repeats_the_choice(clone, command, choice):
    run = run_cli(command, *shlex.split(choice))
    [suggested] = re.findall(r"`(frontdesk .*?)`", run.out + run.err)
    assert suggested.endswith(f" {choice}")


def test_a_suggested_deploy_repeats_the_choice_in_sams_words(account):
    assert "`sam build` and `sam deploy --stack-name preview`" in refusal("--stack", "preview")
