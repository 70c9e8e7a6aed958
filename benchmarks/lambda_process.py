"""A Lambda handler in a process of its own, which takes one event at a time as a function does."""

import json
import os
import runpy
import shutil
import subprocess
import sys
from base64 import b64decode
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import botocore

from benchmarks.harness import CACHE
from tests.support.processes import running
from tests.support.tools import ROOT

# The layers ship bytecode. Here the first start writes it, both for Frontdesk and for a peer.
BYTECODE = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(CACHE / "frontdesk-bytecode")}
# This loop stands in for Lambda's runtime. It is minimal, since its time is counted as the handler's.
RUNTIME = """
import importlib, json, os, sys
sys.modules["awscrt"] = None  # Only the command has it, and botocore would import it.
replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
handler = importlib.import_module(sys.argv[1]).handler
for line in sys.stdin:
    print(json.dumps(handler(json.loads(line), None)), file=replies, flush=True)
"""


class Function:
    def __init__(self, process):
        self.process = process

    def invoke(self, event):
        print(json.dumps(event), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def request(self, event):
        """Return the status and body of the reply to an HTTP event."""
        reply = self.invoke(event)
        body = reply["body"]
        if reply["isBase64Encoded"]:
            body = b64decode(body).decode()
        return reply["statusCode"], body


@contextmanager
def function_process(module, folder, **variables):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "encoding": "utf-8"}
    variables |= BYTECODE
    with running([sys.executable, "-c", RUNTIME, module], cwd=folder, env=os.environ | variables, **pipes) as process:
        yield Function(process)


@cache
def trimmed_botocore():
    """Return a temporary folder that holds botocore as the layer ships it."""
    layer = TemporaryDirectory(prefix="layer-")
    copy = shutil.copytree(Path(botocore.__file__).parent, Path(layer.name, "botocore"))
    runpy.run_path(str(ROOT / "layers/packages/install.py"))["trim_botocore"](copy / "data")
    return layer


def docs_function(cloud, **variables):
    """Start the handler that the stack deploys, serving public docs from the cloud's bucket."""
    settings = {"STACK_NAME": cloud.name, "DOCS_BUCKET": cloud.name, "DOCS_ACCESS": "public"}
    settings |= {"OPENSEARCH_URL": cloud.opensearch_url or "", "PYTHONPATH": trimmed_botocore().name}
    settings["MALLOC_ARENA_MAX"] = "1"  # as in template.yaml
    return function_process("docs_function", ROOT / "functions/docs", **settings | variables)
