"""Real services on loopback, with everything that would use the network turned off."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from selectors import EVENT_READ, DefaultSelector
from socketserver import BaseRequestHandler, ThreadingTCPServer

from tests.support.processes import free_port, running
from tests.support.servers import in_background, tls_context
from tests.support.tools import tool

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
NOBODY = 65534
GITEA_SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[repository]
DISABLE_MIGRATIONS = true
[mirror]
ENABLED = false
[actions]
ENABLED = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
"""
# The reference server has no setting for its address, and would listen on every interface.
LISTEN_ON_LOOPBACK = """
import { Server } from "node:net";
const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ready) { return listen.call(this, Number(port), "127.0.0.1", ready); };
"""


@contextmanager
def running_gitea():
    """Yields the URL of an empty Gitea, and an access token of its user `ada`."""
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="gitea-") as name:
        folder = Path(name)
        program = shutil.copy(tool("gitea/bin/gitea"), folder)
        settings = folder / "app.ini"
        settings.write_text(GITEA_SETTINGS.format(port=port), encoding="utf-8")
        options = {"cwd": folder, "env": {"HOME": name, "PATH": os.defpath, "GITEA_WORK_DIR": name}}
        if os.geteuid() == 0:  # Gitea must not run as root, and another user cannot read root's cache.
            options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            for path in (folder, settings):
                os.chown(path, NOBODY, NOBODY)

        def gitea(*arguments):
            return subprocess.check_output([program, "--config", settings, *arguments], text=True, **options)

        gitea("migrate")
        user = ["--username", "ada", "--email", "ada@example.com", "--random-password", "--must-change-password=false"]
        gitea("admin", "user", "create", *user)
        token = gitea("admin", "user", "generate-access-token", "--username", "ada", "--scopes", "all", "--raw")
        with running([program, "--config", settings, "web"], port, **options, **QUIET):
            yield f"http://127.0.0.1:{port}", token.split()[-1]


@contextmanager
def running_reference_server():
    """Yields the URL of MCP's reference server. Its tool that fetches URLs is confined to loopback."""
    port = free_port()
    script = tool("everything/node_modules/@modelcontextprotocol/server-everything/dist/index.js")
    with tempfile.TemporaryDirectory() as folder:
        preload = Path(folder, "loopback.mjs")
        preload.write_text(LISTEN_ON_LOOPBACK, encoding="utf-8")
        command = [tool("node/bin/node"), "--import", preload, script, "streamableHttp"]
        with running(command, port, env={"PORT": str(port), "GZIP_ALLOWED_DOMAINS": "127.0.0.1"}, **QUIET):
            yield f"http://127.0.0.1:{port}"


class _Relay(BaseRequestHandler):
    def handle(self):
        with (
            suppress(OSError),
            self.server.tls.wrap_socket(self.request, server_side=True) as client,
            socket.create_connection(("127.0.0.1", self.server.target_port)) as service,
            DefaultSelector() as selector,
        ):
            selector.register(client, EVENT_READ, service)
            selector.register(service, EVENT_READ, client)
            while True:
                for ready, _ in selector.select():
                    data = ready.fileobj.recv(65536)
                    if not data:
                        return
                    ready.data.sendall(data)


@contextmanager
def behind_tls(url, certificate):
    """Yields an HTTPS URL for a plain server on loopback, since a deployed stack calls no other kind."""
    with in_background(ThreadingTCPServer(("127.0.0.1", 0), _Relay)) as server:
        server.daemon_threads = True
        server.target_port = int(url.rpartition(":")[2])
        server.tls = tls_context(certificate)
        yield f"https://127.0.0.1:{server.server_address[1]}"
