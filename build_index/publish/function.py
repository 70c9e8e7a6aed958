"""Asking the deployed docs function what it can serve, before the pointer moves."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from build_index.publish.release_folder import uploaded_files
from frontdesk.docs.published.capacity import Capacity, disk_needed_mb, memory_needed_mb
from frontdesk.docs.published.layout import LAYOUT, PublishedRelease
from frontdesk.docs.release import TEXT, Manifest
from frontdesk.problems import UserError, shorten

USE_SAME_VERSION = (
    "Use the same version of Frontdesk to build the docs, to publish them, and for `sam build` and `sam deploy`."
)


class ReleaseRefused(UserError):
    def __init__(self, release_id: str, reason: str, *, damaged: bool = False) -> None:
        super().__init__(f"Release {release_id} was refused, and what is live stays live. {reason}")
        self.damaged = damaged


@dataclass
class DocsFunction:
    client: Any
    name: str

    @cached_property
    def capacity(self) -> Capacity:
        reply = self._invoke({"frontdesk": "describe"})
        if "layout" not in reply:
            raise UserError(f"The docs function {self.name} does not answer: {reply.get('error')}")
        if reply["layout"] != LAYOUT:
            raise UserError(f"The stack keeps releases in format {reply['layout']}, not {LAYOUT}. {USE_SAME_VERSION}")
        return Capacity.model_validate(reply)

    def check(self, manifest: Manifest, on_opensearch: bool) -> None:
        """Refuse what is sure to fail, with the remedy, before anything is uploaded."""
        capacity = self.capacity
        sizes = uploaded_files(manifest, on_opensearch)
        if on_opensearch:
            del sizes[TEXT]  # The pages stay in S3.
        disk = disk_needed_mb(sizes)
        memory = memory_needed_mb(manifest)
        if manifest.format > capacity.format:
            reason = f"It has format {manifest.format}, and the stack reads up to {capacity.format}. {USE_SAME_VERSION}"
        elif manifest.settings.semantic_model and on_opensearch:
            reason = (
                "Semantic search runs only on the default engine, and this stack uses OpenSearch. Drop one of them."
            )
        elif manifest.settings.semantic_model and not capacity.semantic:
            reason = "It uses semantic search, which the stack was built without. Deploy with SemanticSearch=on."
        elif disk > capacity.disk_mb:
            alternative = "" if on_opensearch else ", or move to OpenSearch"
            reason = (
                f"It needs {disk:,} MB of temporary disk, and the docs function has {capacity.disk_mb:,}. "
                f"Raise the stack parameter DocsStorage{alternative}."
            )
        elif memory > capacity.memory_mb:
            reason = (
                f"It needs {memory:,} MB of memory, and the docs function has {capacity.memory_mb:,}. "
                "Raise the stack parameter DocsMemory."
            )
        else:
            return
        raise ReleaseRefused(manifest.id, reason)

    def verify(self, record: PublishedRelease) -> None:
        """Have the function open the release, read a page and search, with its own code, role and memory."""
        reply = self._invoke({"frontdesk": "try", "release": record.model_dump(mode="json")})
        if reply.get("error", True):
            reason = f"The docs function could not open it: {reply.get('error')}"
            raise ReleaseRefused(record.id, reason, damaged=bool(reply.get("damaged")))

    def _invoke(self, event: dict[str, Any]) -> dict[str, Any]:
        reply = self.client.invoke(FunctionName=self.name, Payload=json.dumps(event))
        payload = reply["Payload"].read()
        if reply.get("FunctionError"):  # Lambda reports a crash, a timeout or a lack of memory with status 200.
            return {"error": shorten(payload.decode(), 500)}
        return dict(json.loads(payload))
