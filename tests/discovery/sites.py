"""Small docs folders, and clients for them."""

import re

from frontdesk.docs.app import docs_app
from frontdesk.problems import Problem
from tests.support import docs
from tests.support.clients import Client

KEY = "sk-test-key"
SITE = "https://www.acme.example/docs"

SETTINGS = """
title = "Acme Docs"
description = "How to send webhooks with Acme."
[mcp]
instructions = "Search Acme first."
[content.types.rfc]
facets = ["status"]
[i18n]
default_locale = "en"
locales = [{ code = "en", label = "English" }, { code = "zh", label = "中文" }]
[versions]
archived = [{ id = "v1", label = "1.0" }]
"""
PAGES = {
    "index.md": "---\ntitle: Welcome\ndescription: Start here.\n---\nAcme sends webhooks.",
    "guides/index.md": "# Guides\n\nAll the guides.",
    "guides/install.md": "# Install\n\n## On Linux\n\nRun the installer as root.",
    "guides/retries.md": "---\nlastModified: 2026-06-20\n---\n# Retries\n\nWebhooks retry with backoff.",
    "guides/deep/my page (é).md": "# Arrays [0] & more\n\nA name with spaces.",
    "rfcs/schemas.md": "---\ntitle: Schemas\ntype: rfc\nstatus: enforced\n---\nEvery payload has a schema.",
    "unlisted.md": "---\ntitle: Unlisted\nhidden: true\n---\nKumquat.",
    "unindexed.md": "---\ntitle: Unindexed\nnoindex: true\n---\nKumquat.",
    "unfinished.md": "---\ntitle: Unfinished\ndraft: true\n---\nKumquat.",
    "zh/guides/install.md": "# 安装\n\n运行安装程序。",
    "v1/guides/install.md": "# Old install\n\nUnpack the archive.",
}


def write_docs(folder, pages=PAGES, settings=SETTINGS):
    return docs.write_files(folder, pages | {"frontdesk.toml": settings})


def provider_of(scratch, pages=PAGES, settings=SETTINGS):
    return docs.provider_of(scratch, pages | {"frontdesk.toml": settings})


def client_of(folder, pages=PAGES, settings=SETTINGS, base_url="http://localhost"):
    return Client(docs_app(provider_of(folder, pages, settings)), base_url=base_url)


def require_key(request):
    if request.bearer_token != KEY:
        raise Problem(401, "INVALID_KEY", "The key is not valid.", "Ask for another.")


def urls_in(text):
    """Every address in a document but patterns and the names of standards."""
    found = set(re.findall(r"https?://[^\s\"'<>)]+", text))
    return {
        url for url in found if not re.search(r"\{|modelcontextprotocol|agentskills\.io|sitemaps\.org|w3\.org", url)
    }
