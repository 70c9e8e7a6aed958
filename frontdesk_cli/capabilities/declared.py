"""All that a capabilities file declares, once its services have been read."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from frontdesk.capabilities.clients import AwsClients
from frontdesk.capabilities.declarations import Capability
from frontdesk.capabilities.executors.credentials import CredentialCache
from frontdesk.gateway.services import Services
from frontdesk_cli.capabilities.backends import check_backend
from frontdesk_cli.capabilities.file import CapabilitiesFile
from frontdesk_cli.capabilities.importing.candidates import ServiceError
from frontdesk_cli.capabilities.importing.declaration import ServiceDeclaration
from frontdesk_cli.capabilities.importing.service import ImportedService, import_service


@dataclass(frozen=True)
class Declared:
    file: CapabilitiesFile
    services: list[ImportedService]

    @property
    def capabilities(self) -> dict[str, Capability]:
        imported = [capability for service in self.services for capability in service.capabilities]
        return {capability.capability_key: capability for capability in (*self.file.capabilities, *imported)}

    def service_reports(self) -> list[str]:
        return [line for service in self.services for line in service.report()]


def read_services(file: CapabilitiesFile, stack: Services | None, *, allow_loopback: bool) -> Declared:
    """Raises a UserError that names each service which cannot be imported."""
    credentials = None
    if stack:
        credentials = CredentialCache(AwsClients(stack.client))
    taken_keys = {capability.capability_key for capability in file.capabilities}
    services = []
    errors = []
    for index, declaration in enumerate(file.services):
        try:
            _check_reachable(declaration, stack, allow_loopback=allow_loopback)
            service = import_service(declaration, file.path.parent, credentials)
            for capability in service.capabilities:
                if capability.capability_key in taken_keys:
                    raise ServiceError("name", f"{capability.capability_key} is declared twice. Exclude it here.")
                taken_keys.add(capability.capability_key)
            services.append(service)
        except ServiceError as error:
            errors.append((("services", index, error.field), str(error)))
    if errors:
        raise file.refusal(errors)
    return Declared(file, services)


def _check_reachable(service: ServiceDeclaration, stack: Services | None, *, allow_loopback: bool) -> None:
    if urlsplit(service.address).scheme == "http" and not allow_loopback:
        raise ServiceError("mcp" if service.mcp else "url", "Must be an https:// URL. Only a sandbox takes plain HTTP.")
    if stack and service.secret:
        check = check_backend(stack, "secret", service.secret)
        if check and check.is_missing:
            advice = "Create it in Secrets Manager."
            if allow_loopback:
                advice = f"Start the sandbox with `--secret {service.secret}=VALUE`."
            raise ServiceError("secret", f"{check.message} {advice}")
