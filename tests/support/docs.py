"""Small docs folders, built and served in this process."""

from build_index.build import build_release
from build_index.release import CompiledPage, write_release
from frontdesk.content import BlockKind, Page, Section
from frontdesk.docs.app import docs_app
from frontdesk.docs.connect import slug
from frontdesk.docs.migration import migrate_page
from frontdesk.docs.provider import LocalProvider, open_release
from frontdesk.docs.settings import DocsSettings
from tests.support.clients import Client

HANDBOOK = {
    "frontdesk.toml": """\
title = "Acme"
site = "https://acme.example/docs"
[mcp]
instructions = "Search before you read."
[content.types.rfc]
facets = ["domain", "status", "binding"]
""",
    "index.md": "# Welcome\n\nAcme moves parcels.\n",
    "guides/index.md": "# Guides\n\nHow to get things done.\n",
    "guides/install.md": """\
---
description: Put Acme on a machine.
---
# Install

Pick your platform.

## On Linux

Unpack the tarball.

### Permissions

Make the launcher executable.

## On Windows

Run the installer.
""",
    "plugins/core/camera.md": "# Camera\n\nScan a barcode with the camera.\n",
    "指南/检索 入门.md": "# 检索入门\n\n智能体能直接检索和阅读你的文档。\n",
    "rfcs/schemas.md": "---\ntype: rfc\ndomain: [api, data]\nstatus: enforced\nbinding: true\n---\n"
    "# Schemas\n\nEvery parcel has a schema.\n",
    "rfcs/naming.md": "---\ntype: rfc\ndomain: api\nstatus: proposed\n---\n# Naming\n\nEvery parcel has a name.\n",
    "backstage.md": "---\nhidden: true\n---\n# Backstage\n\nA quokka lives here.\n",
    "plans.md": "---\ndraft: true\n---\n# Plans\n\nA wombat is coming.\n",
}


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def provider_of(scratch, files):
    build_release(write_files(scratch / "docs", files), scratch / "release")
    return LocalProvider(open_release(scratch / "release"))


def client_of(scratch, files, **options):
    return Client(docs_app(provider_of(scratch, files), **options))


def compiled_page(route, markdown):
    """A page of exactly this Markdown, which must start with its title. No compiler rewrites it."""
    text = markdown.encode()
    _, structure = migrate_page(text, [])
    outline = []
    for block in structure.blocks():
        if block.kind == BlockKind.HEADING:
            marks, _, heading = text[block.start : block.end].decode().strip().partition(" ")
            outline.append(Section(heading, slug(heading), len(marks), block.start))
    return CompiledPage(Page(route, outline[0].heading, f"{route[1:]}.md"), text, outline, structure)


def release_of(folder, *pages):
    write_release(folder, pages, [], DocsSettings())
    return open_release(folder)


def client_of_markdown(folder, *pages):
    return Client(docs_app(LocalProvider(release_of(folder, *pages))))
