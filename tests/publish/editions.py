"""Small docs in editions, each known by a word, so that a mixed release shows."""

import json
import re
import shutil

from frontdesk.docs.release import MANIFEST


def write_edition(folder, word):
    folder.mkdir(parents=True, exist_ok=True)
    pages = {
        "index": "# Welcome\n\nThis page is the same in every edition.\n",
        "install": f"# Install\n\nRun the installer. The watchword is {word}.\n",
        "limits": f"# Limits\n\nUploads stop at a quota. The watchword is {word}.\n",
    }
    for name, text in pages.items():
        (folder / f"{name}.md").write_text(text, encoding="utf-8")
    return folder


def served(client):
    """The edition that a function serves. Its pages and its search must agree."""
    texts = [client.text("get_page", route=route) for route in ("/install", "/limits")]
    hits = json.loads(client.text("search_docs", query="watchword"))
    contents = [hit["content"] for hit in hits if "content" in hit]
    texts += [hit["excerpt"] for hit in hits] + contents
    words = re.findall(r"watchword is (\w+)", " ".join(texts))
    assert len(words) == 4 + len(contents), texts
    assert len(set(words)) == 1, texts
    return words[0]


def id_of(release):
    return json.loads((release / MANIFEST).read_bytes())["id"]


def altered(release, copy, **changes):
    """A copy of a release with other values in its manifest."""
    shutil.copytree(release, copy)
    (copy / MANIFEST).write_text(json.dumps(json.loads((copy / MANIFEST).read_bytes()) | changes), encoding="utf-8")
    return copy
