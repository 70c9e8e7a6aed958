"""What is known of a fetched site that its folder of files does not say."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote, urlsplit


class LinkedSheet(NamedTuple):
    url: str  # after redirects, since its imports start from there
    css: bytes = b""
    problem: str = ""  # why it could not be read, as the rest of a sentence that starts with "It"


class FetchedSite(NamedTuple):
    address: str  # of the top of the folder, with no slash at its end
    site_paths: Mapping[str, str]  # each page's path under that address, by the name of its file
    twins: Mapping[str, str]  # the name of the file with the same page as Markdown, by the name of an HTML file
    page_urls: Mapping[str, str]  # by the name of each page's file
    style_sheets: Mapping[str, LinkedSheet] = {}  # by `sheet_key`


def sheet_key(url: str) -> str:
    """Return what the spellings of one style sheet's URL have in common. Its query may choose what it holds."""
    parts = urlsplit(url)
    host = re.sub(r":(80|443)$", "", parts.netloc.lower())
    return unquote(f"{parts.scheme}://{host}{re.sub('//+', '/', parts.path)}?{parts.query}")
