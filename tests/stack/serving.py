"""A WSGI app on a loopback port."""

from contextlib import contextmanager

from werkzeug.serving import make_server

from tests.support.servers import in_background


@contextmanager
def serving(app):
    with in_background(make_server("127.0.0.1", 0, app)) as server:
        yield f"http://127.0.0.1:{server.port}"
