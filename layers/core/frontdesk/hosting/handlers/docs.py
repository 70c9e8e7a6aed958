"""Serves the docs: every request but those under /api/open."""

# ruff: noqa: E402
from frontdesk.hosting import startup

startup.before_imports()

import os
from functools import cache
from pathlib import Path
from typing import Any

from frontdesk import aws
from frontdesk.docs.app import docs_app
from frontdesk.docs.provider import LocalProvider, open_release
from frontdesk.docs.published.provider import S3_CONFIG, S3Provider
from frontdesk.hosting import sam_local
from frontdesk.hosting.http import Event, http_handler
from frontdesk.hosting.telemetry import log_as_json, record
from frontdesk.problems import Problem
from frontdesk.web.app import App
from frontdesk.web.origins import local_only

LOCAL_RELEASE = Path("release").absolute()  # Lambda starts a function in the folder of its package.


def handler(event: Event, context: Any) -> Event:
    if "frontdesk" in event:  # A publisher's direct call, which IAM has authorised. API Gateway sends no such key.
        return _provider().inspect(event)
    return _answer(event, context)


@cache
def _provider() -> S3Provider:
    opensearch_url = os.environ.get("OPENSEARCH_URL") or None
    return S3Provider(aws.client("s3", **S3_CONFIG), os.environ["DOCS_BUCKET"], opensearch_url=opensearch_url)


def _create_app() -> App:
    if sam_local.is_active():
        return docs_app(_local_provider(), origins=local_only(), record=record, has_gateway=True)
    guard = None
    if os.environ.get("DOCS_ACCESS") != "public":
        from frontdesk.access.docs_guard import docs_guard  # Public docs start faster without it.

        guard = docs_guard(os.environ)
    return docs_app(_provider(), guard=guard, public_url=os.environ.get("PUBLIC_URL"), record=record, has_gateway=True)


def _local_provider() -> LocalProvider:
    if not LOCAL_RELEASE.is_dir():
        advice = "Run `frontdesk build DOCS --out .aws-sam/build/DocsFunction/release`."
        raise Problem(503, "NOTHING_PUBLISHED", "There are no docs yet.", advice)
    return LocalProvider(open_release(LOCAL_RELEASE))


log_as_json("docs")
_answer = http_handler(_create_app)
startup.after_imports()
