"""What the importers of both kinds of service do for an input's schema."""

from collections.abc import Callable
from typing import Any

from build_index.openapi.references import Resolver
from build_index.openapi.values import as_mapping, is_true
from frontdesk_cli.capabilities.importing.candidates import NotImportable, ServiceOffer
from frontdesk_cli.capabilities.importing.declaration import ServiceDeclaration
from frontdesk_cli.capabilities.importing.schemas import (
    JsonSchema,
    SchemaConverter,
    fitted,
    nested_property_names,
    top_level_properties,
)

MAX_INPUT_SCHEMA_BYTES = 24_000  # An agent reads it whole.


def fitted_input_schema(
    build: Callable[[SchemaConverter], JsonSchema], references: Resolver, offer: ServiceOffer, label: str
) -> JsonSchema:
    schema, is_simplified = fitted(build, references, is_input=True, max_bytes=MAX_INPUT_SCHEMA_BYTES)
    if schema is None:
        raise NotImportable(f"its parameters alone take over {MAX_INPUT_SCHEMA_BYTES:,} bytes to describe")
    if is_simplified:
        offer.simplified.append(label)
    return schema


def fixed_properties(service: ServiceDeclaration, references: Resolver, schema: Any) -> dict[str, str]:
    """Return the name in `fixed` for each top-level property that it sets."""
    if not service.fixed:
        return {}
    for name in sorted(nested_property_names(references, schema)):
        if service.overlaps_fixed(name):
            raise NotImportable(f"{name} also occurs deeper in its input, where `fixed` cannot set it")
    fixed = {}
    for name, value in top_level_properties(references, schema).items():
        # A service ignores a read-only property, so setting one would scope nothing.
        if is_true(as_mapping(references.resolve(value)).get("readOnly")):
            continue
        fixed_name = service.fixed_name_for(name)
        if fixed_name:
            fixed[name] = fixed_name
        else:
            check_apart_from_fixed(service, name)
    return fixed


def check_apart_from_fixed(service: ServiceDeclaration, name: str) -> None:
    if service.overlaps_fixed(name):
        raise NotImportable(f"its {name} could override a name in `fixed`, which cannot set it")
