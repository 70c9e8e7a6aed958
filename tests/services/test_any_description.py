"""Whatever a description holds, importing it never crashes, and what is imported keeps `fixed` and its secrets."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontdesk.access.caller import KeyKind
from frontdesk.capabilities.owner import TaskOwner
from frontdesk.capabilities.upstream.capability import ServiceCapability
from frontdesk.capabilities.upstream.guards import UnsafeInput
from frontdesk_cli.capabilities.importing.candidates import ServiceError
from frontdesk_cli.capabilities.importing.declaration import ServiceDeclaration
from frontdesk_cli.capabilities.importing.service import import_service
from tests.services.test_importing import URL, ref
from tests.support.services import description, operation, parameter

CALLER = TaskOwner(organisation="acme", key_id="k", kind=KeyKind.APP, subject="web", domain="acme/app/web")
NAMES = st.sampled_from(["a", "b", "tenant", "Tenant", "a[tenant]", "body", "", "é", "[", "$ref", "Host", "a b\n"])
JUNK = st.sampled_from([None, True, False, 0, -1, 1.5, 10**30, "", "(", "object", "binary", [], [None], {}, {"a": []}])
REFERENCES = st.sampled_from([ref("Node"), ref("Node"), ref("Gone"), {"$ref": "#"}, {"$ref": "#/paths"}, {"$ref": 3}])
VALUE_KEYWORDS = ["type", "format", "enum", "const", "default", "example", "pattern", "required", "nullable", "minimum"]
VALUE_KEYWORDS += ["exclusiveMinimum", "maxLength", "multipleOf", "readOnly", "x-internal", "description", "allOf"]
VALUE_KEYWORDS += ["properties", "items"]
MEDIA_TYPES = ["application/json", "application/x-www-form-urlencoded", "multipart/form-data", "text/plain", "*/*", "é"]


def containers(inner):
    def holding(keywords, values):
        return st.dictionaries(st.sampled_from(keywords), values, min_size=1, max_size=1)

    return (
        holding(["properties", "properties", "patternProperties"], st.dictionaries(NAMES, inner, max_size=3))
        | holding(["allOf", "anyOf", "oneOf", "prefixItems"], st.lists(inner, max_size=3))
        | holding(["items", "additionalProperties", "then"], inner)
        | st.tuples(inner, inner).filter(_are_mappings).map(lambda pair: pair[0] | pair[1])
    )


def _are_mappings(values):
    return all(isinstance(value, dict) for value in values)


SCHEMAS = st.recursive(
    st.dictionaries(st.sampled_from(VALUE_KEYWORDS), JUNK, max_size=2) | REFERENCES | JUNK, containers, max_leaves=6
)
PARAMETERS = st.fixed_dictionaries(
    {"name": NAMES, "in": st.sampled_from(["query", "path", "header", "cookie"]), "schema": SCHEMAS},
    optional={"style": st.sampled_from(["deepObject", "matrix", 3]), "required": JUNK, "x-internal": JUNK},
)
CONTENTS = st.dictionaries(st.sampled_from(MEDIA_TYPES), st.fixed_dictionaries({"schema": SCHEMAS}), max_size=2)
RESPONSES = st.dictionaries(
    st.sampled_from(["200", "302", "default"]),
    st.fixed_dictionaries({"content": CONTENTS, "headers": st.dictionaries(NAMES, SCHEMAS, max_size=1) | JUNK}),
    max_size=1,
)
OPERATIONS = st.fixed_dictionaries(
    {"parameters": st.lists(PARAMETERS, max_size=2)},
    optional={"requestBody": st.fixed_dictionaries({"content": CONTENTS}), "responses": RESPONSES, "operationId": JUNK},
)
# Each step wraps a schema, and a value that fits it, in one more level.
NESTINGS = [
    (lambda schema: {"properties": {"a": schema, "b": {}}}, lambda value: {"a": value}),
    (lambda schema: {"type": "array", "items": schema}, lambda value: [value]),
    (lambda schema: {"prefixItems": [schema]}, lambda value: [value]),
    (lambda schema: {"additionalProperties": schema}, lambda value: {"any": value}),
    (lambda schema: {"patternProperties": {".": schema}}, lambda value: {"7": value}),
    (lambda schema: {"allOf": [schema, {"properties": {"c": {}}}]}, lambda value: value),
    (lambda schema: {"oneOf": [{"type": "string"}, schema]}, lambda value: value),
]


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("descriptions")

    def capabilities(paths, schemas, **fields):
        document = description(paths, components={"schemas": schemas})
        (folder / "shop.json").write_text(json.dumps(document), encoding="utf-8")
        service = ServiceDeclaration(name="shop", openapi="shop.json", url=URL, **fields)
        stored = [capability.to_json() for capability in import_service(service, folder, None).capabilities]
        return [ServiceCapability.model_validate_json(text) for text in stored]

    return capabilities


@given(OPERATIONS, SCHEMAS, st.sampled_from([{}, {"tenant": "{caller.organisation}"}]))
def test_an_operation_is_imported_with_all_that_is_fixed_or_refused_with_a_reason(imported, described, node, fixed):
    capabilities = []
    with suppress(ServiceError):
        capabilities = imported({"/x/{a}": {"post": described}}, {"Node": node}, fixed=fixed)
    for capability in capabilities:
        assert set(capability.executor.fixed_values.values()) == set(fixed.values())
        assert capability.input_schema["additionalProperties"] is False
        with suppress(UnsafeInput):
            capability.check_request({"a": "1", "body": {"a": {"b": [1]}}}, CALLER)


@given(st.lists(st.sampled_from(NESTINGS), max_size=16), st.sampled_from(["readOnly", "x-internal", "x-hidden"]))
def test_a_withheld_property_is_neither_shown_nor_sent_however_it_is_nested(imported, nestings, marker):
    schema, guessed, allowed = ref("Node"), {"margin": 1}, {"note": 1}
    for nest_schema, nest_value in nestings:
        schema, guessed, allowed = nest_schema(schema), nest_value(guessed), nest_value(allowed)
    node = {"properties": {"margin": {marker: True}, "note": {}}}
    [capability] = imported({"/x": {"post": operation("x", parameter("a"), body=schema)}}, {"Node": node})
    assert "margin" not in json.dumps(capability.input_schema)
    capability.check_request({"body": allowed}, CALLER)
    with pytest.raises(UnsafeInput, match="margin"):
        capability.check_request({"body": guessed}, CALLER)
