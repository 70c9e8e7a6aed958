"""Make a layer from pinned requirements: `install.py LAYER REQUIREMENTS MACHINE`, on Lambda's Python."""

import compileall
import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path
from py_compile import PycInvalidationMode
from typing import Any

SERVICES = {"dynamodb", "lambda", "s3", "secretsmanager", "sqs", "sts"}
UNUSED = [
    "bin",
    ".lock",
    "botocore/data/*/*/examples-1.json",
    "charset_normalizer/*.so",  # optional, and would tie the layer to one architecture
    "numpy/**/tests",
    "onnxruntime/capi/libonnxruntime.so*",  # for C programs: the Python module has its own copy
    "onnxruntime/quantization",
    "onnxruntime/tools",
    "onnxruntime/transformers",
    "zstandard/_cffi*",  # for PyPy
]


def main(layer: Path, requirements: str, machine: str) -> None:
    packages = layer / "python"
    install = ["uv", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:", "--link-mode=copy"]
    target = ["--python", sys.executable, "--python-platform", f"{machine}-manylinux_2_34", "--target", str(packages)]
    subprocess.run([*install, *target, "--requirements", requirements], check=True)
    for unused in [path for pattern in UNUSED for path in packages.glob(pattern)]:
        if unused.is_dir():
            shutil.rmtree(unused)
        else:
            unused.unlink()
    if (packages / "botocore").exists():
        trim_botocore(packages / "botocore" / "data")
    # Lambda cannot write bytecode, so without it every cold start would compile each module again.
    compileall.compile_dir(
        packages, quiet=1, stripdir=layer, prependdir="/opt", invalidation_mode=PycInvalidationMode.UNCHECKED_HASH
    )


def trim_botocore(data: Path) -> None:
    """Making a client parses these files, so keep only the services we call, without their documentation."""
    for service in data.iterdir():
        if service.is_dir() and service.name not in SERVICES:
            shutil.rmtree(service)
    for packed in data.glob("*/*/service-2.json.gz"):
        model = json.loads(gzip.decompress(packed.read_bytes()), object_hook=without_documentation)
        write_json(packed.with_suffix(""), model)
        packed.unlink()
    for packed in data.glob("*/*/endpoint-rule-set-1.json.gz"):  # Most of such a file is indentation.
        write_json(packed.with_suffix(""), json.loads(gzip.decompress(packed.read_bytes())))
        packed.unlink()
    endpoints = json.loads((data / "endpoints.json").read_bytes())
    for partition in endpoints["partitions"]:
        partition["services"] = {name: found for name, found in partition["services"].items() if name in SERVICES}
    write_json(data / "endpoints.json", endpoints)


def without_documentation(entry: dict[str, Any]) -> dict[str, Any]:
    if isinstance(entry.get("documentation"), str):
        entry["documentation"] = ""
    return entry


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, separators=(",", ":")), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
