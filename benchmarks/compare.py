"""Cold starts and the gateway's own time, in this checkout and in another, in one run.

Each checkout runs its own benchmarks with its own environment, so run `uv sync` in both first. They alternate, so that
both meet the same load. The table has the medians of the rounds. A ratio under 1 means that this checkout is faster.
"""

import json
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.harness import kit_parser
from benchmarks.lambda_process import BYTECODE
from tests.support.tools import ROOT


def run_part(checkout, part, *options):
    command = [checkout / ".venv/bin/python", "-m", f"benchmarks.{part}", *map(str, options)]
    return json.loads(subprocess.check_output(command, cwd=checkout, env=os.environ | BYTECODE))


def measure(checkout, arguments):
    """Return one round's figures in milliseconds, by name."""
    docs = run_part(checkout, "publishing", "--kit", arguments.kit, "--sets", arguments.set)
    docs_start = docs[arguments.set]["cold_start"]["frontdesk"]
    options = ["--calls", arguments.calls]
    if arguments.cpu:
        options.append("--cpu")
    gateway = run_part(checkout, "gateway", *options)

    figures = {
        "Docs cold start": docs_start["first_answer_s"] * 1000,
        "Docs cold start, CPU": docs_start["cpu_s"] * 1000,
        "Gateway cold start": gateway["cold_start"]["first_answer_ms"],
        "Gateway cold start, CPU": gateway["cold_start"]["process_cpu_ms"],
    }
    for call, doors in gateway.items():
        if isinstance(doors, dict) and "lambda" in doors:
            figures[f"Gateway's own time: {call}"] = doors["lambda"]["own"]["p50_ms"]
    return figures


def main():
    parser = kit_parser(__doc__)
    parser.add_argument("other", type=lambda path: Path(path).resolve(), help="the checkout to compare with")
    parser.add_argument("--set", default="aws", help="the corpus that the docs function opens")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--calls", type=int, default=50, help="of each kind to the gateway, in each round")
    parser.add_argument("--cpu", action="store_true", help="count the gateway's CPU time, for a machine that is busy")
    arguments = parser.parse_args()

    ours = defaultdict(list)
    theirs = defaultdict(list)
    for number in range(arguments.rounds):
        print(f"Round {number + 1} of {arguments.rounds}…", file=sys.stderr)
        order = [(ROOT, ours), (arguments.other, theirs)]
        if number % 2:
            order.reverse()
        for checkout, samples in order:
            for name, milliseconds in measure(checkout, arguments).items():
                samples[name].append(milliseconds)

    print(f"{'Milliseconds':<42}{'this':>9}{'other':>9}{'ratio':>7}")
    for name in ours:
        if name in theirs:
            this = statistics.median(ours[name])
            other = statistics.median(theirs[name])
            print(f"{name:<42}{this:>9.2f}{other:>9.2f}{this / other:>7.2f}")


if __name__ == "__main__":
    main()
