"""One build for `frontdesk serve`, as a program of its own: python -m frontdesk_cli.builder DOCS OUT [CONFIG].

It prints a JSON object with the paths to watch, or with why there is no release.
"""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

from build_index.build import build_release
from frontdesk_cli.errors import explain


def build(docs: Path, out: Path, config: Path | None = None) -> dict[str, object]:
    try:
        report = build_release(docs, out, config)
    except Exception as error:
        message = explain(error)
        if message is None:
            raise
        return {"error": message}
    for notice in report.messages():
        print(notice, file=sys.stderr)
    return {"watched": [str(path) for path in report.watched]}


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):  # Nothing that a library prints may mix with the outcome.
        outcome = build(*map(Path, sys.argv[1:]))
    print(json.dumps(outcome))
