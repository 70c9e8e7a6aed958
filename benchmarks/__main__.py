"""Run the benchmarks one after another, then rewrite the tables and the chart of docs/performance.md."""

import json
import os
import subprocess
import sys

from benchmarks.harness import CACHE, kit_parser
from benchmarks.report import write_report
from tests.support.tools import ROOT

RESULTS = CACHE / "frontdesk-benchmarks"
MODEL = ["--semantic-model", "Xenova/all-MiniLM-L6-v2"]
KIT = object()
PARTS = {
    "docs": ["--kit", KIT, *MODEL],
    "ranking": ["--kit", KIT, *MODEL],
    "answers": ["--kit", KIT],
    "paths": ["--kit", KIT],
    "publishing": ["--kit", KIT],
    "engines": ["--kit", KIT, "--timed", "aws", "aws-large"],
    "html_builds": ["--kit", KIT],
    "html_fidelity": ["--kit", KIT],
    "sources": [],
    "gateway": [],
    "accounts": [],
    "services": [],
    "uploads": [],
    "tasks": [],
    "soak": ["--kit", KIT],
}

parser = kit_parser(__doc__)
parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS, help="the rest keep their last results")
arguments = parser.parse_args()

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Installed code has its bytecode, so starts must not compile.
RESULTS.mkdir(parents=True, exist_ok=True)
failed = []
for part in arguments.only:
    print(f"Measuring {part}…", file=sys.stderr)
    options = [arguments.kit if option is KIT else option for option in PARTS[part]]
    command = [sys.executable, "-m", f"benchmarks.{part}", *options]
    try:
        printed = subprocess.check_output(command, cwd=ROOT)
    except subprocess.CalledProcessError:
        failed.append(part)
    else:
        (RESULTS / f"{part}.json").write_bytes(printed)

write_report({path.stem: json.loads(path.read_bytes()) for path in RESULTS.glob("*.json")})
if failed:
    sys.exit(f"These parts failed, and keep their last results: {', '.join(failed)}.")
