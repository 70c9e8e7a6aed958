"""Every docs tool, route and command, first and warm, over HTTP and through the Lambda adapter."""

import json
import statistics
import tempfile
from pathlib import Path

from benchmarks.docs import median_of
from benchmarks.harness import (
    QUIET,
    Connection,
    build,
    corpus,
    kit_parser,
    peak_megabytes,
    run_quietly,
    timed,
    tool_call,
)
from frontdesk.docs.app import docs_app
from frontdesk.docs.provider import LocalProvider, open_release
from frontdesk.hosting.http import http_handler
from tests.support.clients import lambda_event, rpc_message
from tests.support.processes import FRONTDESK, free_port, running

WARM_CALLS = 9
DOCUMENTS = [
    "/api/docs/pages.json",
    "/api/docs/navigation.json",
    "/",
    "/openapi.json",
    "/.well-known/mcp.json",
    "/.well-known/mcp/server-card.json",
    "/.well-known/ai-catalog.json",
    "/.well-known/api-catalog",
    "/.well-known/agent-skills/index.json",
    "/agent-readability.json",
    "/robots.txt",
    "/llms.txt",
    "/llms-full.txt",
]


def requests(release):
    """Return the requests to time, by name. Each is a path, and the message to post there or None."""
    files = open_release(release).files
    by_size = sorted(range(len(files.pages)), key=files.sizes.__getitem__)
    median_route, longest = (files.pages[by_size[at]].route for at in (len(by_size) // 2, -1))
    folder = median_route.rpartition("/")[0]
    messages = {
        "tools/list": rpc_message("tools/list"),
        "search_docs": tool_call("search_docs", query="change the default configuration"),
        "search_docs, with a prefix": tool_call("search_docs", query="change the default configuration", prefix=folder),
        "get_page": tool_call("get_page", route=median_route),
        "get_page, the longest": tool_call("get_page", route=longest),
        "get_page, unknown": tool_call("get_page", route="/no/such/configuration"),
        "list_pages": tool_call("list_pages"),
        "list_pages, with a prefix": tool_call("list_pages", prefix=folder),
        "get_navigation": tool_call("get_navigation"),
        "get_navigation, with a prefix": tool_call("get_navigation", prefix=folder),
        "resources/list": rpc_message("resources/list"),
        "resources/read": rpc_message("resources/read", {"uri": median_route}),
    }
    paths = {
        "/api/docs/search": "/api/docs/search?q=change+the+default+configuration",
        "/{route}.md": f"{median_route}.md",
        "/api/docs/pages/{route}.json": f"/api/docs/pages{median_route}.json",
    } | {path: path for path in DOCUMENTS}
    return {name: ("/mcp", message) for name, message in messages.items()} | {
        name: (path, None) for name, path in paths.items()
    }


def first_and_warm(send, *arguments):
    first, *warm = (timed(send, *arguments) * 1000 for _ in range(1 + WARM_CALLS))
    return {"first_ms": round(first, 2), "warm_ms": round(statistics.median(warm), 2)}


def over_http(release):
    """Start a new server for each request, so that each first call pays for all that it loads."""
    figures = {}
    peak = 0
    for name, request in requests(release).items():
        port = free_port()
        with running([*FRONTDESK, "serve", release, "--port", port], port, **QUIET) as server:
            connection = Connection(f"http://127.0.0.1:{port}")
            connection.send("/mcp", rpc_message("ping"))
            figures[name] = first_and_warm(connection.send, *request) | {"bytes": len(connection.send(*request))}
            peak = max(peak, peak_megabytes(server.pid))
    return figures, peak


class AlreadyStored(LocalProvider):
    """Leaves S3's time out: a document too large for Lambda is a redirect."""

    def store_large_reply(self, release, name, media_type, content):
        return f"https://bucket.example/{name}"


def through_lambda(release):
    figures = {}
    for name, (target, message) in requests(release).items():
        handler = http_handler(lambda: docs_app(AlreadyStored(open_release(release))))
        path, _, query = target.partition("?")
        event = lambda_event("POST" if message else "GET", path, message, query=query)
        figures[name] = first_and_warm(handler, event, None)
        status = handler(event, None)["statusCode"]
        if status not in {200, 307}:
            raise RuntimeError(f"{name} answered {status}")
    return figures


def commands(folder, release, scratch):
    lines = {
        "--help": ["--help"],
        "search": ["search", release, "change the default configuration"],
        "eval": ["eval", release, folder / "queries.jsonl"],
    }
    seconds = {
        name: median_of(lambda line=line: timed(run_quietly, [*FRONTDESK, *line])) for name, line in lines.items()
    }
    export = ["export", folder / "docs", "--out", scratch / "site", "--url", "https://agents.example"]
    return seconds | {"export": round(timed(run_quietly, [*FRONTDESK, *export]), 2)}


def measure(folder):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        release = scratch / "release"
        built = round(build(folder / "docs", release), 2)
        http, peak = over_http(release)
        seconds = {"build": built} | commands(folder, release, scratch)
        return {"http": http, "lambda": through_lambda(release), "commands_s": seconds, "peak_mb": peak}


if __name__ == "__main__":
    parser = kit_parser(__doc__)
    parser.add_argument("--sets", nargs="+", default=["vue-zh", "aws-large"])
    arguments = parser.parse_args()
    print(json.dumps({name: measure(corpus(arguments.kit, name)) for name in arguments.sets}))
