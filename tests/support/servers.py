"""What the tests' own servers on loopback share."""

import ssl
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class QuietHandler(BaseHTTPRequestHandler):
    """Logs nothing, and lets a caller hang up."""

    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):
            super().handle()

    def start(self, status, **headers):
        """Send the status and the headers. An underscore in a header's name stands for a hyphen."""
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def reply(self, status, body=b"", **headers):
        self.start(status, **headers)
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def in_background(server):
    """Have a server answer in a thread, and close it when the context ends."""
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def tls_context(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    return context


def http_server(handler, certificate=None):
    """Return a context in which a server answers on a free port. With a certificate, it speaks HTTPS."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    if certificate:
        server.socket = tls_context(certificate).wrap_socket(server.socket, server_side=True)
    return in_background(server)
