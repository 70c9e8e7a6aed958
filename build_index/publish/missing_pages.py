"""Refusing a release that a partial fetch has left without some of the live pages."""

import re
from collections import Counter
from collections.abc import Mapping

from pydantic import TypeAdapter

from build_index.diagnostics import most_common_names
from build_index.publish.lease import read_state
from frontdesk.docs.published.bucket import Bucket
from frontdesk.docs.published.layout import PublishedRelease
from frontdesk.docs.published.parts import read_part
from frontdesk.docs.release import CATALOG, Catalog
from frontdesk.problems import UserError


def check_missing_pages(bucket: Bucket, missing: Mapping[str, str]) -> None:
    """`missing` has the path of each page that a site names and did not serve, by the name of its file.

    A link that was always broken is no reason to stop, so only the pages of the live release count.
    """
    live = read_state(bucket).state.live if missing else None
    if live is None:
        return
    live_stems = {_stem(page.source) for page in _catalog(bucket, live).pages}
    lost = Counter(path for name, path in missing.items() if _stem(name) in live_stems)
    if lost:
        raise UserError(
            "Nothing was published: the site still names pages of the live release, but did not serve them: "
            f"{most_common_names(lost)}. If it is being deployed, try again afterwards. If they are gone for good, "
            "remove its links to them, or add them to content.exclude."
        )


def _stem(name: str) -> str:
    """A page may be saved as `a.html`, `a/index.html` or `a.md`."""
    return re.sub(r"(/index)?\.\w+$", "", name)


def _catalog(bucket: Bucket, release: PublishedRelease) -> Catalog:
    parts = [part for part in release.parts if any(span.file == CATALOG for span in part.spans)]
    pieces = {offset: piece for part in parts for file, offset, piece in read_part(bucket, part) if file == CATALOG}
    return TypeAdapter(Catalog).validate_json(b"".join(pieces[offset] for offset in sorted(pieces)))
