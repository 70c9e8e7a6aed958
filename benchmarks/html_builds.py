"""Built HTML to a searchable index, beside Pagefind: the time, the ranking, and the growth with a site's size."""

import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.harness import DEPTH, debian_docs, kit_parser, mean_ndcg, run_quietly, timed
from benchmarks.peers import HOME
from frontdesk.docs.provider import open_release
from tests.support.tools import tool

PAGEFIND = "pagefind@1.6"
# Pagefind's searcher is written for a browser, so its requests are answered from the folder.
PAGEFIND_SEARCH = """
import { readFileSync } from "node:fs";
const folder = process.argv[1];
globalThis.fetch = async (url) => new Response(readFileSync(String(url).split("?")[0]));
const pagefind = await import(`${folder}/pagefind.mjs`);
await pagefind.options({ basePath: `${folder}/`, baseUrl: "/" });
const found = {};
for (const query of JSON.parse(readFileSync(0, "utf8"))) {
  const hits = (await pagefind.search(query)).results.slice(0, 10);
  found[query] = await Promise.all(hits.map(async (hit) => (await hit.data()).url.slice(1) || "index.html"));
}
console.log(JSON.stringify(found));
"""
GROWTH = 10


def frontdesk_build(site, out):
    return [Path(sys.executable).with_name("frontdesk"), "build", site, "--out", out]


def pagefind_build(site, out):
    """The program is run directly, so that Node's start does not count against it."""
    if not (HOME / "pagefind").exists():
        environment = os.environ | {"PATH": f"{tool('node/bin')}{os.pathsep}{os.environ['PATH']}"}
        run_quietly(["npm", "install", "--ignore-scripts", "--prefix", HOME / "pagefind", PAGEFIND], env=environment)
    program = next((HOME / "pagefind").glob("node_modules/@pagefind/*/bin/pagefind_extended"))
    return [program, "--site", site, "--output-path", out]


def seconds(command):
    """Return the time that a command takes by the clock, and the CPU time of all its processes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    wall = timed(run_quietly, command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {"wall_s": wall, "cpu_s": after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime}


def speed(site, scratch, rounds):
    """The two take turns, so that both meet the same load."""
    samples = defaultdict(list)
    for number in range(rounds):
        samples["frontdesk"].append(seconds(frontdesk_build(site, scratch / f"frontdesk-{number}")))
        samples["pagefind"].append(seconds(pagefind_build(site, scratch / f"pagefind-{number}")))
    return {
        product: {clock: round(statistics.median(run[clock] for run in runs), 2) for clock in runs[0]}
        for product, runs in samples.items()
    }


def ranking(site, queries_file, scratch):
    """The queries are the entries of the manual's own index, so neither product gets that page."""
    queries = [json.loads(line) for line in queries_file.read_text(encoding="utf-8").splitlines()]
    copy = shutil.copytree(site, scratch / "manual", ignore=shutil.ignore_patterns("bookindex.html"))
    run_quietly(frontdesk_build(copy, scratch / "release"))
    release = open_release(scratch / "release")

    def rank(query):
        return [release.files.pages[hit.page].source for hit in release.search.search(query, DEPTH).hits]

    bundle = scratch / "bundle"
    run_quietly(pagefind_build(copy, bundle))
    shutil.copy(bundle / "pagefind.js", bundle / "pagefind.mjs")
    command = [tool("node/bin/node"), "--input-type=module", "-e", PAGEFIND_SEARCH, bundle]
    found = json.loads(
        subprocess.check_output(command, input=json.dumps([case["query"] for case in queries]), text=True)
    )
    return {"queries": len(queries), "frontdesk": mean_ndcg(queries, rank), "pagefind": mean_ndcg(queries, found.get)}


def growth(site, scratch):
    for number in range(GROWTH):
        shutil.copytree(site, scratch / "large" / f"copy-{number}")
    small = seconds(frontdesk_build(site, scratch / "small-release"))
    large = seconds(frontdesk_build(scratch / "large", scratch / "large-release"))
    return {"size": GROWTH} | {clock.removesuffix("_s"): round(large[clock] / small[clock], 1) for clock in small}


if __name__ == "__main__":
    parser = kit_parser(__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=("speed", "ranking", "growth"), default=("speed", "ranking", "growth")
    )
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    python = debian_docs(arguments.kit, "python3.11-doc") / "python3.11/html"
    postgres = debian_docs(arguments.kit, "postgresql-doc-15") / "postgresql-doc-15/html"
    with tempfile.TemporaryDirectory() as folder:
        parts = {
            "speed": lambda: speed(python, Path(folder), arguments.rounds),
            "ranking": lambda: ranking(postgres, arguments.kit / "corpora/queries/postgres-index.jsonl", Path(folder)),
            "growth": lambda: growth(postgres, Path(folder)),
        }
        print(json.dumps({name: parts[name]() for name in arguments.only}))
