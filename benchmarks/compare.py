"""Cold starts and the gateway's own time, in this checkout and in another, in one run.

Each checkout runs its own benchmarks with its own environment, so run `uv sync` in both first. They take turns at each
measurement, so that both meet the same load. The table has the medians of the rounds. Its ratio is the median of the
rounds' ratios, and one under 1 means that this checkout is faster. Half of the rounds' ratios lie within the spread.
"""

import json
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import kit_parser
from benchmarks.lambda_process import BYTECODE
from tests.support.processes import running
from tests.support.tools import ROOT

PROBE = Path(__file__).with_name("compare_probe.py")


@contextmanager
def probe(checkout, *arguments):
    # With -P, `benchmarks` is found in the checkout, and never beside the script.
    command = [checkout / ".venv/bin/python", "-P", PROBE, *arguments]
    environment = os.environ | BYTECODE | {"PYTHONPATH": str(checkout)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with running(command, cwd=checkout, env=environment, **pipes) as process:
        try:
            yield process
        finally:
            process.communicate()  # At the end of its input, the probe stops the servers that it started.


def read_reply(process):
    line = process.stdout.readline()
    if not line:
        sys.exit("A measurement failed.")
    return json.loads(line)


def measure(process, name):
    print(name, file=process.stdin, flush=True)
    return read_reply(process)


def compare(other, rounds, *arguments):
    """Return each figure's pairs of milliseconds, with this checkout's first. An extra first round fills caches."""
    pairs = defaultdict(list)
    with probe(ROOT, *arguments) as ours, probe(other, *arguments) as theirs:
        their_names = read_reply(theirs)
        names = [name for name in read_reply(ours) if name in their_names]
        order = [ours, theirs]
        for _ in range(1 + rounds):
            order.reverse()
            for name in names:
                figures = {process: measure(process, name) for process in order}
                for figure, milliseconds in figures[ours].items():
                    pairs[figure].append((milliseconds, figures[theirs][figure]))
    return {figure: measured[1:] for figure, measured in pairs.items()}


def print_rows(pairs_by_figure):
    for figure, pairs in pairs_by_figure.items():
        this, other = map(statistics.median, zip(*pairs, strict=True))
        low, ratio, high = statistics.quantiles([ours / theirs for ours, theirs in pairs], method="inclusive")
        print(f"{figure:<42}{this:>9.2f}{other:>9.2f}{ratio:>7.2f}  {low:.2f} to {high:.2f}", flush=True)


def main():
    parser = kit_parser(__doc__)
    parser.add_argument("other", type=lambda path: Path(path).resolve(), help="the checkout to compare with")
    parser.add_argument("--set", default="aws", help="the corpus that the docs function opens")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--cpu", action="store_true", help="count the gateway's CPU time, for a machine that is busy")
    arguments = parser.parse_args()
    clock = "process_time" if arguments.cpu else "perf_counter"

    print(f"{'Milliseconds':<42}{'this':>9}{'other':>9}{'ratio':>7}  spread", flush=True)
    print_rows(compare(arguments.other, arguments.rounds, "docs", arguments.kit, arguments.set))
    print_rows(compare(arguments.other, arguments.rounds, "gateway", clock))


if __name__ == "__main__":
    main()
