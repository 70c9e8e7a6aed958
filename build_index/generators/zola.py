"""Zola, as far as its exclusions and usual URLs go. The built site has the rest."""

import posixpath
import re
from functools import cache, partial
from pathlib import Path

from build_index.data import text_at
from build_index.files import first_file
from build_index.front_matter import split_front_matter
from build_index.generators.base import Generator, SettingsReader, folder_at
from build_index.patterns import Patterns, choices
from build_index.site.settings import NavigationRules, Restrictions, Routing, Rule, SiteSettings, segments, with_slash
from build_index.site.sources import Candidate, Mount

NAME = "Zola"

_DATE_PREFIX = re.compile(r"^\d{4}-\d\d-\d\d[-_](?=.)")


def read(root: Path, reader: SettingsReader) -> SiteSettings | None:
    if not (root / "content").is_dir():
        return None
    config = reader.data(first_file(root, "zola.toml", "config.toml"))
    if not text_at(config, "base_url"):  # Hugo may have a config.toml too, but spells this `baseURL`.
        return None
    ignored = Patterns(choice for glob in reader.exclusions(config, "ignored_content") for choice in choices(glob))
    return SiteSettings(
        generator=NAME,
        root=root,
        mounts=[Mount(folder_at(root, "content"))],
        title=text_at(config, "title"),
        description=text_at(config, "description"),
        address=text_at(config, "base_url"),
        default_locale=text_at(config, "default_language") or "en",
        routing=Routing(url=_url, site_path=with_slash, assets_from_page_url=True),
        restrictions=Restrictions(
            unpublished=[_in_draft_section(reader)],
            not_pages=[partial(_is_ignored, ignored), lambda file: file.front_matter.is_off("render")],
        ),
        navigation=NavigationRules(index_names_folder=True, puts_pages_first=False, orders_home=False),
    )


def _is_ignored(ignored: Patterns, file: Candidate) -> bool:
    """Zola matches a glob against the file's whole path."""
    return ignored.match(file.inner_path) or ignored.match(f"content/{file.inner_path}")


def _in_draft_section(reader: SettingsReader) -> Rule:
    """A section that is a draft hides all that lies below it."""

    @cache
    def is_draft(top: str, folder: str) -> bool:
        if len(folder) < len(top):
            return False
        index = first_file(Path(folder), "_index.md")
        if index and split_front_matter(reader.text(index), str(index))[0].is_on("draft"):
            return True
        return is_draft(top, posixpath.dirname(folder))

    return lambda file: is_draft(file.mount.folder, posixpath.dirname(file.path))


def _url(file: Candidate) -> str:
    path = file.front_matter.text("path")
    if path:
        return f"/{path}"
    names = segments(file.stem)
    if names and not file.stem.endswith("_index"):
        name = file.front_matter.text("slug") or _DATE_PREFIX.sub("", names[-1])
        names[-1] = re.sub(r"[\W_]+", "-", name.lower()).strip("-")
    return "/".join(["", *names])


GENERATOR = Generator(NAME, read)
