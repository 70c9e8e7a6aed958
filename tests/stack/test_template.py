"""What the template promises that no emulator acts on, and that the manual and the pins keep up with it."""

import json
import re
import tomllib

import botocore.compat
import pytest
import yaml
from packaging.requirements import Requirement

from frontdesk_cli.checking import account, outside
from tests.support.manual import first_column, page
from tests.support.tools import ROOT


class Loader(yaml.SafeLoader):
    """Reads `!Ref Api` as "Api", and leaves other intrinsic functions unread."""


Loader.add_multi_constructor("!", lambda loader, tag, node: node.value)
TEMPLATE = yaml.load((ROOT / "template.yaml").read_bytes(), Loader)


def resources(*kinds):
    return {name: found for name, found in TEMPLATE["Resources"].items() if found["Type"] in kinds}


def test_no_deletion_or_replacement_can_take_data():
    stores = resources("AWS::S3::Bucket", "AWS::DynamoDB::Table").values()
    assert {(store["DeletionPolicy"], store["UpdateReplacePolicy"]) for store in stores} == {
        ("RetainExceptOnCreate", "Retain")
    }
    for table in resources("AWS::DynamoDB::Table").values():
        assert table["Properties"]["PointInTimeRecoverySpecification"] == {"PointInTimeRecoveryEnabled": True}


def test_only_derived_files_and_task_payloads_expire():
    buckets = resources("AWS::S3::Bucket").values()
    rules = [rule for bucket in buckets for rule in bucket["Properties"]["LifecycleConfiguration"]["Rules"]]
    assert {rule["Prefix"] for rule in rules if "ExpirationInDays" in rule} == {"derived/", "tasks/"}


def test_a_message_stays_hidden_for_six_runs_of_the_worker():
    queue, worker = (TEMPLATE["Resources"][name]["Properties"] for name in ["TaskQueue", "WorkerFunction"])
    assert queue["VisibilityTimeout"] >= 6 * worker["Timeout"]


def test_the_api_answers_at_the_root_and_logs_one_line_of_json():
    stage = TEMPLATE["Resources"]["Stage"]["Properties"]
    assert stage["StageName"] == "$default"
    line = stage["AccessLogSettings"]["Format"]
    assert "\n" not in line
    watched = re.findall(r"\$\.(\w+)", TEMPLATE["Resources"]["ThrottledRequests"]["Properties"]["FilterPattern"])
    assert json.loads(line).keys() >= {"request_id", *watched}


def test_throttles_are_told_from_a_keys_own_429_by_lambdas_status_and_not_the_functions():
    line = json.loads(TEMPLATE["Resources"]["Stage"]["Properties"]["AccessLogSettings"]["Format"])
    assert line["lambda_status"] == "$context.integration.integrationStatus"


def test_both_buckets_refuse_everyone_without_tls():
    policies = resources("AWS::S3::BucketPolicy").values()
    statements = [each for policy in policies for each in policy["Properties"]["PolicyDocument"]["Statement"]]
    assert [(each["Effect"], each["Condition"]) for each in statements] == [
        ("Deny", {"Bool": {"aws:SecureTransport": "false"}})
    ] * 2


def test_a_browser_may_follow_a_signed_link_to_either_bucket():
    for bucket in resources("AWS::S3::Bucket").values():
        [rule] = bucket["Properties"]["CorsConfiguration"]["CorsRules"]
        assert rule["AllowedOrigins"] == ["*"]
        assert "GET" in rule["AllowedMethods"]


def test_an_update_changes_each_handler_in_the_same_step_as_its_layer():
    for function in resources("AWS::Serverless::Function").values():
        module, _, name = function["Properties"]["Handler"].rpartition(".")
        source = ROOT / "layers/core" / f"{module.replace('.', '/')}.py"
        assert re.search(rf"^(def )?{name}\b", source.read_text(encoding="utf-8"), re.MULTILINE)


def test_no_layer_version_outlives_its_use():
    layers = resources("AWS::Serverless::LayerVersion").values()
    assert {layer["Properties"].get("RetentionPolicy") for layer in layers} == {"Delete"}


def test_busy_workers_leave_half_of_a_new_accounts_ten_functions_for_requests():
    workers_and_backends = 2 * TEMPLATE["Parameters"]["WorkerConcurrency"]["Default"]
    sweep = 1
    assert workers_and_backends + sweep <= 5


def test_no_rate_can_be_set_that_api_gateway_refuses_as_a_burst_limit():
    parameter = TEMPLATE["Resources"]["Stage"]["Properties"]["DefaultRouteSettings"]["ThrottlingBurstLimit"]
    assert TEMPLATE["Parameters"][parameter]["MaxValue"] <= 5000


def test_the_dashboard_shows_every_metric_in_the_manual():
    widgets = json.loads(TEMPLATE["Resources"]["Dashboard"]["Properties"]["DashboardBody"])["widgets"]
    assert [metric for metric in first_column("operating.md", "Metrics") if metric not in str(widgets)] == []


def test_the_manual_lists_every_parameter_with_its_default():
    listed = dict(re.findall(r"^\| `(\w+)` \| ?`?([^`|]*)`? \|", page("deploying.md"), re.MULTILINE))
    assert listed == {name: str(parameter["Default"]) for name, parameter in TEMPLATE["Parameters"].items()}


def test_the_manual_lists_every_alarm_and_check():
    assert first_column("operating.md", "Alarms") == list(resources("AWS::CloudWatch::Alarm"))
    assert first_column("operating.md", "Check a deployment") == ["reachable", *outside.CHECKS, *account.CHECKS]


@pytest.fixture(scope="module")
def pins():
    texts = [path.read_text(encoding="utf-8") for path in (ROOT / "layers/packages").glob("*.txt")]
    return dict(line.split("==") for text in texts for line in text.splitlines() if not line.startswith("#"))


@pytest.fixture(scope="module")
def requirements():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = [*project["dependencies"], *(line for extra in project["optional-dependencies"].values() for line in extra)]
    return {requirement.name: requirement.specifier for requirement in map(Requirement, lines)}


def test_the_layers_hold_versions_that_the_package_accepts(pins, requirements):
    assert [name for name in pins.keys() & requirements.keys() if pins[name] not in requirements[name]] == []


def test_the_command_can_read_the_profiles_of_aws_login_and_the_layers_do_not_pay_for_it(pins):
    assert botocore.compat.EC is not None  # botocore signs a login's refresh with this part of awscrt.
    assert "awscrt" not in pins


def test_the_layers_open_an_index_with_the_engine_that_wrote_it(pins, requirements):
    assert str(requirements["tantivy"]) == f"=={pins['tantivy']}"
