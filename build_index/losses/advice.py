"""How an owner gets a site's HTML, which holds all that its readers see."""

import json
import os.path
import shlex
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from build_index.built.detection import GENERATOR as BUILT_SITE
from build_index.data import dig, text_at
from build_index.diagnostics import SourceError
from build_index.files import first_file, read_text

UNKNOWN_SITE = "If a site is made from these files, give Frontdesk its folder of HTML or its URL."

_LEVELS_UP = 5
_HOSTED = frozenset({"Mintlify", "Fern", "GitBook"})
# The command that builds a site in the folder of its settings, and the folder that it writes by default.
_BUILDS = {
    "Astro": ("npx astro build", "dist"),
    "Starlight": ("npx astro build", "dist"),
    "Docusaurus": ("npm run build", "build"),
    "VitePress": ("npx vitepress build", ".vitepress/dist"),
    "MkDocs": ("mkdocs build", "site"),
    "Zensical": ("zensical build", "site"),
    "Eleventy": ("npx @11ty/eleventy", "_site"),
    "Zola": ("zola build", "public"),
    "Hugo": ("hugo", "public"),
    "mdBook": ("mdbook build", "book"),
    "Jekyll": ("jekyll build", "_site"),
}
# The same, by a file that marks a site whose settings Frontdesk has not read.
_BUILDS_BY_FILE = {
    "docfx.json": ("docfx", "_site"),
    "antora-playbook.yml": ("npx antora antora-playbook.yml", "build/site"),
    "nuxt.config.ts": ("npx nuxt generate", ".output/public"),
    "_quarto.yml": ("quarto render", "_site"),
    "_toc.yml": ("jupyter-book build .", "_build/html"),
}


def built_site_advice(generator: str, root: Path) -> str:
    """Return the advice for a site, given the folder of its settings or else of its pages."""
    if generator in _HOSTED or first_file(
        root, ".openpublishing.publish.config.json", "../.openpublishing.publish.config.json"
    ):
        return "Give Frontdesk the URL of the published site."
    if generator == BUILT_SITE:  # Its pages were read from their Markdown copies, since their HTML lacks something too.
        return "Have the site write this out in the Markdown copies of its pages."
    if generator in _BUILDS:
        return _run_in(root, *_BUILDS[generator])
    return advice_from_files(root, root) or _script_advice(root) or UNKNOWN_SITE


def _script_advice(docs: Path) -> str:
    """A private package among the pages is the site's own. Any other may be the product that they describe."""
    file = first_file(docs, "package.json")
    with suppress(SourceError, ValueError, RecursionError):
        package = json.loads(read_text(file, file.name)) if file else {}
        if text_at(package, "scripts.build") and dig(package, "private") is True and not dig(package, "workspaces"):
            return f"Run `npm run build`{_place(docs)}, and give Frontdesk the folder of HTML that it writes."
    return ""


def advice_from_files(folder: Path, docs: Path) -> str:
    """Return the advice for the nearest site whose settings are in a folder or above it, if there is one."""
    for parent in islice([folder, *folder.parents], len(folder.parts) - len(docs.parts) + _LEVELS_UP):
        if first_file(parent, "conf.py"):
            return sphinx_advice(parent)
        for name, build in _BUILDS_BY_FILE.items():
            if first_file(parent, name):
                return _run_in(parent, *build)
        if first_file(parent, "next.config.js", "next.config.mjs", "next.config.ts"):
            return (
                f"Run `npx next build && npx next start`{_place(parent)}, and give Frontdesk the docs' URL there, with "
                "their public address as `site` in frontdesk.toml."
            )
        if (parent / ".git").exists():
            break
    return ""


def sphinx_advice(folder: Path, options: str = "") -> str:
    out = _output_folder(folder)
    return f"Run `sphinx-build {options}{_typed(folder)} {out}`, and give Frontdesk `{out}`."


def asciidoc_advice(folder: Path, files: Sequence[Path]) -> str:
    """`folder` holds all of the files."""
    if any(first_file(parent, "antora.yml") for parent in {parent for file in files for parent in file.parents}):
        return "Run `npx antora` with the site's playbook, and give Frontdesk `build/site`."
    pattern = shlex.quote(f"{_relative(folder)}/**/*{files[0].suffix}")
    out = _output_folder(folder)
    return f"Run `asciidoctor -R {_typed(folder)} -D {out} {pattern}`, and give Frontdesk `{out}`."


def _output_folder(sources: Path) -> str:
    return "site-html" if sources.is_relative_to(Path("site").resolve()) else "site"


def _run_in(root: Path, command: str, output: str) -> str:
    return f"Run `{command}`{_place(root)}, and give Frontdesk `{_typed(root / output)}`."


def _place(folder: Path) -> str:
    return "" if _relative(folder) == "." else f" in `{_typed(folder)}`"


def _relative(path: Path) -> str:
    """Return the shortest path that leads there from where the command was run."""
    return os.path.relpath(path) if path.is_relative_to(Path.cwd().parent) else str(path)


def _typed(path: Path) -> str:
    return shlex.quote(_relative(path))
