"""A docs site on loopback, whose replies a test sets and whose requests it can read."""

import hashlib
from contextlib import contextmanager

from build_index.fetching import client
from tests.support.servers import QuietHandler, http_server

_TYPES = {"md": "text/markdown", "txt": "text/plain", "xml": "application/xml", "gz": "application/gzip"}


def page(title, *links, head=""):
    anchors = " ".join(f'<a href="{link}">link</a>' for link in links)
    return f"<!doctype html><title>{title}</title>{head}<main><h1>{title}</h1><p>About {title}. {anchors}</p></main>"


def reply(status, body=b"", **headers):
    """Return a route with any status and headers. An underscore in a header's name stands for a hyphen."""

    def respond(handler):
        handler.reply(status, body, Content_Length=len(body), **headers)

    return respond


class Website:
    def __init__(self):
        self.url = ""
        self.routes = {}  # by path: the body, or a function of the request's handler
        self.fallback = lambda path: reply(404)
        self.log = []  # the path and status of each reply

    @property
    def paths(self):
        return [path for path, _ in self.log]


class _Handler(QuietHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):  # noqa: N802
        site = self.server.site
        route = site.routes.get(self.path) or site.fallback(self.path)
        if callable(route):
            route(self)
            return
        body = route.replace("ORIGIN", site.url).encode() if isinstance(route, str) else route
        etag = f'"{hashlib.sha256(body).hexdigest()}"'
        if self.headers["If-None-Match"] == etag:
            self.start(304)
        else:
            reply(200, body, ETag=etag, Content_Type=_TYPES.get(self.path.rpartition(".")[2], "text/html"))(self)

    def start(self, status, **headers):
        self.server.site.log.append((self.path, status))
        super().start(status, **headers)


@contextmanager
def website():
    with http_server(_Handler) as server:
        server.site = Website()
        server.site.url = f"http://127.0.0.1:{server.server_port}"
        yield server.site


def website_to_fetch(folder, monkeypatch):
    """Return a context with a website. A build then runs in the folder, has its own cache, and retries at once."""
    monkeypatch.chdir(folder)
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    monkeypatch.setattr(client, "FIRST_RETRY_SECONDS", 0.001)
    return website()
