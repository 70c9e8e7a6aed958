"""Many tasks under duplicate deliveries, killed workers and throttling, and whether usage counts them right.

`tests.support.chaos` has the method.
"""

import argparse
import json
import tempfile
from pathlib import Path

from tests.support.chaos import measure
from tests.support.ministack import deployed_stack


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=1000)
    count = parser.parse_args().tasks
    with deployed_stack() as deployment, tempfile.TemporaryDirectory() as folder:
        report = measure(deployment, count, Path(folder))
    print(json.dumps(report))


if __name__ == "__main__":
    main()
