"""Finding the errors in a declared JSON Schema."""

from collections.abc import Iterator
from typing import Any

from jsonschema_rs import ValidationError

from frontdesk.capabilities.declarations import ASSET_FORMAT
from frontdesk.capabilities.inputs import compile_schema
from frontdesk.problems import shorten
from frontdesk.suggestions import did_you_mean
from frontdesk_cli.capabilities.document import ValuePath

# Each error is the path of the value that is wrong, and a message.
PathErrors = Iterator[tuple[ValuePath, str]]

# The value of each of these is a schema, or a list of schemas.
SCHEMA_KEYWORDS = """additionalItems additionalProperties allOf anyOf contains contentSchema else if items not oneOf
    prefixItems propertyNames then unevaluatedItems unevaluatedProperties""".split()  # noqa: SIM905
# The value of each of these maps names to schemas.
SCHEMA_MAP_KEYWORDS = ["$defs", "definitions", "dependencies", "dependentSchemas", "patternProperties", "properties"]
OTHER_KEYWORDS = """$anchor $comment $dynamicAnchor $dynamicRef $id $recursiveAnchor $recursiveRef $ref $schema const
    contentEncoding contentMediaType default dependentRequired deprecated description discriminator enum example
    examples exclusiveMaximum exclusiveMinimum format maxContains maximum maxItems maxLength maxProperties minContains
    minimum minItems minLength minProperties multipleOf pattern readOnly required title type uniqueItems
    writeOnly""".split()  # noqa: SIM905
KEYWORDS = [*SCHEMA_KEYWORDS, *SCHEMA_MAP_KEYWORDS, *OTHER_KEYWORDS]
FORMATS = f"""{ASSET_FORMAT} date date-time duration email hostname idn-email idn-hostname ipv4 ipv6 iri iri-reference
    json-pointer regex relative-json-pointer time uri uri-reference uri-template uuid""".split()


def schema_errors(schema: dict[str, Any]) -> PathErrors:
    yield from _misspellings(schema, ())
    try:
        compile_schema(schema)
    except ValidationError as error:
        message = f"Not a valid JSON Schema: {shorten(error.message, 400)}."
        if "regex" in error.message:
            message += " Patterns have no look-around or back-references."
        yield tuple(error.instance_path), message


def _misspellings(schema: Any, path: ValuePath) -> PathErrors:
    """JSON Schema ignores a misspelt keyword or format, which lets through the input that it was meant to stop."""
    if isinstance(schema, list):
        for index, member in enumerate(schema):
            yield from _misspellings(member, (*path, index))
    if not isinstance(schema, dict):
        return
    for keyword, value in schema.items():
        if keyword in SCHEMA_KEYWORDS:
            yield from _misspellings(value, (*path, keyword))
        elif keyword in SCHEMA_MAP_KEYWORDS and isinstance(value, dict):
            for name, member in value.items():
                yield from _misspellings(member, (*path, keyword, name))
        elif keyword == "format":
            yield from _misspelt_format(value, (*path, keyword))
        elif keyword not in KEYWORDS and not keyword.startswith("x-"):
            advice = did_you_mean(keyword, KEYWORDS) or "Start your own with x-, and quote text that has a comma."
            yield (*path, keyword), f"Not a JSON Schema keyword. {advice}"


def _misspelt_format(name: Any, path: ValuePath) -> PathErrors:
    """An unknown format such as `int32` is a harmless note. One that resembles a known format is a mistake."""
    if not isinstance(name, str) or name in FORMATS:
        return
    advice = did_you_mean(name.lower().replace("url", "uri"), FORMATS, cutoff=0.75)
    if advice:
        yield path, f"This format would not be checked. {advice}"
