"""One operation of an OpenAPI description, as a capability."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from build_index.diagnostics import SourceError
from build_index.openapi.model import Api, ApiOperation, Parameter
from build_index.openapi.values import as_mapping
from frontdesk.capabilities.upstream.endpoints import SAFE_METHODS, HttpOperation, HttpParameter
from frontdesk.capabilities.upstream.guards import METHOD_OVERRIDE_FIELD
from frontdesk.capabilities.upstream.http_requests import BODY, PATH_VARIABLE
from frontdesk.capabilities.upstream.styles import STYLES
from frontdesk_cli.capabilities.importing.bodies import ChosenBody, choose_body, response_shape
from frontdesk_cli.capabilities.importing.candidates import NotImportable, ServiceOffer
from frontdesk_cli.capabilities.importing.declaration import ServiceDeclaration
from frontdesk_cli.capabilities.importing.headers import reply_headers
from frontdesk_cli.capabilities.importing.inputs import check_apart_from_fixed, fitted_input_schema, fixed_properties
from frontdesk_cli.capabilities.importing.paths import PathTable
from frontdesk_cli.capabilities.importing.schemas import JsonSchema, SchemaConverter, nested_property_names
from frontdesk_cli.capabilities.importing.withheld import field_rules

HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
# Frontdesk sets these itself, or they would change how a request is framed.
MANAGED_HEADERS = re.compile(
    r"accept|accept-encoding|authorization|connection|content-(type|length|encoding)|expect|frontdesk-.*|host"
    r"|keep-alive|te|trailer|transfer-encoding|upgrade|user-agent"
)
# These could send a request elsewhere, or make it pass for another's. Only `fixed` can set them.
OWNER_ONLY_HEADERS = re.compile(
    r"cookie|forwarded|proxy-.*|x-forwarded-.*|x-(host|real-ip|original-ur[il]|rewrite-url)|x-(http-)?method(-override)?"
)


@dataclass(frozen=True)
class OperationImporter:
    service: ServiceDeclaration
    api: Api
    paths: PathTable
    offer: ServiceOffer

    def fields(self, operation: ApiOperation) -> dict[str, Any]:
        """Raises NotImportable."""
        try:
            return self._fields(operation)
        except SourceError as error:
            raise NotImportable(str(error)) from error

    def _fields(self, operation: ApiOperation) -> dict[str, Any]:
        self._check_route(operation)
        references = self.api.references
        body = choose_body(references, operation.body)
        parameters = self._parameters(operation, has_body=body is not None)
        fixed_in_body = {}
        if body:
            fixed_in_body = fixed_properties(self.service, references, body.content.schema)
        if fixed_in_body and body and body.kind in {"text", "file"}:
            raise NotImportable("its body is not JSON or a form, so `fixed` cannot set its fields")

        def build(converter: SchemaConverter) -> JsonSchema:
            return _input_schema(converter, parameters, body, list(fixed_in_body))

        response = response_shape(references, operation)
        credential_names = self._credential_names(operation)
        headers = reply_headers(references, operation, [*credential_names, self.service.header or "Authorization"])
        self.offer.secret_headers.update(headers.secret)
        hidden_names = [parameter.name for parameter in operation.parameters if parameter.hidden]
        frozen = HttpOperation(
            method=operation.method,
            path=operation.path,
            parameters=[frozen for _, frozen in parameters],
            other_paths=self.paths.more_specific_paths(operation.method, operation.path),
            reserved_names=[*credential_names, *hidden_names],
            response_headers=headers.passed,
            accept=response.accept,
            returns_file=response.returns_file,
            redirects=[int(each.status) for each in operation.responses if re.fullmatch(r"3\d\d", each.status)],
        )
        if body:
            frozen.body = body.frozen({name: self.service.fixed[fixed] for name, fixed in fixed_in_body.items()})
        is_safe = operation.method in SAFE_METHODS
        return {
            "displayName": operation.summary or operation.id or operation.label,
            "description": "\n\n".join(dict.fromkeys(filter(None, [operation.summary, operation.description]))),
            "categoryName": next(iter(operation.tags), self.api.title),
            "status": "DEPRECATED" if operation.deprecated else "ACTIVE",
            "inputSchema": fitted_input_schema(build, references, self.offer, operation.label),
            "outputSchema": response.schema,
            "idempotent": is_safe,
            "readOnly": is_safe,
            "destructive": not is_safe,  # Even a POST can cancel or refund, and a description does not say.
            "executor": {"operation": frozen, "fieldRules": field_rules(references, _written_schema(parameters, body))},
        }

    def _check_route(self, operation: ApiOperation) -> None:
        if operation.method == "TRACE":
            raise NotImportable("TRACE would return the request's own secret")
        literal = PATH_VARIABLE.sub("x", operation.path)
        has_dot_segment = not {".", ".."}.isdisjoint(unquote(literal).split("/"))
        if not re.fullmatch(r"/(?!/)[^?#{}\\]*", literal) or has_dot_segment:
            raise NotImportable("its path must start with one /, and have no query, fragment or dot segment")
        own_servers = {server.url for server in operation.servers}
        shared_servers = {self.service.address.rstrip("/"), *(server.url for server in self.api.servers)}
        if own_servers and own_servers.isdisjoint(shared_servers):
            raise NotImportable(f"it has a server of its own, {min(own_servers)}. Declare that as another service")

    def _credential_names(self, operation: ApiOperation) -> list[str]:
        names = {credential.scheme.parameter for choice in operation.security for credential in choice}
        return sorted(names - {""})

    def _parameters(self, operation: ApiOperation, *, has_body: bool) -> list[tuple[Parameter, HttpParameter]]:
        """Return each parameter that is sent, as it is described and as it is frozen."""
        variables = PATH_VARIABLE.findall(operation.path)
        declared = {parameter.name: parameter for parameter in operation.parameters if parameter.location == "path"}
        in_path = [declared.get(name) or _undeclared_variable(name) for name in dict.fromkeys(variables)]
        elsewhere = [parameter for parameter in operation.parameters if parameter.location != "path"]
        allows_slash = self.paths.variable_that_allows_slash(operation.method, operation.path)

        taken = {BODY} if has_body else set()
        sent = []
        for parameter in [*in_path, *elsewhere]:
            if not self._is_sent(operation, parameter):
                continue
            frozen = _frozen_parameter(parameter)
            fixed_name = self.service.fixed_name_for(parameter.name)
            if fixed_name:
                frozen.fixed = self.service.fixed[fixed_name]
                # The owner's own value may have any number of segments, but a person can choose their name.
                frozen.allows_slash = "{caller.subject}" not in str(frozen.fixed)
            else:
                self._check_no_fixed_field(parameter)
                frozen.allows_slash = parameter.location == "path" and parameter.name == allows_slash
                frozen.input_name = parameter.name
                while frozen.input_name in taken:
                    frozen.input_name = f"{parameter.location}_{frozen.input_name}"
                taken.add(frozen.input_name)
            sent.append((parameter, frozen))
        return sent

    def _is_sent(self, operation: ApiOperation, parameter: Parameter) -> bool:
        header = ""
        if parameter.location == "header":
            header = _as_header(parameter.name)
            if MANAGED_HEADERS.fullmatch(header) or header == _as_header(self.service.header or ""):
                return False
            if not HEADER_NAME.fullmatch(header):
                raise NotImportable(f"{parameter.name!r} cannot be the name of a header")
        if self.service.fixed_name_for(parameter.name):
            return True
        credential_names = map(_as_header, self._credential_names(operation))
        is_credential = parameter.location != "path" and _as_header(parameter.name) in credential_names
        is_withheld = is_credential or parameter.name == METHOD_OVERRIDE_FIELD or OWNER_ONLY_HEADERS.fullmatch(header)
        if not (parameter.hidden or is_withheld):
            return True
        if parameter.required:
            raise NotImportable(f"it requires {parameter.name}, which an agent may not set. Set it with `fixed`")
        return False

    def _check_no_fixed_field(self, parameter: Parameter) -> None:
        if not self.service.fixed:
            return
        check_apart_from_fixed(self.service, parameter.name)
        # As the items of a list, the parameter's own properties count as nested too.
        for name in sorted(nested_property_names(self.api.references, {"items": parameter.schema})):
            if self.service.overlaps_fixed(name):
                raise NotImportable(f"{name} occurs inside its parameter {parameter.name}, where `fixed` cannot set it")


def _as_header(name: str) -> str:
    """CGI and WSGI servers read an underscore in a header's name as a hyphen."""
    return name.lower().replace("_", "-")


def _undeclared_variable(name: str) -> Parameter:
    """Many descriptions forget to declare a variable of the path, and its meaning is clear."""
    return Parameter(
        name=name,
        location="path",
        description="",
        required=True,
        deprecated=False,
        hidden=False,
        style="simple",
        explode=False,
        media_type="",
        schema={"type": "string"},
        examples=(),
    )


def _frozen_parameter(parameter: Parameter) -> HttpParameter:
    if parameter.style not in STYLES[parameter.location]:
        raise NotImportable(f"its {parameter.location} parameter {parameter.name} has the style {parameter.style}")
    fields = {name: getattr(parameter, name) for name in ("name", "location", "style", "explode")}
    return HttpParameter(**fields, media_type=parameter.media_type or None)


def _written_schema(parameters: list[tuple[Parameter, HttpParameter]], body: ChosenBody | None) -> JsonSchema:
    """Return the whole input in the description's own schemas.

    Each is the member of an `anyOf`, so that a marker on a schema as a whole does not withhold a value that is offered.
    """
    schemas = {frozen.input_name: parameter.schema for parameter, frozen in parameters if frozen.input_name is not None}
    if body:
        schemas[BODY] = body.content.schema
    return {"properties": {name: {"anyOf": [schema]} for name, schema in schemas.items()}}


def _input_schema(
    converter: SchemaConverter,
    parameters: list[tuple[Parameter, HttpParameter]],
    body: ChosenBody | None,
    fixed_in_body: list[str],
) -> JsonSchema:
    properties = {}
    required = []
    for parameter, frozen in parameters:
        if frozen.input_name is None:
            continue
        properties[frozen.input_name] = converter.described(converter.convert(parameter.schema), parameter.description)
        if parameter.required:
            required.append(frozen.input_name)
    if body:
        properties[BODY] = body.input_schema(converter, fixed_in_body)
        is_complete_without_input = bool(fixed_in_body) and not as_mapping(properties[BODY]).get("required")
        if body.body.required and not is_complete_without_input:
            required.append(BODY)
    schema: JsonSchema = {"type": "object", "properties": properties, "additionalProperties": False}
    if required:
        schema["required"] = required
    return schema
