"""Published style sheets, such as fonts and frameworks. They know nothing of a site's own classes."""

import re
from urllib.parse import unquote, urlsplit

_FONT_HOSTS = frozenset(
    {
        "api.fontshare.com",
        "cloud.typography.com",
        "fast.fonts.net",
        "fonts.bunny.net",
        "fonts.cdnfonts.com",
        "fonts.googleapis.cn",
        "fonts.googleapis.com",
        "fonts.loli.net",
        "kit.fontawesome.com",
        "p.typekit.net",
        "pro.fontawesome.com",
        "rsms.me",
        "use.fontawesome.com",
        "use.typekit.net",
    }
)
_PACKAGE_HOSTS = frozenset(
    {
        "ajax.aspnetcdn.com",
        "ajax.googleapis.com",
        "assets.readthedocs.org",
        "cdn.bootcdn.net",
        "cdn.datatables.net",
        "cdn.jsdelivr.net",
        "cdnjs.cloudflare.com",
        "code.jquery.com",
        "esm.sh",
        "fastly.jsdelivr.net",
        "maxcdn.bootstrapcdn.com",
        "netdna.bootstrapcdn.com",
        "stackpath.bootstrapcdn.com",
        "unpkg.com",
    }
)
_REPOSITORY_FILE = re.compile(r"/(gh|combine)/")  # These hosts also serve any repository, which may be the site's own.
_PUBLISHER = re.compile(r"(?:/npm|/ajax/libs)?/@?([a-z0-9]+)")  # It is `acme` in `/npm/@acme/theme` and `/acme-ui`.
_PAGES_HOST = re.compile(r"\.git(?:hub|lab)\.io\b")  # A site there does not own `github-markdown-css`.
# Themes copy these under their usual names. Javadoc imports the font DejaVu, and does not ship it.
_LIBRARY_PATH = re.compile(
    r"/(bootstrap|dejavu|font-?awesome|katex)(\.min)?\.css$|/(font-?awesome|highlight\.?js)[-@\d.]*/", re.IGNORECASE
)

# How the common frameworks hide text, apart from the classes that `readers/html/hidden.py` honours on every page.
_UTILITY_RULES = b"""
.hide, .d-hide, .dn, .uk-hidden, .w3-hide, .ui-helper-hidden { display: none }
.is-invisible, .d-invisible, .uk-invisible { visibility: hidden }
.db-ns, .db-l, .dib-ns, .dib-l, .flex-ns, .flex-l, .w3-show { display: block }
"""


def is_on_public_host(url: str) -> bool:
    return urlsplit(url).hostname in _FONT_HOSTS | _PACKAGE_HOSTS


def library_rules(url: str, site_names: str) -> bytes | None:
    """Return rules that stand in for a published library, or None if the sheet may be the site's own.

    `site_names` has the site's title and host, after which it would name a package of its own.
    """
    parts = urlsplit(url)
    if parts.hostname in _FONT_HOSTS:
        return b""
    if _LIBRARY_PATH.search(parts.path):
        return _UTILITY_RULES
    if parts.hostname in _PACKAGE_HOSTS and not _may_be_own_package(unquote(parts.path), site_names):
        return _UTILITY_RULES
    return None


def _may_be_own_package(path: str, site_names: str) -> bool:
    publisher = _PUBLISHER.match(path.lower())
    if publisher is None or _REPOSITORY_FILE.match(path):
        return True
    return publisher[1] in re.findall(r"[a-z0-9]+", _PAGES_HOST.sub("", site_names.lower()))
