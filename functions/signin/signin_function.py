"""Lambda requires a package for each function. The template names the handler in the layer, and never runs this."""

from frontdesk.hosting.handlers.signin import handler

__all__ = ["handler"]
