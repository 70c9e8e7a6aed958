"""The default engine beside OpenSearch: ranking, latency, start and memory, each through the deployed docs handler.

OpenSearch and MinIO run on loopback, so the figures leave out the network's delay.
"""

import json
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.harness import (
    DEPTH,
    MCP_HEADERS,
    build,
    corpus,
    kit_parser,
    labelled_queries,
    mean_ndcg,
    milliseconds,
    peak_megabytes,
    timed,
    tool_call,
)
from benchmarks.lambda_process import docs_function
from benchmarks.publishing import cold_starts, command_seconds
from frontdesk.docs.release import PageFiles
from tests.support.clients import lambda_event
from tests.support.minio import running_minio
from tests.support.opensearch import running_opensearch
from tests.support.published import running_cloud

PASSES = 3


def search(function, query):
    event = lambda_event("POST", "/mcp", tool_call("search_docs", query=query, limit=DEPTH), MCP_HEADERS)
    _, body = function.request(event)
    return json.loads(json.loads(body)["result"]["content"][0]["text"])


def read_everything(function):
    status, _ = function.request(lambda_event("GET", "/llms-full.txt"))
    if status not in {200, 307}:
        raise RuntimeError(f"llms-full.txt answered {status}")


def on_engine(cloud, release, queries, with_times):
    sources = {page.route: page.source for page in PageFiles(release).pages}
    publishing = command_seconds(cloud, "publish", release)
    with docs_function(cloud) as function:
        figures = {"ndcg": mean_ndcg(queries, lambda query: [sources[hit["route"]] for hit in search(function, query)])}
        if not with_times:
            return figures
        figures |= milliseconds([timed(search, function, case["query"]) for case in queries * PASSES])
        figures["peak_mb"] = peak_megabytes(function.process.pid)
        figures["first_llms_full_s"] = round(timed(read_everything, function), 2)
    start = cold_starts({"ours": partial(docs_function, cloud)}, PASSES)["ours"]
    return figures | {"first_answer_s": start["first_answer_s"], "publish_s": publishing}


def measure(folder, opensearch_url, minio, with_times):
    """When times are taken, each engine gets its own bucket, so that neither reuses the other's uploads."""
    figures = {}
    with tempfile.TemporaryDirectory() as scratch, running_cloud(environment=minio.environment) as cloud:
        release = Path(scratch, "release")
        build(folder / "docs", release)
        for engine, url in {"default": None, "opensearch": opensearch_url}.items():
            if url and with_times:
                cloud.name += "-2"
                cloud.create()
            cloud.opensearch_url = url
            figures[engine] = on_engine(cloud, release, labelled_queries(folder), with_times)
    return figures


if __name__ == "__main__":
    parser = kit_parser(__doc__)
    parser.add_argument("--sets", nargs="*", default=["vue-zh", "ray", "tidb-zh"], help="for ranking alone")
    parser.add_argument("--timed", nargs="*", default=["aws"], help="for times too; aws-large takes many minutes")
    arguments = parser.parse_args()
    # The timed sets come last, when the JVM has warmed up.
    sets = dict.fromkeys(arguments.sets, False) | dict.fromkeys(arguments.timed, True)
    with running_opensearch(quick_start=False) as url, running_minio() as minio:
        print(json.dumps({name: measure(corpus(arguments.kit, name), url, minio, sets[name]) for name in sets}))
