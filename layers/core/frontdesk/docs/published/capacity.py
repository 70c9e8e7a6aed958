"""What a deployed docs function can open and hold."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from importlib.util import find_spec

from frontdesk.docs.published.layout import LAYOUT
from frontdesk.docs.release import CATALOG, FORMAT, NAVIGATION, OUTLINES, Manifest
from frontdesk.docs.settings import Stored
from frontdesk.search import index

MB = 2**20
MAX_FUNCTION_MEMORY_MB = 10_240

# These files are parsed into memory. The others are only mapped, and the system can reclaim mapped memory.
MEMORY_PER_STORED_BYTE = {CATALOG: 8, OUTLINES: 2, NAVIGATION: 12}
BASE_MEMORY_MB = 100
MODEL_RUNTIME_MB = 200


class Capacity(Stored):
    layout: int
    format: int
    index_version: str
    memory_mb: int
    disk_mb: int
    semantic: bool
    opensearch_url: str | None = None


def memory_mb() -> int:
    return int(os.environ.get("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", MAX_FUNCTION_MEMORY_MB))


def own_capacity(opensearch_url: str | None) -> Capacity:
    return Capacity(
        layout=LAYOUT,
        format=FORMAT,
        index_version=index.INDEX_VERSION,
        memory_mb=memory_mb(),
        disk_mb=shutil.disk_usage(tempfile.gettempdir()).total // MB,
        semantic=find_spec("onnxruntime") is not None,
        opensearch_url=opensearch_url,
    )


def memory_needed_mb(manifest: Manifest) -> int:
    """Return enough for two such releases, since a function opens the next while it still holds the last."""
    parsed_bytes = sum(manifest.files[name].size * factor for name, factor in MEMORY_PER_STORED_BYTE.items())
    release_mb = parsed_bytes // MB
    if manifest.settings.semantic_model:
        release_mb += MODEL_RUNTIME_MB
    return BASE_MEMORY_MB + 2 * release_mb


def disk_needed_mb(sizes: Mapping[str, int]) -> int:
    """Return enough for two releases with files of these sizes, since a function holds both while it switches."""
    return 2 * sum(sizes.values()) // MB + 1
