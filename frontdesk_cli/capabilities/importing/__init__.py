"""Turning a service's OpenAPI description, or its MCP tools, into capabilities. This happens only in a sync."""
