"""Checking that the functions and secrets which a file names exist."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from botocore.exceptions import ClientError

from frontdesk import aws
from frontdesk.capabilities.declarations import Capability
from frontdesk.gateway.services import Services


class BackendCheck(NamedTuple):
    message: str
    is_missing: bool  # Otherwise it could not be looked up.


def check_backend(services: Services, kind: Literal["function", "secret"], name: str) -> BackendCheck | None:
    """Return None if it exists."""
    try:
        if kind == "function":
            services.client("lambda").get_function_configuration(FunctionName=name)
        elif services.client("secretsmanager").describe_secret(SecretId=name).get("DeletedDate"):
            return BackendCheck(f"The secret {name} is scheduled for deletion.", is_missing=True)
    except ClientError as error:
        code = aws.error_code(error)
        if code == "ResourceNotFoundException":
            return BackendCheck(f"The {kind} {name} does not exist.", is_missing=True)
        return BackendCheck(f"The {kind} {name} could not be looked up ({code}).", is_missing=False)
    return None


def backend_warnings(services: Services, capabilities: Iterable[Capability]) -> list[str]:
    executors = [capability.executor for capability in capabilities]
    functions = {executor.function for executor in executors if executor.function}
    secrets = {executor.secret for executor in executors if executor.secret}
    checks = [check_backend(services, "function", name) for name in sorted(functions)]
    checks += [check_backend(services, "secret", name) for name in sorted(secrets)]
    return [check.message for check in checks if check]
