"""What `publish`, `releases` and `rollback` share."""

import sys
from argparse import Namespace

from build_index.publish.function import DocsFunction
from build_index.publish.publisher import Publisher
from frontdesk.docs.published.bucket import Bucket
from frontdesk.docs.published.layout import POLL_SECONDS
from frontdesk_cli.stack import Stack
from frontdesk_cli.suggestions import repeat_stack_options

WHEN_SERVED = f"Warm functions serve it within {POLL_SECONDS} s."


def open_publisher(stack: Stack, arguments: Namespace) -> Publisher:
    def report(line: str) -> None:
        print(repeat_stack_options(line, arguments), file=sys.stderr, flush=True)

    bucket = Bucket(stack.client("s3"), stack.outputs["DocsBucket"])
    function = DocsFunction(stack.client("lambda"), stack.outputs["DocsFunction"])
    return Publisher(bucket, function, stack.session, report)
