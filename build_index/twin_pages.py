"""A fetched page that its site offers both as HTML and as Markdown."""

from contextlib import suppress
from dataclasses import replace

from build_index.built.site import BuiltSite
from build_index.diagnostics import Diagnostics, SourceError
from build_index.files import read_text
from build_index.front_matter import split_front_matter
from build_index.html_pages import HtmlCompiler
from build_index.leftover_syntax import leftover_syntax
from build_index.markdown_pages import MarkdownCompiler
from build_index.release import CompiledPage
from build_index.site.sources import SourceFile


class TwinCompiler:
    """Prefers the Markdown, unless it is unprocessed source that lacks something which the HTML has."""

    def __init__(self, site: BuiltSite, markdown: MarkdownCompiler, html: HtmlCompiler) -> None:
        self._site = site
        self._markdown = markdown
        self._html = html

    def has_twin(self, source: SourceFile) -> bool:
        """The owner's selectors may keep text out of a page, and only HTML can be read with them."""
        content = self._site.config.content
        return source.name in self._site.twins and not (content.selector or content.remove)

    def compile(self, source: SourceFile, diagnostics: Diagnostics) -> CompiledPage:
        from_twin = None
        of_twin = Diagnostics()
        with suppress(SourceError):
            from_twin = self._markdown.compile(self._twin_of(source), of_twin)
        if from_twin is None or of_twin.errors:
            return self._html.compile(source, diagnostics)
        if of_twin.losses or leftover_syntax(from_twin):
            of_html = Diagnostics()
            # The Markdown will do if the HTML cannot be read, as when its style sheets are on another origin.
            with suppress(SourceError):
                from_html = self._html.compile(source, of_html)
                if not of_html.losses:
                    diagnostics.merge(of_html)
                    return from_html
        diagnostics.merge(of_twin)
        return from_twin

    def _twin_of(self, source: SourceFile) -> SourceFile:
        """The HTML's title is not passed on, since a page that JavaScript fills in has only the site's."""
        name = self._site.twins[source.name]
        path = self._site.docs / name
        front_matter, body = split_front_matter(read_text(path, name), name)
        inherited = {key: value for key, value in source.front_matter.fields.items() if key != "title"}
        front_matter = replace(front_matter, fields=inherited | front_matter.fields)
        return replace(source, path=path.as_posix(), front_matter=front_matter, body=body)
