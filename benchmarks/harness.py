"""What the benchmarks share: their inputs, a lean client, and the statistics."""

import argparse
import http.client
import json
import math
import os
import shutil
import statistics
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from tests.support.processes import FRONTDESK, running
from tests.support.tools import tool

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
DEPTH = 10
MCP_HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def kit_parser(description):
    parser = argparse.ArgumentParser(description=description)
    help = "the folder with tools/corpus, which unpacks a corpus, and tools/blume/serve, which runs Blume"
    parser.add_argument("--kit", type=lambda path: Path(path).resolve(), required=True, help=help)
    return parser


def corpus(kit, name):
    """Return the folder of a corpus, which has docs/ and queries.jsonl."""
    return Path(subprocess.check_output([kit / "tools/corpus", name], text=True).strip())


def debian_docs(kit, package):
    """Return the usr/share/doc folder of one of Debian's packages."""
    return Path(subprocess.check_output([kit / "tools/debian-docs", package], text=True).strip())


def labelled_queries(folder, name="queries.jsonl"):
    return [json.loads(line) for line in (folder / name).read_text(encoding="utf-8").splitlines()]


def postgres_manual(kit, copy):
    """Copy the manual, and return its queries. They are the entries of its own index, so that page is left out."""
    html = debian_docs(kit, "postgresql-doc-15") / "postgresql-doc-15/html"
    shutil.copytree(html, copy, ignore=shutil.ignore_patterns("bookindex.html"))
    return labelled_queries(kit / "corpora/queries", "postgres-index.jsonl")


def node_environment():
    return os.environ | {"PATH": f"{tool('node/bin')}{os.pathsep}{os.environ['PATH']}"}


def tool_call(name, **arguments):
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}


class Connection:
    """One kept-alive connection. A full client library would take longer than the calls that it times."""

    def __init__(self, url):
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=600)

    def send(self, path, message=None, key=None):
        body = None if message is None else json.dumps(message).encode()
        headers = MCP_HEADERS | ({"Authorization": f"Bearer {key}"} if key else {})
        self.connection.request("POST" if body else "GET", path, body, headers)
        reply = self.connection.getresponse()
        content = reply.read()
        if reply.status != 200:
            raise RuntimeError(f"{path} answered {reply.status}: {content[:300]}")
        return content

    def search(self, query):
        """Search for ten hits and return the reply's text blocks."""
        result = json.loads(self.send("/mcp", tool_call("search_docs", query=query, limit=DEPTH)))["result"]
        if result.get("isError"):
            raise RuntimeError(f"Searching for {query!r} failed: {result}")
        return [block["text"] for block in result["content"]]


@contextmanager
def searchable(command, port, **options):
    """Start a server. Yields it, a connection, and the seconds from its start to its first search answer."""
    started = time.perf_counter()
    with running(command, port, **QUIET, **options) as server:
        connection = Connection(f"http://127.0.0.1:{port}")
        connection.search("how do I get started")
        yield server, connection, time.perf_counter() - started


def timed(action, *arguments, **options):
    """Run an action and return how many seconds it took."""
    started = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - started


def run_quietly(command, **options):
    subprocess.run([str(word) for word in command], check=True, **QUIET, **options)


def build(docs, release, *options):
    """Run `frontdesk build`, and return how many seconds it took."""
    return timed(run_quietly, [*FRONTDESK, "build", docs, "--out", release, *options])


def medians(runs, digits=2):
    """Return the median of each figure, where a run is a dictionary of figures."""
    return {name: round(statistics.median(run[name] for run in runs), digits) for name in runs[0]}


def milliseconds(seconds):
    cuts = statistics.quantiles(seconds, n=20, method="inclusive")
    return {"p50_ms": round(cuts[9] * 1000, 2), "p95_ms": round(cuts[18] * 1000, 2)}


def peak_megabytes(pid):
    status = Path(f"/proc/{pid}/status").read_text(encoding="utf-8")
    return round(int(status.partition("VmHWM:")[2].split()[0]) / 1024)


def ranking_of(release):
    """Return a function from a query to the source paths of its hits, best first."""
    return lambda query: [release.files.pages[hit.page].source for hit in release.search.search(query, DEPTH).hits]


def mean_ndcg(queries, rank):
    """Return the mean nDCG@10, where `rank(query)` gives source paths, best first."""

    def page(path):  # Blume's copy of a corpus changes some extensions.
        return str(PurePosixPath(path).with_suffix("")).replace("_index", "index")

    def ndcg(case):
        relevant = set(map(page, case["relevant"]))
        ranked = list(dict.fromkeys(map(page, rank(case["query"]))))
        gain = sum(1 / math.log2(place + 2) for place, found in enumerate(ranked[:DEPTH]) if found in relevant)
        return gain / sum(1 / math.log2(place + 2) for place in range(min(DEPTH, len(relevant))))

    return round(statistics.fmean(map(ndcg, queries)), 3)
