"""The settings of the live release, for code that does not serve the docs."""

from frontdesk.docs.published.bucket import Bucket, MissingObject
from frontdesk.docs.published.layout import STATE_KEY, parse_state
from frontdesk.docs.settings import DocsSettings


def live_settings(bucket: Bucket) -> DocsSettings:
    """Return the defaults if nothing is published."""
    try:
        live = parse_state(bucket.read(STATE_KEY)).live
    except MissingObject:
        return DocsSettings()
    if live is None:
        return DocsSettings()
    return live.manifest.settings
