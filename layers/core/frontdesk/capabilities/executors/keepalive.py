"""TCP keep-alive for calls to backends.

A call can be silent for 14 minutes. NAT gateways and load balancers drop a connection that is idle for about 6,
and the reply is then lost. The operating system sends its first probe only after 2 hours, unless told otherwise.
"""

import socket

PROBE_SECONDS = 60


def keepalive_options() -> list[tuple[int, int, int]]:
    """Return the arguments for `setsockopt` that make a silent connection send a probe every minute."""
    options = [(int(socket.SOL_SOCKET), int(socket.SO_KEEPALIVE), 1)]
    # Lambda has both options. A sandbox may run on a system that lacks them.
    for name in ("TCP_KEEPIDLE", "TCP_KEEPINTVL"):
        if hasattr(socket, name):
            options.append((socket.IPPROTO_TCP, getattr(socket, name), PROBE_SECONDS))
    return options
