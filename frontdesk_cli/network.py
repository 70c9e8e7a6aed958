"""Connections, pauses and checks that the commands which call a URL share."""

import random
import re
from functools import cache
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import urllib3

from frontdesk.problems import UserError

NOT_A_STACK_URL = "The URL must look like https://abc123.execute-api.us-east-1.amazonaws.com."
PARALLEL_PARTS = 6
PAUSES_SECONDS = (0.1, 0.5, 1, 2, 4, 8, 15, 15, 15)
# The connect timeout also bounds each write of a body, so it must allow for a slow link.
TIMEOUT = urllib3.Timeout(connect=60, read=60)


def connections(url: str) -> urllib3.PoolManager:
    """Return the pool for a URL. It never retries, nor follows a redirect, which could carry the key elsewhere."""
    address = urllib3.util.parse_url(url)
    if proxy_bypass(address.netloc or ""):
        return _pool(None)
    return _pool(getproxies().get(address.scheme or ""))


def checked_key(typed: str) -> str:
    """Return an API key without the spaces around it. Refuse one that a header cannot carry."""
    key = typed.strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise UserError("The key has spaces or other characters that no API key has.")
    return key


def jittered(seconds: float) -> float:
    return random.uniform(seconds / 2, seconds)


@cache
def _pool(proxy: str | None) -> urllib3.PoolManager:
    if proxy is None:
        return urllib3.PoolManager(maxsize=PARALLEL_PARTS + 1, retries=False, timeout=TIMEOUT)
    if "://" not in proxy:
        proxy = f"http://{proxy}"
    login = urllib3.util.parse_url(proxy).auth
    headers = urllib3.make_headers(proxy_basic_auth=unquote(login) if login else None)
    return urllib3.ProxyManager(
        proxy, proxy_headers=headers, maxsize=PARALLEL_PARTS + 1, retries=False, timeout=TIMEOUT
    )
