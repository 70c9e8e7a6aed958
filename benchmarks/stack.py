"""Any docs folder through `sam local start-api` and `sam deploy` to ministack, read by the official client.

It also times a cold start of what `sam build` made, on Lambda's Python, with ministack as S3.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import run_quietly
from benchmarks.lambda_process import RUNTIME, Function
from benchmarks.publishing import first_answer
from tests.stack.official_client import ERAS, search_and_read
from tests.support.ministack import running_ministack
from tests.support.processes import FRONTDESK, running
from tests.support.sam import build, sam_local
from tests.support.tools import tool

COLD_STARTS = 7


def search_in_each_era(url, query):
    results = [search_and_read(url, query, mode) for mode in ERAS]
    return {version: {"top_hit": hit["route"], "page_chars": len(page)} for version, hit, page in results}


@contextmanager
def built_function(artifacts, stack):
    variables = {"STACK_NAME": stack.name, "DOCS_BUCKET": stack.outputs["DocsBucket"], "DOCS_ACCESS": "public"}
    variables["PYTHONPATH"] = os.pathsep.join(f"{artifacts}/{layer}/python" for layer in ["CoreLayer", "X86Layer"])
    command = [tool("runtime/bin/python"), "-c", RUNTIME, "docs_function"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "encoding": "utf-8"}
    with running(
        command, cwd=artifacts / "DocsFunction", env=stack.ministack.environment | variables, **pipes
    ) as process:
        yield Function(process)


def measure(docs, query, folder):
    project, release = build(folder / "project"), folder / "release"
    artifacts = project / ".aws-sam/build"
    run_quietly([*FRONTDESK, "build", docs, "--out", release])
    with running_ministack(folder) as ministack:
        stack = ministack.deploy(project, "public-docs", DocsAccess="public")
        run_quietly([*FRONTDESK, "publish", release, "--stack", stack.name], cwd=project, env=ministack.environment)
        report = {"ministack": search_in_each_era(stack.url, query)}
        starts = [first_answer(built_function(artifacts, stack))["first_answer_s"] for _ in range(COLD_STARTS)]
    release.rename(artifacts / "DocsFunction/release")
    with sam_local(project, "local", "start-api") as url:
        report["sam_local"] = search_in_each_era(url, query)
    shipped = [path for layer in ["CoreLayer", "X86Layer"] for path in (artifacts / layer).rglob("*") if path.is_file()]
    megabytes = round(sum(path.stat().st_size for path in shipped) / 2**20)
    return report | {"first_answer_s": round(statistics.median(starts), 3), "package_mb": megabytes}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("docs", type=lambda path: Path(path).resolve())
    parser.add_argument("query")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(arguments.docs, arguments.query, Path(scratch))))
