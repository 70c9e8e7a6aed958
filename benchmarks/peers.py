"""The products that we measure beside: Blume, qmd and plain OpenSearch."""

import json
import os
import re
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from opensearchpy import OpenSearch, helpers

from benchmarks.harness import CACHE, DEPTH, node_environment, run_quietly, searchable, timed
from tests.support.processes import free_port
from tests.support.tools import tool

HOME = CACHE / "frontdesk-peers"
QMD = "@tobilu/qmd@2.8.3"
QMD_SEARCH = """
import { createStore } from "@tobilu/qmd";
import { readFileSync } from "node:fs";
const store = await createStore({ dbPath: process.argv[1] });
const found = {};
for (const query of JSON.parse(readFileSync(0, "utf8")))
  found[query] = (await store.searchLex(query, { limit: 10 })).map((hit) => hit.filepath.replace("qmd://docs/", ""));
console.log(JSON.stringify(found));
"""


def blume_folder(corpus, *, whole_site=False):
    return HOME / "work" / f"{corpus.name}{'-full' if whole_site else ''}"


def blume(kit, corpus, *, whole_site=False):
    """Start Blume's own handlers, or with `whole_site` a real `blume build`. Its folder is kept between runs."""
    port = free_port()
    settings = {}
    if whole_site:
        settings["FULL"] = "1"
    if corpus.name.endswith("-zh"):
        settings["LOCALE"] = "zh"
    command = [kit / "tools/blume/serve", corpus / "docs", blume_folder(corpus, whole_site=whole_site), port]
    return searchable(command, port, env=os.environ | settings, timeout=3600)


@contextmanager
def blume_ranking(kit, corpus):
    with blume(kit, corpus) as (_, connection, _):
        sources = json.loads((blume_folder(corpus) / "routes.json").read_text(encoding="utf-8"))

        def rank(query):
            connection.connection.close()  # Blume drops a connection that has been idle.
            return [sources.get(hit["route"], "unknown") for hit in json.loads(connection.search(query)[0])]

        yield rank


@contextmanager
def qmd_index(corpus):
    """Yields the seconds that indexing took, and a function from queries to each one's hits in keyword mode."""
    with tempfile.TemporaryDirectory() as scratch:
        environment = node_environment()
        program = HOME / "qmd/node_modules/.bin/qmd"
        if not program.exists():
            run_quietly(["npm", "install", "--ignore-scripts", "--prefix", HOME / "qmd", QMD], env=environment)
        environment |= {"XDG_CACHE_HOME": scratch, "XDG_CONFIG_HOME": scratch}

        def search(queries):
            command = [
                tool("node/bin/node"),
                "--input-type=module",
                "-e",
                QMD_SEARCH,
                Path(scratch, "qmd/index.sqlite"),
            ]
            found = subprocess.check_output(
                command, input=json.dumps(queries), text=True, cwd=HOME / "qmd", env=environment
            )
            return json.loads(found)

        seconds = timed(run_quietly, [program, "collection", "add", corpus / "docs", "--name", "docs"], env=environment)
        yield seconds, search


def opensearch_rankings(url, corpus):
    """Index whole pages with their language's analyzer, and return a ranking for each way to combine the fields."""
    client = OpenSearch(url, timeout=300)
    index = f"plain-{corpus.name}"
    text = {"type": "text", "analyzer": "cjk" if corpus.name.endswith("-zh") else "english"}
    client.indices.create(index=index, body={"mappings": {"properties": {"title": text, "body": text}}})
    helpers.bulk(client, _whole_pages(corpus / "docs"), index=index, refresh=True)

    def ranking(kind, title):
        def rank(query):
            match = {"multi_match": {"query": query, "fields": [title, "body"], "type": kind}}
            found = client.search(index=index, body={"query": match, "size": DEPTH, "_source": False})
            return [hit["_id"] for hit in found["hits"]["hits"]]

        return rank

    return [
        ranking(kind, title) for kind in ("best_fields", "most_fields") for title in ("title", "title^2", "title^3")
    ]


def _whole_pages(docs):
    for path in sorted(docs.rglob("*.md")):
        body = path.read_text(encoding="utf-8")
        title = re.search(r"^(?:title:|#) +(.+)", body, re.MULTILINE)
        yield {"_id": path.relative_to(docs).as_posix(), "title": title[1] if title else path.stem, "body": body}
