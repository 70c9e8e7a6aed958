"""Importing one service: choosing its operations, and reporting those that cannot become capabilities."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from jsonschema_rs import ValidationError

from frontdesk.capabilities.declarations import ExecutorConfig
from frontdesk.capabilities.executors.credentials import CredentialCache
from frontdesk.capabilities.executors.errors import BackendError
from frontdesk.capabilities.inputs import compile_schema
from frontdesk.capabilities.json_text import byte_size, compact_json
from frontdesk.capabilities.upstream.capability import ServiceCapability
from frontdesk.capabilities.upstream.http_requests import BODY
from frontdesk.problems import join_sentences, shorten
from frontdesk.suggestions import did_you_mean
from frontdesk.wording import counted, listed
from frontdesk_cli.capabilities.importing.candidates import (
    Importable,
    NotImportable,
    ServiceError,
    capability_keys,
    is_match,
    names_of,
)
from frontdesk_cli.capabilities.importing.declaration import ServiceDeclaration
from frontdesk_cli.capabilities.importing.mcp import read_mcp
from frontdesk_cli.capabilities.importing.openapi import read_openapi

MAX_DEFINITION_BYTES = 100_000  # An item in DynamoDB holds 400 KB.
MAX_ADVISED_TOOLS = 100
MAX_REASONS_SHOWN = 5
SECRET_TIMEOUT_SECONDS = 60


class SecretUnavailable(Exception):
    """The service's description needs a secret, and there is no stack to read it from."""


@dataclass
class ImportedService:
    declaration: ServiceDeclaration
    capabilities: list[ServiceCapability] = field(default_factory=list)
    chosen_keys: set[str] = field(default_factory=set)  # Those of the skipped operations too.
    withheld_keys: set[str] = field(default_factory=set)  # Those that the owner leaves out, or the description hides.
    skipped: dict[str, str] = field(default_factory=dict)  # The reason, by label.
    notes: list[str] = field(default_factory=list)

    def report(self) -> Iterator[str]:
        service = self.declaration
        chosen = len(self.capabilities) + len(self.skipped)
        if chosen:
            share = len(self.capabilities) * 1000 // chosen / 10  # It is rounded down, so 100% means all.
            total = counted(chosen, "tool" if service.mcp else "operation")
            yield f"{service.name}: {len(self.capabilities):,} of {total} imported ({share:g}%) for {service.address}"
        for label, reason in self.skipped.items():
            yield f"  Skipped {shorten(label)}: {reason.rstrip('.')}."
        for note in self.notes:
            yield f"  {note}"


def import_service(service: ServiceDeclaration, folder: Path, credentials: CredentialCache | None) -> ImportedService:
    """`folder` holds the capabilities file. There are no `credentials` without a stack. Raises ServiceError."""
    try:
        if service.mcp:
            offer = read_mcp(service, _secret_headers(service, credentials))
        else:
            offer = read_openapi(service, folder, partial(_secret_headers, service, credentials))
    except SecretUnavailable:
        note = f"{service.name} was not read, since that needs its secret. Use `capability sync --dry-run`."
        return ImportedService(service, notes=[note])

    imported = ImportedService(service, notes=offer.notes)
    candidates = dict(zip(capability_keys(service.name, offer.candidates), offer.candidates, strict=True))
    names = {key: names_of(candidate, key) for key, candidate in candidates.items()}
    chosen = _choose(imported, candidates, names)
    imported.chosen_keys = set(chosen)
    imported.withheld_keys = candidates.keys() - chosen.keys()
    for key, candidate in chosen.items():
        try:
            imported.capabilities.append(_capability(service, key, candidate))
        except NotImportable as reason:
            imported.skipped[candidate.label] = str(reason)
    if imported.capabilities:
        _withhold_unscoped(imported, chosen, names)
    if not imported.capabilities:
        raise ServiceError("name", join_sentences("Nothing could be imported.", *_reasons(imported), *imported.notes))
    if offer.secret_headers:
        headers = listed(sorted(offer.secret_headers))
        imported.notes.append(f"Agents do not get these headers of its replies, which can hold a secret: {headers}.")
    if offer.simplified:
        imported.notes.append(f"Deep fields are left for the service to check, in: {listed(offer.simplified)}.")
    if service.tools and len(imported.capabilities) > MAX_ADVISED_TOOLS:
        imported.notes.append(f"Some clients take only {MAX_ADVISED_TOOLS} tools. Grant each key only those it needs.")
    return imported


def _secret_headers(service: ServiceDeclaration, credentials: CredentialCache | None) -> dict[str, str]:
    if service.secret is None:
        return {}
    if credentials is None:
        raise SecretUnavailable
    config = ExecutorConfig.model_construct(secret=service.secret, header=service.header)
    try:
        return credentials.headers(config, time.monotonic() + SECRET_TIMEOUT_SECONDS)
    except BackendError as error:
        raise ServiceError("secret", str(error)) from error


def _choose(
    imported: ImportedService, candidates: dict[str, Importable], names: dict[str, list[str]]
) -> dict[str, Importable]:
    """Return the candidates that `include` and `exclude` leave, by key."""
    service = imported.declaration
    included = _keys_matching("include", service.include, names)
    excluded = _keys_matching("exclude", service.exclude, names)
    chosen = {key: candidate for key, candidate in candidates.items() if key in included and key not in excluded}
    hidden = [candidate.label for candidate in chosen.values() if candidate.hidden]
    if hidden:
        imported.notes.append(f"Left out, since the description marks them as internal or hidden: {listed(hidden)}.")
    return {key: candidate for key, candidate in chosen.items() if not candidate.hidden}


def _keys_matching(field_name: str, patterns: list[str], names: dict[str, list[str]]) -> set[str]:
    """A pattern that matches nothing is an error, because a misspelt exclusion would expose an operation."""
    keys = set()
    for pattern in patterns:
        matching = {key for key in names if is_match(pattern, names[key])}
        if not matching and pattern != "*":
            advice = did_you_mean(pattern, [name for each in names.values() for name in each])
            raise ServiceError(field_name, join_sentences(f"{shorten(pattern)!r} matches nothing.", advice))
        keys |= matching
    return keys


def _capability(service: ServiceDeclaration, key: str, candidate: Importable) -> ServiceCapability:
    fields: dict[str, Any] = candidate.fields() | service.capability_fields()
    title = " ".join(fields["displayName"].split()) or key
    fields |= {
        "capabilityKey": key,
        "displayName": shorten(title, 100),
        "description": shorten(fields["description"] or title, 2000),
        "categoryName": shorten(fields.get("categoryName") or service.name, 100),
        "executor": fields["executor"] | service.endpoint_fields(),
    }
    try:
        compile_schema(fields["inputSchema"])
    except ValidationError as error:
        raise NotImportable(f"its input is not a valid JSON Schema: {shorten(error.message)}") from error
    capability = ServiceCapability.model_validate(fields)
    if byte_size(capability.to_json()) > MAX_DEFINITION_BYTES:
        raise NotImportable(f"its definition is over {MAX_DEFINITION_BYTES:,} bytes")
    return capability


def _withhold_unscoped(imported: ImportedService, chosen: dict[str, Importable], names: dict[str, list[str]]) -> None:
    """`fixed` often keeps customers apart, so an operation that lacks one of its names needs the owner's own word."""
    service = imported.declaration
    importable = imported.capabilities
    for name in service.fixed:
        allowed = _keys_matching("unscoped", service.unscoped.get(name, []), names)
        without = {each.capability_key for each in importable if not _sets(service, each, name)}
        if len(without) == len(importable):
            inputs = [each for capability in importable for each in _input_names(capability)]
            missing = f"No imported operation has a parameter or a top-level field {name!r}."
            raise ServiceError("fixed", join_sentences(missing, did_you_mean(name, inputs), *_reasons(imported)))
        withheld = [key for key in chosen if key in without and key not in allowed]
        for key in withheld:
            imported.skipped.setdefault(chosen[key].label, f"it has no {name} for `fixed` to set")
        if withheld:
            example = compact_json(chosen[withheld[0]].id or chosen[withheld[0]].label)
            imported.notes.append(
                f"An operation without {name} could show one customer another's data. Put it in `exclude` or, if every "
                f"caller may use it as it is, add `unscoped: {{{compact_json(name)}: [{example}]}}`."
            )
    imported.capabilities = [each for each in importable if chosen[each.capability_key].label not in imported.skipped]


def _sets(service: ServiceDeclaration, capability: ServiceCapability, fixed_name: str) -> bool:
    return any(service.fixed_name_for(name) == fixed_name for name in capability.executor.fixed_values)


def _input_names(capability: ServiceCapability) -> list[str]:
    properties = capability.input_schema.get("properties", {})
    return [*properties, *properties.get(BODY, {}).get("properties", {})]


def _reasons(imported: ImportedService) -> list[str]:
    return [f"{label}: {reason}" for label, reason in imported.skipped.items()][:MAX_REASONS_SHOWN]
