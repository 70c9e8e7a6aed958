"""Base classes for the JSON that Frontdesk receives, sends and stores, and their JSON Schemas."""

from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer, WithJsonSchema, model_validator
from pydantic.alias_generators import to_camel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema, from_json


class Model(BaseModel):
    """Fields are snake_case in Python and camelCase in JSON. `to_json` leaves out those that are None."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,  # Build each validator on first use, so that a cold start skips unused models.
    )

    def to_json(self) -> str:
        return self.model_dump_json(exclude_none=True)


class Arguments(Model):
    """An operation's input. An unknown name is an error, so a misspelt filter is never dropped in silence."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_means_absent(cls, arguments: Any) -> Any:
        if isinstance(arguments, dict):
            return {name: value for name, value in arguments.items() if value is not None}
        return arguments


def decode_json_string(value: Any) -> Any:
    """Decode an object or a list that was sent as JSON inside a string, as some clients do."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return from_json(value, allow_inf_nan=False)
    return value


def _as_list(value: Any) -> Any:
    """Also accept a list as JSON text, or as items joined by commas."""
    value = decode_json_string(value)
    if not isinstance(value, str):
        return value
    return [item.strip() for item in value.split(",") if item.strip()]


StringList = Annotated[list[str], BeforeValidator(_as_list)]
JsonObject = Annotated[dict[str, Any], BeforeValidator(decode_json_string)]
# Clients expect a few fields to be present even when they are empty. With this type, "" is sent as null.
TextOrNull = Annotated[str, PlainSerializer(lambda text: text or None), WithJsonSchema({"type": ["string", "null"]})]


class PlainSchema(GenerateJsonSchema):
    """Generates schemas with no titles and no nulls. None means an absent field, and some clients reject `anyOf`."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        described = super().default_schema(schema)
        if described.get("default") is None:
            described.pop("default", None)
        return described

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def input_schema(arguments: type[Arguments]) -> dict[str, Any]:
    """Return the schema with every `$ref` inlined, since some clients send a referenced parameter as a string."""
    schema = arguments.model_json_schema(schema_generator=PlainSchema)
    definitions = schema.pop("$defs", {})

    def inline(node: Any) -> Any:
        if isinstance(node, list):
            return [inline(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            definition_name = node["$ref"].rpartition("/")[2]
            node = definitions[definition_name] | node
        return {key: inline(value) for key, value in node.items() if key != "$ref"}

    return {key: inline(value) for key, value in schema.items() if key not in {"title", "description"}}
