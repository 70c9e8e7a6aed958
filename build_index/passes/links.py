"""The pass that points each link between pages at a route, which `get_page` opens."""

import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple, Protocol

from build_index.diagnostics import Diagnostics
from build_index.document.inline import literal_text
from build_index.document.nodes import Link, Markup, Node, Omission, Parent, Text
from build_index.document.tree import is_blank
from build_index.site.links import Destination, LinkKind
from build_index.site.sources import SourceFile

BROKEN_LINK = "Links lead to no page of these docs"

_WIKI_LINK = re.compile(r"\[\[([^\[\]|\n]{1,200})(?:\|([^\[\]\n]{1,200}))?\]\]")
_TABLE_OF_CONTENTS = frozenset({"[[toc]]", "[toc]", "[[_toc_]]"})
_NOT_RELATIVE = re.compile(r"[a-zA-Z][a-zA-Z+.-]*:|[/#]|$")


class TargetResolver(Protocol):
    def resolve(self, target: str, origin: SourceFile) -> Destination: ...


class LabelTarget(NamedTuple):
    """Where a MyST label leads."""

    route: str
    anchor: str
    heading: str


class LinkPass:
    def __init__(
        self,
        page: SourceFile,
        resolver: TargetResolver,
        labels: Mapping[str, LabelTarget],
        pasted_files: list[str],
        diagnostics: Diagnostics,
    ) -> None:
        """A link may be relative to one of `pasted_files`, whose text became part of the page before it was parsed."""
        self._page = page
        self._resolver = resolver
        self._labels = labels
        self._pasted_files = pasted_files
        self._diagnostics = diagnostics

    def resolve(self, link: Link) -> None:
        """Change the link in place. One that leads nowhere loses its target, and is then written as its text."""
        if link.target.startswith("data:"):
            # The data can be megabytes that mean nothing to an agent.
            if link.is_image:
                link.children = [Omission(" ".join(["image", *literal_text(link.children).split()]))]
            link.target = ""
            return
        label = self._labels.get(link.target.removeprefix("#").lower()) if self._labels else None
        if label:
            _point(link, f"{label.route}#{label.anchor}", label.heading)
            return
        found = self._resolver.resolve(link.target, self._page)
        if link.included_file or self._pasted_files:
            found = self._from_included_file(link, found)
        if found.kind is LinkKind.PAGE:
            target = f"{found.target}#{found.anchor}" if found.anchor else found.target
            _point(link, target, found.title if is_blank(link.children) else "")
        elif found.kind is LinkKind.OTHER and not link.is_reference:
            link.target = found.target
        else:
            self._unlink(link, found)

    def _unlink(self, link: Link, found: Destination) -> None:
        if found.kind is LinkKind.MISSING:
            self._diagnostics.count(BROKEN_LINK, found.target)
        if is_blank(link.children) and found.kind is not LinkKind.UNPUBLISHED:
            link.children = [Text(link.target)]
        link.target = ""

    def add_wiki_links(self, nodes: list[Node]) -> list[Node]:
        result: list[Node] = []
        for node in nodes:
            if isinstance(node, Parent):
                node.children = self.add_wiki_links(node.children)
            if isinstance(node, Markup):
                result += self._wiki_links(node, is_alone=len(nodes) == 1)
            else:
                result.append(node)
        return result

    def _from_included_file(self, link: Link, found: Destination) -> Destination:
        """`found` is where the link leads from the page, which counts if it leads nowhere from its own file."""
        if _NOT_RELATIVE.match(link.target):
            return found
        files = self._pasted_files if found.kind is LinkKind.MISSING else []
        if link.included_file:
            files = [link.included_file]
        for folder in dict.fromkeys(map(posixpath.dirname, files)):
            path = posixpath.relpath(f"{folder}/{link.target}", posixpath.dirname(self._page.path))
            rebased = self._resolver.resolve(f"./{path}", self._page)
            if rebased.kind in {LinkKind.PAGE, LinkKind.UNPUBLISHED}:
                return rebased
        return found

    def _wiki_links(self, markup: Markup, *, is_alone: bool) -> list[Node]:
        """`[[Page name]]` is a link only if there is such a page. Otherwise it is text, such as a nested array."""
        if is_alone and markup.markdown.strip().lower() in _TABLE_OF_CONTENTS:
            return []
        nodes: list[Node] = []
        copied = 0
        for found in _WIKI_LINK.finditer(markup.markdown):
            link = self._wiki_link(found[1], found[2] or found[1]) or self._wiki_link(found[2] or "", found[1])
            if link:
                nodes += [Markup(markup.markdown[copied : found.start()]), link]
                copied = found.end()
        return [*nodes, Markup(markup.markdown[copied:])]

    def _wiki_link(self, name: str, text: str) -> Link | None:
        if not name or "#" in name:
            return None
        for stem in dict.fromkeys([name.strip(), name.strip().replace(" ", "-")]):
            found = self._resolver.resolve(f"{stem}.md", self._page)
            if found.kind is LinkKind.PAGE:
                return Link([Markup(text)], found.target)
        return None


def _point(link: Link, target: str, title: str) -> None:
    if not link.is_image and is_blank(link.children):
        link.children = [Markup(title or link.target)]
    link.target = target
