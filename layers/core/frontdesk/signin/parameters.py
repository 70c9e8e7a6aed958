"""Reading the parameters of a query string or a form."""

from urllib.parse import parse_qsl

from frontdesk.signin.errors import OAuthError

MAX_PARAMETERS = 50


def parse_parameters(encoded: bytes) -> dict[str, str]:
    """An empty parameter counts as absent, and none may have two values (RFC 6749, section 3.1)."""
    try:
        pairs = parse_qsl(encoded.decode(), errors="strict", max_num_fields=MAX_PARAMETERS)
    except ValueError:
        raise OAuthError("invalid_request", "The parameters are too many, or are not UTF-8.") from None
    parameters: dict[str, str] = {}
    for name, value in pairs:
        if parameters.setdefault(name, value) != value:
            raise OAuthError("invalid_request", "A parameter has two different values.")
    return parameters


def required(parameters: dict[str, str], name: str) -> str:
    if name not in parameters:
        raise OAuthError("invalid_request", f"The parameter {name} is missing.")
    return parameters[name]
