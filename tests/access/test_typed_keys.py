"""An API key that is typed in the wrong place is never printed, stored or sent."""

import shlex

import pytest

from frontdesk_cli.main import COMMANDS
from tests.access.support import stored_items
from tests.support.clients import run_cli
from tests.support.gateway import open_gateway


@pytest.fixture(scope="module")
def gateway():
    with open_gateway() as opened:
        yield opened


@pytest.fixture(scope="module")
def key(gateway):
    return gateway.key()


def assert_refused_without_the_key(run, key):
    assert run.status != 0
    assert key[-48:-32] not in (run.out + run.err).lower()


@pytest.mark.parametrize(
    "command",
    [
        "{}",
        "--{}",
        "key create --org {}",
        "key create --org={}",
        "key create --app {}",
        "key create --label 'copy of {}'",
        "key create --grant frontdesk-docs,{}",
        "key create --expires {}",
        "key create --with-org={}",
        "key list {}",
        "key list --stack {}",
        "key revoke {0} {0}",
        "key limit {0} --rate {0}",
        "org create {}",
        "agent suspend {}",
        "grant revoke {}",
        "task show {}",
        "capability show {}",
        "audit --action {}",
        "audit --limit {}",
    ],
)
def test_no_argument_echoes_a_key_or_keeps_it(gateway, key, command):
    before = stored_items(gateway)
    for typed in (key, key[:-5], key.upper(), key[-48:]):
        assert_refused_without_the_key(gateway.cli(*shlex.split(command.format(typed))), key)
    assert stored_items(gateway) == before


@pytest.mark.parametrize("command", COMMANDS)
def test_no_command_echoes_a_key_given_as_its_first_argument(key, command):
    assert_refused_without_the_key(run_cli(command, key), key)


def test_the_error_names_the_argument(gateway, key):
    assert "the value of 'org' looks like an API key" in gateway.cli("key", "create", "--org", key).err


def test_a_key_in_the_wrong_environment_variable_is_not_echoed(key, monkeypatch, tmp_path):
    monkeypatch.setenv("FRONTDESK_URL", key)
    monkeypatch.setenv("FRONTDESK_KEY", "http://127.0.0.1:9")
    (tmp_path / "a.txt").write_text("a", encoding="utf-8")
    assert_refused_without_the_key(run_cli("upload", tmp_path / "a.txt"), key)


@pytest.mark.parametrize("command", [["check"], ["search", "--limit", "1"]], ids=str)
def test_a_key_pasted_with_a_line_break_is_not_echoed(key, command):
    query = ["anything"] if command[0] == "search" else []
    assert_refused_without_the_key(run_cli(*command, "http://127.0.0.1:9", *query, "--key", f"{key}\nx"), key)


@pytest.mark.parametrize("name", ["sk-telecom", "task-queue-0123456789abcdef", "a" * 40])
def test_a_name_that_only_resembles_a_key_is_accepted(gateway, key, name):
    assert gateway.cli("app", "create", name).status == 0


def test_a_task_id_is_not_taken_for_a_key(gateway):
    assert "API key" not in gateway.cli("task", "show", "task_" + "0" * 48).err


def test_a_secret_may_look_like_a_key_and_its_name_may_not(key):
    for value in (key, key[-48:]):
        run = run_cli("serve", "--secret", f"frontdesk-backend-crm={value}")
        assert "need --sandbox" in run.err
        assert_refused_without_the_key(run, key)
    assert "looks like an API key" in run_cli("serve", "--secret", f"frontdesk-backend-{key}=a").err
