"""Sign Claude Code and Codex in to both routes, given only the URL. `scripts.clients` runs this with no network.

Their documents cannot be fetched offline, so a stand-in serves one at the address that the client names.
"""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest

from tests.signin.internet import Internet, running_internet, write_hosts_certificate
from tests.signin.official_clients import follow_consent
from tests.signin.support import DOCS_GRANT, query_of, site_of
from tests.support.docs import provider_of
from tests.support.gateway import open_gateway
from tests.support.hosted import hosted
from tests.support.processes import running

AUTHORIZATION_URL = re.compile(r"http://[^\s\x07\x1b]+/authorize\?[^\s\x07\x1b]+")


class OfflineSite(NamedTuple):
    url: str
    key: str
    internet: Internet

    def sign_in(self, command: list[str], environment: dict[str, str]) -> str:
        """Run a client's command, approve the consent page if it asks for one, and return what it printed."""
        leader, follower = os.openpty()  # Claude Code signs in only from a terminal.
        pipes = {"stdin": follower, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        printed = ""
        with running(["timeout", 120, *command], env=environment, cwd=environment["HOME"], **pipes) as process:
            for line in process.stdout:
                address = AUTHORIZATION_URL.search(line)
                if address and not AUTHORIZATION_URL.search(printed):
                    self._approve(address[0])
                printed += line
        os.close(leader)
        os.close(follower)
        return printed

    def _approve(self, url: str) -> None:
        asked = query_of(url)
        redirect = urlsplit(asked["redirect_uri"])
        self.internet.publish(asked["client_id"], redirect_uris=[f"http://{redirect.hostname}{redirect.path}"])
        follow_consent(url, self.key)


@contextmanager
def offline_site(*, private: bool) -> Iterator[OfflineSite]:
    async def app(scope, receive, send):
        await site.app(scope, receive, send)

    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        certificate = write_hosts_certificate(Path(scratch, "hosts.pem"))
        patch.setenv("SSL_CERT_FILE", str(certificate))
        with running_internet(certificate) as internet, hosted(app) as url, open_gateway(url=url) as gateway:
            internet.install(patch)
            internet.addresses["localhost"] = ["127.0.0.1"]
            site = site_of(gateway, provider_of(Path(scratch), {"index.md": "# Home\n"}), private=private)
            yield OfflineSite(url, gateway.key(DOCS_GRANT), internet)
