"""What is known of a fetched site that its folder of files does not say."""

from collections.abc import Mapping
from typing import NamedTuple


class FetchedSite(NamedTuple):
    address: str  # of the top of the folder, with no slash at its end
    site_paths: Mapping[str, str]  # each page's path under that address, by the name of its file
    twins: Mapping[str, str]  # the name of the file with the same page as Markdown, by the name of an HTML file
    style_sheets: Mapping[str, bytes] = {}  # by URL, with no query and no percent-encoding
