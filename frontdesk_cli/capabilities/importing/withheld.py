"""Finding every hidden or read-only property of an input, so that the gateway can refuse it."""

from typing import Any

from build_index.openapi.references import Resolver
from build_index.openapi.values import as_items, as_mapping, is_hidden
from frontdesk.capabilities.upstream.endpoints import FieldRules
from frontdesk.capabilities.upstream.guards import canonical_name, name_readings
from frontdesk.capabilities.upstream.withheld import reachable_rules
from frontdesk_cli.capabilities.importing.schemas import (
    JsonSchema,
    identity,
    is_left_out,
    reachable,
    top_level_properties,
)


def field_rules(references: Resolver, schema: Any) -> list[FieldRules]:
    """Return the rules of each schema that matters, the input's own first. Raises SourceError."""
    rules = _RuleReader(references).read(schema)
    withheld = {name for each in rules for name in each.withheld}
    for each in rules:
        each.offered = [name for name in each.offered if any(parts[0] in withheld for parts in name_readings(name))]
        if not each.offered:
            each.constants = {}
    return _only(rules, _leading_to_withheld_names(rules))


class _RuleReader:
    def __init__(self, references: Resolver) -> None:
        self._references = references
        self._indexes: dict[int, int] = {}  # By the identity of the schema.
        self._schemas: list[Any] = []

    def read(self, schema: Any) -> list[FieldRules]:
        self._index_of(schema)
        rules: list[FieldRules] = []
        while len(rules) < len(self._schemas):  # Reading a schema adds those that it contains.
            rules.append(self._rules_of(self._schemas[len(rules)]))
        return rules

    def _index_of(self, schema: Any) -> int:
        index = self._indexes.setdefault(identity(self._references, schema), len(self._schemas))
        if index == len(self._schemas):
            self._schemas.append(schema)
        return index

    def _rules_of(self, schema: Any) -> FieldRules:
        """The members of `allOf` are read as one schema, in which a property is withheld if any of them says so."""
        rules = FieldRules()
        left_out: set[str] = set()
        for fields in reachable(self._references, [schema], lambda fields: self._visible(fields.get("allOf"))):
            for name, value in as_mapping(fields.get("properties")).items():
                if is_left_out(self._references, value, "readOnly"):
                    left_out.add(name)
                else:
                    self._add_property(rules, name, value)
            rules.withheld += self._names_in_hidden_members(fields)
            others = [fields.get("additionalProperties"), *as_mapping(fields.get("patternProperties")).values()]
            rules.other_properties += [self._index_of(other) for other in others if isinstance(other, dict)]
            rules.members += [self._index_of(member) for member in self._members(fields)]
        rules.offered = sorted(set(rules.offered) - left_out)
        rules.withheld = sorted(set(map(canonical_name, [*rules.withheld, *left_out])))
        return rules

    def _add_property(self, rules: FieldRules, name: str, schema: Any) -> None:
        rules.offered.append(name)
        rules.properties.setdefault(canonical_name(name), []).append(self._index_of(schema))
        match self._references.resolve(schema):
            case {"const": str(constant)} | {"enum": [str(constant)]}:
                rules.constants[name] = constant

    def _members(self, fields: JsonSchema) -> list[Any]:
        """Return the other schemas that can describe the same value, or its items."""
        listed = [*as_items(fields.get("anyOf")), *as_items(fields.get("oneOf")), *as_items(fields.get("prefixItems"))]
        single = [fields.get(keyword) for keyword in ("items", "then", "else")]
        dependent = as_mapping(fields.get("dependentSchemas")).values()
        return self._visible([*listed, *single, *dependent])

    def _names_in_hidden_members(self, fields: JsonSchema) -> list[str]:
        members = [member for keyword in ("allOf", "anyOf", "oneOf") for member in as_items(fields.get(keyword))]
        hidden = [member for member in [*members, fields.get("items")] if self._is_hidden(member)]
        return [name for member in hidden for name in top_level_properties(self._references, member)]

    def _visible(self, schemas: Any) -> list[Any]:
        return [schema for schema in as_items(schemas) if isinstance(schema, dict) and not self._is_hidden(schema)]

    def _is_hidden(self, schema: Any) -> bool:
        return is_hidden(as_mapping(self._references.resolve(schema)))


def _leading_to_withheld_names(rules: list[FieldRules]) -> list[int]:
    parents: list[list[int]] = [[] for _ in rules]
    for index, each in enumerate(rules):
        for children in (each.members, each.other_properties, *each.properties.values()):
            for child in children:
                parents[child].append(index)
    starts = [index for index, each in enumerate(rules) if each.withheld or each.offered]
    return sorted(reachable_rules(starts, lambda index: parents[index]))


def _only(rules: list[FieldRules], kept: list[int]) -> list[FieldRules]:
    new_indexes = {old: new for new, old in enumerate(kept)}

    def renumbered(indexes: list[int]) -> list[int]:
        return [new_indexes[index] for index in indexes if index in new_indexes]

    for index in kept:
        each = rules[index]
        each.members = renumbered(each.members)
        each.other_properties = renumbered(each.other_properties)
        properties = {name: renumbered(indexes) for name, indexes in each.properties.items()}
        # A property that has no rules is listed only so that those for other properties do not apply to it.
        each.properties = {name: indexes for name, indexes in properties.items() if indexes or each.other_properties}
    return [rules[index] for index in kept]
