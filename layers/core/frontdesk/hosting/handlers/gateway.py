"""The Lambda handler for the gateway, which answers every request under /api/open."""

# ruff: noqa: E402
from frontdesk.hosting import startup

startup.before_imports()

from frontdesk.gateway.app import gateway_app
from frontdesk.gateway.services import Services
from frontdesk.hosting import sam_local
from frontdesk.hosting.http import http_handler
from frontdesk.hosting.telemetry import log_as_json, record
from frontdesk.web.app import App


def _assemble() -> App:
    if sam_local.is_active():
        sam_local.use_sandbox()
    return gateway_app(Services.from_environment(), record=record)


log_as_json("gateway")
handler = http_handler(_assemble)
startup.after_imports()
