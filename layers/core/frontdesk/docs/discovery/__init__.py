"""How agents and people find the docs: the well-known documents, llms.txt and the page at `/`."""

from frontdesk.docs.discovery.serving import routes, without_key

__all__ = ["routes", "without_key"]
