"""A built site's name, description and address, going by the heads of its pages."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from build_index.diagnostics import SourceError
from build_index.files import read_text
from build_index.readers.html.head import Head
from build_index.site.names import stem_of

_SEPARATOR = re.compile(r" [-|–—·•:»]{1,2} |: | (?=\([^()]+\)$)")
_SITEMAP_URL = re.compile(r"<loc>\s*([^<\s]+)")


def page_url(name: str) -> str:
    """Return a file's path on the site, with no `.html`, `index` or trailing slash."""
    return f"/{stem_of(name)}".removesuffix("/index")


def _shared(values: Iterable[str], total: int) -> str:
    """Return the value that most of the pages have, if there is one."""
    for value, count in Counter(filter(None, values)).most_common(1):
        if count > max(1, total / 2):
            return value
    return ""


class Titles:
    """Takes the site's name off the titles of its pages."""

    def __init__(self, heads: list[Head]) -> None:
        cuts = [(head.title, found) for head in heads for found in islice(_SEPARATOR.finditer(head.title), 10)]
        endings = Counter(title[found.start() :] for title, found in cuts)
        beginnings = Counter(title[: found.end()] for title, found in cuts)
        self._endings = _longest_first(endings, len(heads))
        self._beginnings = [] if self._endings else _longest_first(beginnings, len(heads))
        counts = endings if self._endings else beginnings
        commonest = max(self._endings or self._beginnings, key=counts.__getitem__, default="")
        declared = _shared((head.meta.get("og:site_name", "") for head in heads), len(heads))
        self.site_name = declared or commonest.strip(" -|–—·•:»()")

    def own_part(self, title: str) -> str:
        ending = next((ending for ending in self._endings if title.endswith(ending)), "")
        beginning = next((beginning for beginning in self._beginnings if title.startswith(beginning)), "")
        return title.removesuffix(ending).removeprefix(beginning)


def _longest_first(counts: Counter[str], total: int) -> list[str]:
    return sorted((text for text, count in counts.items() if count > max(1, total / 2)), key=len, reverse=True)


def site_description(heads: list[Head]) -> str:
    return _shared((head.meta.get("description", "") for head in heads), len(heads))


def real_urls(docs: Path, heads: Mapping[str, Head]) -> tuple[str, dict[str, str]]:
    """Return the site's address, and the path under it that the site gives for each file, where it gives them."""
    declared = {name: head.links.get("canonical") or head.meta.get("og:url", "") for name, head in heads.items()}
    splits = {name: _split(url, name) for name, url in declared.items() if url}
    if not any(splits.values()):
        splits = _from_sitemap(docs, heads)
    addresses = Counter(split[0] for split in splits.values() if split)
    if not addresses:
        return "", {}
    address = addresses.most_common(1)[0][0]
    return address, {name: split[1] for name, split in splits.items() if split and split[0] == address}


def _split(url: str, name: str) -> tuple[str, str] | None:
    """Split a URL into the site's address and the path that names this file."""
    url = unquote(url)
    if not url.startswith(("http://", "https://")):
        return None
    bare = page_url(name)
    for path in (f"/{name}", f"{bare}/", bare):
        if url.endswith(path) and len(url) - len(path) > len("https://"):
            return url.removesuffix(path), path or "/"
    return None


def _from_sitemap(docs: Path, heads: Mapping[str, Head]) -> dict[str, tuple[str, str] | None]:
    try:
        urls = _SITEMAP_URL.findall(read_text(docs / "sitemap.xml", "sitemap.xml"))
    except SourceError:
        return {}
    names = {page_url(name): name for name in heads}
    splits = {}
    for url in urls:
        parts = re.sub(r"(?:/index)?\.html?$|/$", "", unquote(url)).split("/")
        endings = ("/" + "/".join(parts[start:]) for start in range(3, len(parts)))
        name = next((names[ending] for ending in endings if ending in names), None)
        if name:
            splits[name] = _split(url, name)
    return splits
