"""`frontdesk upload` against `aws s3 cp` on one MinIO, a killed upload's resumption, and the cost of listing.

The tables are on moto. The AWS CLI is installed on first use, in an environment of its own.
"""

import argparse
import hashlib
import json
import os
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import medians, peak_megabytes, run_quietly
from frontdesk.access.caller import ASSET_SERVICE
from tests.assets.support import API, MIB, asset_client, create, in_table, listed, ok, over_http, storage
from tests.support.clients import Client
from tests.support.gateway import open_gateway
from tests.support.minio import running_minio
from tests.support.processes import FRONTDESK, running, wait_until
from tests.support.tools import TOOLS


def aws_cli():
    home = TOOLS / "awscli"
    if not (home / "bin/aws").exists():
        run_quietly(["uv", "venv", "--clear", home])
        run_quietly(["uv", "pip", "install", "--python", home, "--compile-bytecode", "awscli"])
    return home / "bin/aws"


def write_random(path, mebibytes):
    digest = hashlib.sha256()
    with path.open("wb") as file:
        for _ in range(mebibytes):
            block = os.urandom(MIB)
            file.write(block)
            digest.update(block)
    return digest.digest()


def downloaded_digest(asset):
    digest = hashlib.sha256()
    with storage.stream("GET", asset["downloadUrl"]) as reply:
        for block in reply.raise_for_status().iter_raw():
            digest.update(block)
    return digest.digest()


def measure(command):
    """Run a command, and return its output and its time and memory."""
    os.sync()  # Otherwise one run would pay for the writes of the run before.
    before = os.times()
    started = time.perf_counter()
    peak = 0
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            with suppress(IndexError):  # A process that has just ended reports no memory.
                peak = peak_megabytes(process.pid)
            time.sleep(0.01)
        seconds = time.perf_counter() - started
        after = os.times()
        printed = process.stdout.read()
    if process.returncode:
        raise RuntimeError(f"{command} ended with status {process.returncode}")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return printed, {"seconds": seconds, "client_cpu_seconds": cpu, "client_peak_mb": peak}


def uninterrupted(gateway, file, rounds):
    client = asset_client(gateway)
    s3 = gateway.services.client("s3")
    bucket = gateway.services.settings.data_bucket
    ours = []
    theirs = []
    for _ in range(rounds):
        printed, cost = measure([*FRONTDESK, "upload", file])
        ours.append(cost)
        ok(client.delete(f"{API}/assets/{json.loads(printed)['assetId']}"))
        theirs.append(measure([aws_cli(), "s3", "cp", "--quiet", file, f"s3://{bucket}/peer"])[1])
        s3.delete_object(Bucket=bucket, Key="peer")
    version = subprocess.check_output([aws_cli(), "--version"], text=True).split()[0]
    return {"frontdesk": medians(ours), "aws_s3_cp": medians(theirs) | {"version": version}}


def killed_midway(gateway, file, digest):
    """A part can be sent only to a URL signed in the same run, so the URLs show which parts each run could send."""
    client = asset_client(gateway)
    signed = []
    events = gateway.services.client("s3").meta.events
    events.register("before-parameter-build.s3.UploadPart", lambda params, **_: signed.append(dict(params)))
    with running([*FRONTDESK, "upload", file]) as process:
        route = f"{API}/uploads/{wait_until(lambda: signed)[0]['Key'].removeprefix('assets/')}"
        wait_until(lambda: ok(client.get(route))["arrivedBytes"] >= file.stat().st_size // 2)
        process.kill()
    time.sleep(1)  # Storage may still be writing a part that it had wholly received.
    status = ok(client.get(route))
    missing = {number for gap in status["missingParts"] for number in range(gap["first"], gap["last"] + 1)}
    signed.clear()
    printed, cost = measure([*FRONTDESK, "upload", file])
    return medians([cost]) | {
        "parts": status["partCount"],
        "parts_finished_before_the_kill": status["partCount"] - len(missing),
        "finished_parts_sent_again": len({part["PartNumber"] for part in signed} - missing),
        "downloads_byte_for_byte": downloaded_digest(json.loads(printed)) == digest,
    }


def listing(count):
    """Measure one page of a list. The time in moto is left out: it walks the whole table where DynamoDB does not."""
    with open_gateway() as gateway:
        client, dynamodb = asset_client(gateway), gateway.services.dynamodb
        asset_id = ok(create(client))["assetId"]
        # Copies of a real asset's items: on moto, each transaction copies the table, so the API would take hours.
        stored = json.dumps([item for item in in_table(gateway) if asset_id in item["sk"]["S"]])
        copies = [item for n in range(1, count) for item in json.loads(stored.replace(asset_id, f"asset_{n:032x}"))]
        for start in range(0, len(copies), 25):
            puts = [{"PutRequest": {"Item": item}} for item in copies[start : start + 25]]
            dynamodb.batch_write_item(RequestItems={gateway.services.settings.work_table: puts})
        replies, own_ms = [], []
        dynamodb.meta.events.register("after-call.dynamodb.Query", lambda parsed, **_: replies.append(parsed))

        def timed_answer(request):
            started = time.thread_time()
            response = gateway.app.handle(request)
            own_ms.append((time.thread_time() - started) * 1000)
            return response

        client = Client(replace(gateway.app, handle=timed_answer), key=gateway.key(ASSET_SERVICE))
        for _ in range(15):
            replies.clear()
            page = listed(client)
        return {
            "queries": len(replies),
            "items_read": sum(len(reply["Items"]) for reply in replies),
            "assets_returned": len(page),
            "gateway_cpu_ms": round(statistics.median(own_ms), 2),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=2048, help="the file's size in MiB")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        running_minio() as minio,
        open_gateway(environment=minio.environment) as gateway,
        over_http(gateway) as url,
    ):
        os.environ.update(FRONTDESK_URL=url, FRONTDESK_KEY=gateway.key(ASSET_SERVICE))
        file = Path(folder) / "video.mp4"
        digest = write_random(file, arguments.size)
        results = {
            "size_mib": arguments.size,
            "unbroken": uninterrupted(gateway, file, arguments.rounds),
            "resumed": killed_midway(gateway, file, digest),
        }
    print(json.dumps(results | {"listing": {count: listing(count) for count in (100, 10_000)}}, indent=2))


if __name__ == "__main__":
    main()
