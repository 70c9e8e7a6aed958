"""The paths of the gateway and of sign-in. This module imports nothing, so that commands start quickly."""

GATEWAY_API = "/api/open/v1"
GATEWAY_MCP = f"{GATEWAY_API}/mcp"
GATEWAY_OPENAPI = f"{GATEWAY_API}/openapi.json"
# This is under the gateway's prefix, so that it can hide no page of the docs.
SIGN_IN_API = "/api/open/oauth"
RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
SERVER_METADATA = "/.well-known/oauth-authorization-server"
