"""The paths of the gateway and of sign-in. This module imports nothing, so that commands start quickly."""

# API Gateway sends requests under this path to the gateway function, and all others to the docs function.
GATEWAY_PREFIX = "/api/open/"
GATEWAY_API = "/api/open/v1"
GATEWAY_MCP = f"{GATEWAY_API}/mcp"
GATEWAY_OPENAPI = f"{GATEWAY_API}/openapi.json"
TASK_CALLBACK = f"{GATEWAY_API}/callbacks/{{taskId}}"
# This is under the gateway's prefix, so that it can hide no page of the docs.
SIGN_IN_API = "/api/open/oauth"
RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
SERVER_METADATA = "/.well-known/oauth-authorization-server"
