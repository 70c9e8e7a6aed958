"""Capabilities imported from a service: what a sync freezes, and how an agent's input becomes a request.

Nothing here does I/O. The functions import this package only once they meet such a capability.
"""
