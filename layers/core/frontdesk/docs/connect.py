"""How to add a server to each client."""

import json
import re
import shlex
import unicodedata
from base64 import b64encode
from typing import NamedTuple
from urllib.parse import quote, urlencode

KEY_PLACEHOLDER = "YOUR_KEY"
# Cursor drops a tool whose name and its server's pass 60 characters together.
MAX_NAME_STEM_LENGTH = 19


class ClientSetup(NamedTuple):
    client: str
    step: str  # what to do with the text
    text: str
    link: str | None = None  # opens the client and installs the server
    note: str | None = None  # replaces the menu's own note


def slug(text: str) -> str:
    """Return lower-case ASCII words joined by hyphens. Text in another script gives an empty string."""
    unaccented = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return "-".join(re.findall(r"[a-z0-9]+", unaccented.lower()))


def server_name(title: str) -> str:
    """Return a short name for a docs server that every client accepts: `acme-docs` for "Acme Documentation"."""
    stem = "-".join(word for word in slug(title).split("-") if word not in {"the", "docs", "documentation"})
    if len(stem) > MAX_NAME_STEM_LENGTH:
        whole_words = stem[: MAX_NAME_STEM_LENGTH + 1].rpartition("-")[0]
        stem = whole_words or stem[:MAX_NAME_STEM_LENGTH]
    return f"{stem}-docs" if stem else "docs"


def claude_code(name: str, url: str, key: str | None = None) -> str:
    header = ["--header", f"Authorization: Bearer {key}"] if key else []
    return shlex.join(["claude", "mcp", "add", "--transport", "http", name, url, *header])


def codex(name: str, url: str, key: str | None = None) -> str:
    command = ["codex", "mcp", "add", name, "--url", url]
    if not key:
        return shlex.join(command)
    # Codex takes a key only from an environment variable.
    variable = f"{name}_KEY".upper().replace("-", "_").lstrip("0123456789")
    return f"export {variable}={shlex.quote(key)}\n{shlex.join([*command, '--bearer-token-env-var', variable])}"


def hosted_setups(url: str, *, keyed: bool) -> list[ClientSetup]:
    """These clients cannot send a key, so a keyed server needs sign-in."""
    claude = "In Settings, open Connectors, and add a custom connector with this URL"
    chatgpt = "In Settings, turn on developer mode, and create an app with this URL"
    if not keyed:
        return [ClientSetup("claude.ai", claude, url), ClientSetup("ChatGPT", f"{chatgpt} and no authentication", url)]
    note = "Sign in on the page that opens. If none opens, ask the owner to turn sign-in on."
    return [
        ClientSetup("claude.ai", claude, url, note=note),
        ClientSetup("ChatGPT", f"{chatgpt} and OAuth", url, note=note),
    ]


def setups(name: str, url: str, key: str | None = None) -> list[ClientSetup]:
    cursor: dict[str, object] = {"url": url}
    if key:
        cursor["headers"] = {"Authorization": f"Bearer {key}"}
    vs_code = {"type": "http", **cursor}

    cursor_link = vs_code_link = None
    if not key:  # An install link would hold either the placeholder or a real key, and neither belongs in a link.
        cursor_query = urlencode({"name": name, "config": b64encode(json.dumps(cursor).encode())})
        cursor_link = f"cursor://anysphere.cursor-deeplink/mcp/install?{cursor_query}"
        vs_code_query = quote(json.dumps({"name": name, **vs_code}), safe="")
        vs_code_link = f"vscode:mcp/install?{vs_code_query}"

    cursor_settings = json.dumps({"mcpServers": {name: cursor}}, indent=2)
    vs_code_settings = json.dumps({"servers": {name: vs_code}}, indent=2)
    return [
        ClientSetup("Claude Code", "Run in a terminal", claude_code(name, url, key)),
        ClientSetup("Cursor", "Add to ~/.cursor/mcp.json", cursor_settings, cursor_link),
        ClientSetup("VS Code", "Add to your user mcp.json", vs_code_settings, vs_code_link),
        ClientSetup("Codex", "Run in a terminal", codex(name, url, key)),
        *hosted_setups(url, keyed=key is not None),
    ]
