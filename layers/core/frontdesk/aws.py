"""The one place that makes AWS clients. It uses botocore alone, since boto3 would only add to a cold start."""

import json
from functools import cache
from typing import Any

from botocore.config import Config
from botocore.configprovider import ConfiguredEndpointProvider
from botocore.loaders import Loader
from botocore.session import Session

from frontdesk import VERSION
from frontdesk.dynamodb import skip_repeated_work

# Three attempts that all time out still end inside API Gateway's 30 s.
DEFAULTS: dict[str, Any] = {
    "connect_timeout": 2,
    "read_timeout": 5,
    "retries": {"mode": "standard", "total_max_attempts": 3},
    "max_pool_connections": 32,
    "tcp_keepalive": True,
    "user_agent": f"frontdesk/{VERSION}",  # botocore would put its own together twice for each call.
}


def new_session(profile: str | None = None, region: str | None = None) -> Session:
    """Return a session that reads credentials and endpoints afresh. Sessions share only the parsed service models."""
    session = Session(profile=profile)
    session.register_component("data_loader", _loader())
    if region:
        session.set_config_variable("region", region)
    return session


def client(service: str, *, session: Session | None = None, endpoint_url: str | None = None, **config: Any) -> Any:
    """`config` takes the settings of `botocore.config.Config`. A client is slow to make and safe to share."""
    session = session or new_session()
    if service == "s3":
        # By default botocore presigns for the global host, and with SigV2, which leaves the length unsigned.
        configured = ConfiguredEndpointProvider(session.full_config, session.get_scoped_config(), service).provide()
        style = "path" if endpoint_url or configured else "virtual"
        config = {"signature_version": "s3v4", "s3": {"addressing_style": style}} | config
    made = session.create_client(service, endpoint_url=endpoint_url, config=Config(**DEFAULTS | config))
    if service == "dynamodb":
        skip_repeated_work(made)
    return made


def error_code(error: Exception) -> str:
    """Return the service's name for a failure, such as NoSuchKey, or "" if the service gave no answer."""
    response = getattr(error, "response", None) or {}
    return str(response.get("Error", {}).get("Code", ""))


def failure_name(error: Exception) -> str:
    """Return the service's name for a failure, or else the exception's. Neither holds a bucket, a key or a payload."""
    return error_code(error) or type(error).__name__


def secret_text(reply: dict[str, Any]) -> str:
    """Read a reply of GetSecretValue. The AWS console saves a JSON object by default, so its only value counts too."""
    stored = str(reply.get("SecretString", ""))
    try:
        parsed = json.loads(stored)
    except ValueError:
        return stored.strip()
    if not isinstance(parsed, dict):
        return stored.strip()
    match list(parsed.values()):
        case [str(only_value)]:
            return only_value.strip()
    return ""


@cache
def _loader() -> Loader:
    return Loader()
