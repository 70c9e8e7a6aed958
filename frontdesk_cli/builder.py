"""One build for `frontdesk serve`, as a program of its own, with the arguments of `frontdesk build`.

It prints a JSON object with the paths to watch, or with why there is no release.
"""

import argparse
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

from build_index.build import build_release
from frontdesk_cli.commands.build import configure
from frontdesk_cli.errors import explain
from frontdesk_cli.release_argument import DocsSource


def build(docs: DocsSource, out: Path, config: Path | None, *, strict: bool) -> dict[str, object]:
    try:
        report = build_release(docs, out, config, strict=strict)
    except Exception as error:
        message = explain(error)
        if message is None:
            raise
        return {"error": message}
    for notice in report.messages():
        print(notice, file=sys.stderr)
    return {"watched": [str(path) for path in report.watched]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    configure(parser)
    arguments = parser.parse_args()
    with redirect_stdout(sys.stderr):  # Nothing that a library prints may mix with the outcome.
        outcome = build(arguments.docs, arguments.out, arguments.config, strict=arguments.strict)
    print(json.dumps(outcome))
