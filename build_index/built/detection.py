"""Telling a built site from a folder of sources that holds some HTML."""

from collections.abc import Sequence
from pathlib import Path

from build_index.config import Config
from build_index.files import first_file, is_html, is_markdown
from build_index.site.names import stem_of

GENERATOR = "HTML"

# Beside these, HTML files are templates or the output of an earlier build.
_SOURCE_SIGNS = (
    *("conf.py", "source/conf.py", "docs/conf.py", "index.rst", "antora.yml", "_config.yml", "mkdocs.yml"),
    *("book.toml", "hugo.toml", "hugo.yaml", "docs.json", "mint.json", "docusaurus.config.js", "docusaurus.config.ts"),
)
_HTML_PAGES_PER_MARKDOWN_FILE = 10  # when no index page is at the top
_MANY_PAGES = 10
_ASSET_FOLDERS = frozenset({"static", "_static", "assets", "vendor"})


def is_built_site(docs: Path, paths: Sequence[str], config: Config) -> bool:
    if config.generator:
        return config.generator.lower() == GENERATOR.lower()
    pages = {stem_of(path) for path in paths if is_html(path)}
    if not pages or first_file(docs, *_SOURCE_SIGNS):
        return False
    # A site may also offer each of its pages as Markdown.
    twins = pages | {stem.removesuffix("/index") for stem in pages} | {f"{stem}.html" for stem in pages}
    markdown = [path for path in paths if is_markdown(path) and stem_of(path) not in twins]
    if not markdown:
        return True
    top = docs.as_posix()
    if len(pages) >= _MANY_PAGES:  # A library that the site ships may bring its own Markdown.
        markdown = [path for path in markdown if _ASSET_FOLDERS.isdisjoint(path.removeprefix(top).split("/"))]
    if f"{top}/index" in pages:
        # A site such as Docsify has one or two pages of HTML, which load its Markdown.
        return len(pages) > len(markdown) + 1
    is_at_top = any(stem.rpartition("/")[0] == top for stem in pages)
    return is_at_top and len(pages) > _HTML_PAGES_PER_MARKDOWN_FILE * len(markdown)
