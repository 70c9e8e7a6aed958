"""Mixed load on the deployed docs handler while releases are published and rolled back and S3 misbehaves.

Each answer must be, byte for byte, what one of the published editions of the docs gives from its own folder.
S3 is MinIO on loopback, behind a relay that injects the faults.
"""

import itertools
import json
import os
import random
import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
from werkzeug.wrappers import Request, Response

from benchmarks.harness import MCP_HEADERS, QUIET, corpus, kit_parser, labelled_queries, milliseconds, tool_call
from benchmarks.lambda_process import docs_function
from build_index.build import build_release
from frontdesk.docs.app import docs_app
from frontdesk.docs.provider import LocalProvider, open_release
from frontdesk.docs.published.provider import RETRY_SECONDS
from frontdesk.hosting.http import http_handler
from frontdesk_cli.sandbox.emulator import serving
from tests.support.clients import lambda_event
from tests.support.minio import running_minio
from tests.support.processes import FRONTDESK, wait_until
from tests.support.published import running_cloud, s3_error

EDITIONS = 4
MAX_SWITCH_SECONDS = 30
SAMPLE_SECONDS = 1
# After a fault the function waits before it polls again. With a shorter pause, each poll would meet the next fault.
HEALTHY_SECONDS = RETRY_SECONDS
FAULT_SECONDS = 6


class FaultyS3:
    FAULTS = ("error", "corruption", "hang", "missing part")

    def __init__(self, url):
        self.http = httpx.Client(base_url=url, trust_env=False, timeout=60)
        self.fault = None
        self.injected = Counter()

    def __call__(self, environ, start_response):
        return self.answer(Request(environ))(environ, start_response)

    def answer(self, request):
        fault = self.fault
        is_part = request.method == "GET" and "/files/" in request.path
        if fault in {"corruption", "missing part"} and not is_part:
            fault = None
        if fault:
            self.injected[fault] += 1
        if fault == "hang":
            time.sleep(FAULT_SECONDS)
        if fault in {"error", "hang"}:
            return s3_error(503, "SlowDown")
        if fault == "missing part":
            return s3_error(404, "NoSuchKey")
        headers = [(name, value) for name, value in request.headers if name != "Expect"]
        reply = self.http.request(request.method, request.environ["RAW_URI"], content=request.data, headers=headers)
        content = bytearray(reply.content)
        if fault == "corruption":
            content[len(content) // 2] ^= 1
        return Response(
            bytes(content), reply.status_code, [item for item in reply.headers.items() if item[0] != "date"]
        )

    def inject_faults(self, ended):
        for fault in itertools.cycle(self.FAULTS):
            if ended.wait(HEALTHY_SECONDS):
                return
            self.fault = fault
            before = self.injected[fault]
            while self.injected[fault] == before and not ended.is_set():  # Wait until a request has met the fault.
                ended.wait(0.1)
            ended.wait(FAULT_SECONDS)
            self.fault = None


def build_editions(folder, scratch):
    docs = shutil.copytree(folder / "docs", scratch / "docs")
    for edition in range(EDITIONS):
        for number in range(3 + edition):
            text = f"# Soak marker {number}\n\nThis is edition{edition}. {'More words. ' * 50 * edition}\n"
            (docs / f"{'amz'[number % 3]}-soak-{number}.md").write_text(text, encoding="utf-8")
        build_release(docs, scratch / f"edition{edition}")
    return [scratch / f"edition{edition}" for edition in range(EDITIONS)]


def mixed_requests(folder, release):
    generator = random.Random(1)
    routes = [page.route for page in generator.sample(open_release(release).files.pages, 40)]
    calls = [tool_call("search_docs", query=case["query"]) for case in labelled_queries(folder)[:40]]
    calls += [tool_call("search_docs", query="soak marker"), tool_call("get_page", route="/a-soak-0")] * 10
    calls += [tool_call("get_page", route=route) for route in routes[:20]]
    calls += [tool_call("list_pages"), tool_call("get_navigation")]
    paths = [*(f"{route}.md" for route in routes[20:]), "/z-soak-2.md", "/llms.txt", "/api/docs/pages.json"]
    return [lambda_event("POST", "/mcp", call, MCP_HEADERS) for call in calls] + [
        lambda_event("GET", path) for path in paths
    ]


def expected_answers(release, events):
    """Return the release's answers when it is served from its own folder."""
    handler = http_handler(lambda: docs_app(LocalProvider(open_release(release)), has_gateway=True))
    replies = [handler(event, None) for event in events]
    failed = [reply for reply in replies if reply["statusCode"] != 200]
    if failed:
        raise RuntimeError(f"A request fails even without faults: {failed[0]}")
    return [reply["body"] for reply in replies]


class ReleaseChanger:
    def __init__(self, cloud, releases):
        self.cloud = cloud
        self.releases = releases
        self.ids = [open_release(release).manifest.id for release in releases]
        self.published = set()
        self.outcomes = Counter()

    def run(self, command, edition):
        target = self.releases[edition] if command == "publish" else self.ids[edition]
        self.published.add(edition)
        done = subprocess.run([*FRONTDESK, command, target, "--stack", self.cloud.name], check=False, **QUIET)
        self.outcomes[f"{command} {'refused' if done.returncode else 'done'}"] += 1

    def live(self):
        return self.ids.index(self.cloud.state()["releases"][0]["id"])

    def publish_and_roll_back(self, ended):
        generator = random.Random(2)
        for step in itertools.count(1):
            if ended.wait(2):
                return
            if step % 3:
                self.run("publish", step % EDITIONS)
            else:
                self.run("rollback", generator.choice(sorted(self.published)))


def resources(function, disk):
    """Return the megabytes of memory and of disk in use. Files that are deleted but still mapped count as disk."""
    maps = Path(f"/proc/{function.process.pid}/maps").read_text(encoding="utf-8")
    spans = re.findall(rf"^(\w+)-(\w+) .* {re.escape(str(disk))}/.* \(deleted\)$", maps, re.MULTILINE)
    held = sum(int(end, 16) - int(start, 16) for start, end in spans)
    files = sum(Path(folder, name).stat().st_size for folder, _, names in os.walk(disk) for name in names)
    return psutil.Process(function.process.pid).memory_info().rss / 2**20, (held + files) / 2**20


def peak_per_fifth(values):
    """Return the highest value in each fifth of the run."""
    return [round(max(values[len(values) * index // 5 : len(values) * (index + 1) // 5])) for index in range(5)]


def load(function, disk, events, answers, changer, seconds):
    generator = random.Random(3)
    counts = Counter(switches_seen=0)
    latencies = []
    samples = []
    possible = set(range(EDITIONS))  # the editions that every answer since the last switch could have come from
    started = time.monotonic()
    while time.monotonic() < started + seconds:
        now = time.monotonic()
        index = generator.randrange(len(events))
        reply = function.invoke(events[index])
        latencies.append(time.monotonic() - now)
        editions = {edition for edition in range(EDITIONS) if answers[edition][index] == reply["body"]}
        counts["failed"] += reply["statusCode"] != 200
        counts["wrong"] += reply["statusCode"] == 200 and not editions & changer.published
        if editions & possible:
            possible &= editions
        elif editions:
            counts["switches_seen"] += 1
            possible = editions
        if now - started >= len(samples) * SAMPLE_SECONDS:
            samples.append(resources(function, disk))
    memory, used = zip(*samples, strict=True)
    times = milliseconds(latencies) | {"slowest_ms": round(max(latencies) * 1000)}
    return {
        "requests": len(latencies),
        **counts,
        **times,
        "memory_mb": peak_per_fifth(memory),
        "disk_mb": peak_per_fifth(used),
    }


def seconds_to_switch(function, events, answers, changer):
    """Publish once more, and return the seconds until every answer is that edition's."""
    edition = (changer.live() + 1) % EDITIONS
    changer.run("publish", edition)
    started = time.monotonic()
    wait_until(lambda: [function.invoke(event)["body"] for event in events] == answers[edition])
    return round(time.monotonic() - started, 1)


def soak(folder, seconds):
    with tempfile.TemporaryDirectory() as name, running_minio() as minio:
        scratch = Path(name)
        s3 = FaultyS3(minio.url)
        ended = threading.Event()
        disk = scratch / "disk"
        disk.mkdir()
        releases = build_editions(folder, scratch)
        events = mixed_requests(folder, releases[0])
        answers = [expected_answers(release, events) for release in releases]
        with running_cloud(environment=minio.environment) as cloud, serving(s3) as relay, ThreadPoolExecutor() as pool:
            changer = ReleaseChanger(cloud, releases)
            changer.run("publish", 0)
            os.environ["AWS_ENDPOINT_URL_S3"] = relay
            with docs_function(cloud, TMPDIR=str(disk)) as function:
                function.invoke(events[0])
                background = [pool.submit(changer.publish_and_roll_back, ended), pool.submit(s3.inject_faults, ended)]
                try:
                    figures = load(function, disk, events, answers, changer, seconds)
                finally:
                    ended.set()
                for work in background:
                    work.result()
                figures["last_switch_s"] = seconds_to_switch(function, events, answers, changer)
        return {"seconds": seconds, **figures, "commands": changer.outcomes, "faults": s3.injected}


if __name__ == "__main__":
    parser = kit_parser(__doc__)
    parser.add_argument("--set", default="aws")
    parser.add_argument("--seconds", type=int, default=300)
    arguments = parser.parse_args()
    result = soak(corpus(arguments.kit, arguments.set), arguments.seconds)
    print(json.dumps(result))
    raise SystemExit(bool(result["wrong"] or result["failed"] or result["last_switch_s"] > MAX_SWITCH_SECONDS))
