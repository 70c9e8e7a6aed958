"""The links in a site's own llms.txt."""

from typing import Any

import pyromark


def markdown_links(markdown: bytes) -> list[str]:
    """An llms.txt may also list bare addresses."""
    targets = []
    event: Any
    for event in pyromark.events(markdown.decode(errors="replace")):
        match event:
            case {"Start": {"Link": {"dest_url": target}}}:
                targets.append(target)
            case {"Text": text} if text.startswith(("http://", "https://")):
                targets += [line.split()[0] for line in text.splitlines() if line.strip()]
    return targets
