"""CloudFormation's rules for an update, which ministack does not apply, checked with AWS's resource schemas."""

import pytest
from cfnlint.decode import cfn_yaml
from cfnlint.schema import PROVIDER_SCHEMA_MANAGER

from tests.support.tools import ROOT
from tests.upgrade.released import released_file

pytestmark = pytest.mark.services

TRANSFORMED = {"AWS::Serverless::Function": "AWS::Lambda::Function"}
LAYER = "AWS::Serverless::LayerVersion"  # A layer is meant to be replaced whenever its content changes.


@pytest.fixture(scope="module")
def old():
    return cfn_yaml.loads(released_file("template.yaml"))


@pytest.fixture(scope="module")
def new():
    return cfn_yaml.load(ROOT / "template.yaml")


def replacing_properties(kind):
    schema = PROVIDER_SCHEMA_MANAGER.get_resource_schema("us-east-1", TRANSFORMED.get(kind, kind)).schema
    paths = schema.get("createOnlyProperties", []) + schema.get("conditionalCreateOnlyProperties", [])
    return {path.split("/")[2] for path in paths}


def identity(resource):
    """What must stay the same for CloudFormation to keep a resource."""
    names = replacing_properties(resource["Type"])
    fixed = {name: value for name, value in resource.get("Properties", {}).items() if name in names}
    return resource["Type"], resource.get("Condition"), fixed


def test_no_resource_is_removed_or_replaced(old, new):
    assert "KeySchema" in replacing_properties("AWS::DynamoDB::Table")
    kept = {name: identity(resource) for name, resource in old["Resources"].items() if resource["Type"] != LAYER}
    assert {name: identity(new["Resources"][name]) for name in kept} == kept


def test_a_table_keeps_its_indexes_and_gains_at_most_one(old, new):
    for name, resource in old["Resources"].items():
        if resource["Type"] == "AWS::DynamoDB::Table":
            before, after = resource["Properties"], new["Resources"][name]["Properties"]
            old_indexes, new_indexes = (table.get("GlobalSecondaryIndexes", []) for table in (before, after))
            assert [index for index in old_indexes if index not in new_indexes] == []
            assert len(new_indexes) - len(old_indexes) <= 1
            assert after.get("LocalSecondaryIndexes") == before.get("LocalSecondaryIndexes")


def test_a_stacks_parameters_stay_valid_and_new_ones_need_no_value(old, new):
    assert [name for name, parameter in new["Parameters"].items() if "Default" not in parameter] == []
    for name, before in old["Parameters"].items():
        after = new["Parameters"][name]
        assert after.get("AllowedPattern") == before.get("AllowedPattern")
        for value in before.get("AllowedValues", [before["Default"]]):
            assert value in after.get("AllowedValues", [value])
            if after["Type"] == "Number":
                assert after.get("MinValue", 0) <= int(value) <= after.get("MaxValue", int(value))
