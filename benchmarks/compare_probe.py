"""Takes one checkout's measurements for `benchmarks.compare`, one for each line that it reads.

It runs with that checkout's Python and imports that checkout's benchmarks, so it uses only names that 0.1.0 has too.
"""

import json
import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from botocore.client import BaseClient

from benchmarks import gateway, publishing
from benchmarks.harness import corpus, run_quietly
from benchmarks.lambda_process import docs_function
from tests.support.minio import running_minio
from tests.support.processes import FRONTDESK
from tests.support.published import running_cloud

CALLS_PER_TURN = 5


def docs_cold_start(cloud):
    start = publishing.first_answer(docs_function(cloud))
    if not isinstance(start, dict):  # 0.1.0 gives a named tuple.
        start = start._asdict()
    return {"Docs cold start": start["first_answer_s"] * 1000, "Docs cold start, CPU": start["cpu_s"] * 1000}


def gateway_cold_start(key):
    start = gateway.cold_start(key, runs=1)
    return {"Gateway cold start": start["first_answer_ms"], "Gateway cold start, CPU": start["process_cpu_ms"]}


def own_time(kind, call, clock, aws_durations):
    figures = gateway.own_time(gateway.through_lambda, call, CALLS_PER_TURN, clock, {"own": aws_durations})
    return {f"Gateway's own time: {kind}": figures["own"]["p50_ms"]}


def record_aws_durations(clock):
    durations = []
    make_api_call = BaseClient._make_api_call

    def timed(*arguments):
        started = clock()
        try:
            return make_api_call(*arguments)
        finally:
            durations.append(clock() - started)

    BaseClient._make_api_call = timed
    return durations


def serve(measurements, replies):
    """Send the names of the measurements. Then answer each name that is read with its figures, in milliseconds."""
    print(json.dumps(list(measurements)), file=replies, flush=True)
    for line in sys.stdin:
        print(json.dumps(measurements[line.strip()]()), file=replies, flush=True)


def serve_docs(replies, kit, name):
    with (
        tempfile.TemporaryDirectory() as scratch,
        running_minio() as minio,
        running_cloud(environment=minio.environment) as cloud,
    ):
        release = Path(scratch, "release")
        run_quietly([*FRONTDESK, "build", corpus(Path(kit), name) / "docs", "--out", release])
        run_quietly([*FRONTDESK, "publish", release, "--stack", cloud.name])
        serve({"cold_start": partial(docs_cold_start, cloud)}, replies)


def serve_gateway(replies, clock_name):
    clock = getattr(time, clock_name)
    with gateway.sandbox() as (admin, _):
        os.environ.update(admin.environment, STACK_NAME="benchmark")
        kinds = gateway.kinds_of_call(admin)
        aws_durations = record_aws_durations(clock)
        measurements = {"cold_start": partial(gateway_cold_start, kinds["ping"][0])}
        for kind, call in kinds.items():
            measurements[kind] = partial(own_time, kind, call, clock, aws_durations)
        serve(measurements, replies)


if __name__ == "__main__":
    replies = sys.stdout
    with Path(os.devnull).open("w", encoding="utf-8") as sys.stdout:  # The gateway writes its log there.
        {"docs": serve_docs, "gateway": serve_gateway}[sys.argv[1]](replies, *sys.argv[2:])
