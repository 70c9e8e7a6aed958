"""The gateway's base path. This module imports nothing, so that commands which only call the gateway start quickly."""

GATEWAY_API = "/api/open/v1"
