"""Publishing to S3, and a new function's first search answer from there beside the official SDK's bare start.

S3 is MinIO on loopback, so the figures leave out the network's delay. Publishing starts from a built release, and
`times_build` is its time over that of the build. Our function has the layer's trimmed botocore,
and the SDK's has the one that pip installs.
"""

import json
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil

from benchmarks.harness import (
    MCP_HEADERS,
    build,
    corpus,
    kit_parser,
    medians,
    peak_megabytes,
    run_quietly,
    timed,
    tool_call,
)
from benchmarks.lambda_process import docs_function, function_process
from tests.support.clients import lambda_event
from tests.support.minio import running_minio
from tests.support.processes import FRONTDESK
from tests.support.published import running_cloud

SEARCH = lambda_event("POST", "/mcp", tool_call("search_docs", query="how do I get started"), MCP_HEADERS)
PEER_SET = "aws"  # The SDK reads no docs, so it is timed beside one set.


def first_answer(starting):
    started = time.perf_counter()
    with starting as function:
        status, body = function.request(SEARCH)
        seconds = time.perf_counter() - started
        if status != 200 or json.loads(body)["result"].get("isError"):
            raise RuntimeError(f"The search failed: {body}")
        cpu = psutil.Process(function.process.pid).cpu_times()
        return {
            "first_answer_s": seconds,
            "cpu_s": cpu.user + cpu.system,
            "peak_mb": peak_megabytes(function.process.pid),
        }


def cold_starts(functions, runs):
    """Return each function's medians. They alternate, so that all meet the same load. A first round fills caches."""
    rounds = [{name: first_answer(start()) for name, start in functions.items()} for _ in range(1 + runs)][1:]
    return {name: medians([turn[name] for turn in rounds], digits=3) for name in functions}


def build_with_one_page_changed(docs, scratch):
    copy = shutil.copytree(docs, scratch / "docs")
    pages = sorted(copy.rglob("*.md"))
    with pages[len(pages) // 2].open("a", encoding="utf-8") as page:
        page.write("\nOne more sentence.\n")
    build(copy, scratch / "changed")
    return scratch / "changed"


def command_seconds(cloud, *arguments):
    return round(timed(run_quietly, [*FRONTDESK, *arguments, "--stack", cloud.name]), 2)


def publish(cloud, release, stored):
    """Publish a release, and add the keys of its new objects to `stored`."""
    seconds = command_seconds(cloud, "publish", release)
    new = {key: size for key, size in cloud.sizes().items() if key not in stored and key != "live.json"}
    stored.update(new)
    megabytes = round(sum(new.values()) / 1e6, 1)
    return {"seconds": seconds, "objects": len(new), "uploaded_mb": megabytes}


def measure(kit, name, minio, runs):
    docs = corpus(kit, name) / "docs"
    stored = set()
    with tempfile.TemporaryDirectory() as scratch, running_cloud(environment=minio.environment) as cloud:
        changed = build_with_one_page_changed(docs, Path(scratch))  # This also warms the file cache.
        original = Path(scratch, "original")
        build_seconds = build(docs, original)
        first = publish(cloud, original, stored)
        functions = {"frontdesk": partial(docs_function, cloud)}
        if name == PEER_SET:
            functions["sdk"] = partial(function_process, "sdk_function", Path(__file__).parent)
        return {
            "build_s": round(build_seconds, 2),
            "first_publish": first | {"times_build": round(first["seconds"] / build_seconds, 2)},
            "one_page_changed": publish(cloud, changed, stored),
            "rollback_s": command_seconds(cloud, "rollback"),
            "cold_start": cold_starts(functions, runs),
        }


if __name__ == "__main__":
    parser = kit_parser(__doc__)
    parser.add_argument("--sets", nargs="+", default=["aws", "aws-large"])
    parser.add_argument("--runs", type=int, default=5, help="cold starts for each set")
    arguments = parser.parse_args()
    with running_minio() as minio:
        print(json.dumps({name: measure(arguments.kit, name, minio, arguments.runs) for name in arguments.sets}))
