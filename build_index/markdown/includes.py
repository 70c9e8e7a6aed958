"""Includes, in each generator's spelling. They read only under the allowed roots, and never a dotfile or a draft."""

import os.path
import re
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from build_index.files import MAX_FILE_BYTES, is_markdown
from build_index.markdown import javascript
from build_index.markdown.context import DRAFT_INCLUDE, FORBIDDEN_INCLUDE, MISSING_INCLUDE, Conversion
from build_index.markdown.elements import ATTRIBUTES, parse_attributes
from build_index.markdown.html_tags import bold, paragraphs
from build_index.markdown.margins import hang, holds, lead_of, line_start, margin_of
from build_index.markdown.shortcodes import SHORTCODE, arguments_of
from build_index.markdown.vault import fence
from build_index.site.includes import Refusal

MAX_DEPTH = 20
MAX_INCLUDES = 2_000  # in one page

_IMPORT = re.compile(r"""import\s+(?:(\w+)|\{([^{}]*)\})\s*from\s*['"]([^'"]+)['"]""")
_IMPORTED = re.compile(r"(\w+)(?:\s+as\s+(\w+))?")
_RAW_IMPORT = re.compile(r"^!*raw-loader!|\?raw$")
_EXPORT = re.compile(r"^export const .*(?:\n.+)*", re.M)
_INCLUDE_TAG = re.compile(rf"<include({ATTRIBUTES})\s*>([^<>]+)</include>")
_SNIPPET_TAG = re.compile(rf"<Snippet({ATTRIBUTES})\s*/>")
_BRACED = re.compile(r"\{(?:\* +(\S+)([^{}\n]*) \*|!(?:\+\+|>)? *([^\s!{}]+?) *(?:\+\+|!))\}")
_ARROWS = re.compile(r"<<< +(include +)?([^\s{#]+)(?:#([\w-]+))?(?:\{([^{}\n]*)\})?(?: \[.*\])?[ \t]*$", re.M)
_RELATIVE_LINK = re.compile(r"(?<=\]\()(?![a-z]+:|[/#])[^\s()#]+")


class Excerpt(NamedTuple):
    """A part of a file: by line numbers such as `1,5-9`, or between the lines that hold two markers."""

    lines: str = ""
    after: str = ""
    before: str = ""

    def of(self, text: str) -> str:
        if not any(self):
            return text
        lines = text.split("\n")
        if self.after:
            lines = lines[next((n + 1 for n, line in enumerate(lines) if self.after in line), len(lines)) :]
        if self.before:
            lines = lines[: next((n for n, line in enumerate(lines) if self.before in line), None)]
        if self.lines:
            spans = re.findall(r"(?=[\d:-])(\d{0,9})([:-]?)(\d{0,9})", self.lines)[:100]
            lines = [
                line
                for first, dash, last in spans
                for line in lines[max(0, int(first or 1) - 1) : int(last or len(lines)) if dash else int(first)]
            ]
        return textwrap.dedent("\n".join(lines))


WHOLE = Excerpt()


class Includes:
    def __init__(self, page: Conversion, expand: Callable[[str, dict[str, Any]], str]) -> None:
        """`expand` takes the text of an included Markdown file, and its props, through the early steps."""
        self.page = page
        self.expand = expand

    def replace(self, text: str, modules: list[str], names: dict[str, Any]) -> str:
        for default, named, target in _IMPORT.findall("\n".join(modules)):
            target = target.replace("\\", "")
            if is_markdown(target) and not _RAW_IMPORT.search(target):
                for name in [default] if default else re.findall(r"(\w+)\s*(?:,|$)", named.strip()):
                    text = self._partial(text, name, target, names, is_default=bool(default))
        if holds(text, "<include"):
            text = _substitute(_INCLUDE_TAG, lambda found: self._include_tag(found, names), text)
        if holds(text, "<Snippet"):
            text = _substitute(_SNIPPET_TAG, lambda found: self._snippet_tag(found, names), text)
        if holds(text, "{*", "{!"):
            text = _substitute(_BRACED, self._braced, text)
        if holds(text, "<<< "):
            text = _substitute(_ARROWS, self._arrows, text)
        if holds(text, "{%", "{{<"):
            text = _substitute(SHORTCODE, self._shortcode, text)
        return text

    def _partial(self, text: str, name: str, target: str, names: dict[str, Any], *, is_default: bool) -> str:
        def insert(found: re.Match[str]) -> str:
            props = parse_attributes(found[1], self.page, names) | {"children": found[2] or ""}
            return self.insert(target, props)

        if not is_default and (name[0].islower() or name in names):  # The file exports it, as a value or as code.
            return text
        usage = re.compile(rf"<{name}\b({ATTRIBUTES})\s*(?:/>|>((?:[^<]|<(?!/?{name}\b))*+)</{name}>)")
        return _substitute(usage, insert, text)

    def _include_tag(self, found: re.Match[str], names: dict[str, Any]) -> str:
        props = parse_attributes(found[1], self.page, names)
        language = " ".join(str(props[name]) for name in ("lang", "meta") if props.get(name))
        return self.insert(found[2].strip(), props, language=language, required=True)

    def _snippet_tag(self, found: re.Match[str], names: dict[str, Any]) -> str:
        file = parse_attributes(found[1], self.page, names).get("file")
        return self.insert(f"/snippets/{file}") if file else found[0]

    def _braced(self, found: re.Match[str]) -> str:
        lines = re.search(r"ln\[([\d:,]+)\]", found[2] or "")
        return self.insert(found[1] or found[3], excerpt=Excerpt(lines[1] if lines else ""))

    def _arrows(self, found: re.Match[str]) -> str:
        is_include, target, region, lines = found.groups()
        if "." not in target:
            return found[0]
        excerpt = Excerpt(lines.replace(",", "-") if is_include and lines else "")
        return self.insert(target, excerpt=Excerpt("", f"region {region}", "endregion") if region else excerpt)

    def _shortcode(self, found: re.Match[str]) -> str:
        if found[2] not in {"include", "include_relative", "include-markdown", "readfile", "partial"} or found[1]:
            return found[0]
        unnamed, named = arguments_of(self.page.vault.restore(found[3]))
        target = named.get("file") or named.get("path") or next(iter(unnamed), "")
        excerpt = Excerpt("", named.get("start", ""), named.get("end", ""))
        if "content" in named and not is_markdown(target):  # A template, which only frames the text that it is given.
            return paragraphs(bold(named.get("title", "")), named["content"])
        props = {str(position): value for position, value in enumerate(unnamed)} | named
        return self.insert(target, props, language=named.get("lang", ""), excerpt=excerpt)

    def insert(
        self,
        target: str,
        props: dict[str, Any] | None = None,
        *,
        language: str = "",
        excerpt: Excerpt = WHOLE,
        required: bool = False,
    ) -> str:
        """A Markdown file as shielded text, and any other as a code block."""
        page = self.page
        target = page.vault.restore(target)
        found = read_included(page, target, required=required)
        if found is None:
            name = page.vault.keep_span(os.path.basename(target))  # noqa: PTH119
            return "" if is_markdown(target) else f"*(The sample {name} is not part of these docs.)*"
        path, text = found
        if language or not is_markdown(path):
            return page.vault.keep_block(fence(excerpt.of(text), language or Path(path).suffix[1:]))
        page.files.append(found)
        text = self.expand(excerpt.of(text), props or {})
        page.files.pop()
        return _RELATIVE_LINK.sub(lambda link: self._rebase(link[0], path), text).strip("\n")

    def _rebase(self, target: str, included: str) -> str:
        """A link to a file beside the included one must still lead there from the file that includes it."""
        file = Path(included).parent / target
        is_page = self.page.site.links.page_at(os.path.normpath(file))
        return Path(os.path.relpath(file, Path(self.page.file).parent)).as_posix() if is_page else target


def imported_values(code: str, page: Conversion) -> dict[str, Any]:
    """What import statements take from the exports of other pages, and the files that they take as text."""
    values: dict[str, Any] = {}
    for default, named, target in _IMPORT.findall(code):
        file, is_raw = _RAW_IMPORT.subn("", target)
        if is_raw and default and (found := read_included(page, file)):
            values[default] = found[1]
        elif not is_raw and named and is_markdown(file) and (found := read_included(page, file)):
            exports = javascript.constants("\n".join(_EXPORT.findall(found[1])))
            values |= {alias or name: exports[name] for name, alias in _IMPORTED.findall(named) if name in exports}
    return values


def find_included(page: Conversion, target: str) -> list[Path]:
    """The files that a target could mean, the likeliest first."""
    relative = re.sub(r"^(?:@site|@|~)?/", "", target)
    folders = [Path(page.file).parent] if relative == target else []
    tops = [page.source.mount, *(m for m in page.site.settings.mounts if m.locale == page.site.settings.default_locale)]
    folders += [Path(top.folder, inner, "_includes") for top in tops for inner in Path(page.source.stem).parents]
    folders += [Path(page.source.mount.folder), *page.site.settings.markdown.include_folders]
    candidates = [Path(os.path.realpath(folder / relative)) for folder in folders]
    return [path for path in candidates if os.path.isfile(path)]  # noqa: PTH113 - Path.is_file can raise.


def read_included(page: Conversion, target: str, *, required: bool = False) -> tuple[str, str] | None:
    """The path and text of an included file. Its front matter is blanked, so lines keep their numbers."""
    results = [page.site.includes.read(path, page.remarks) for path in find_included(page, target)]
    found = next((result for result in results if result is not Refusal.FORBIDDEN), None)
    if found is None:
        if required:
            reason = "is a dotfile, or outside the docs folder and include_roots" if results else "does not exist"
            page.remarks.errors.append(page.fault(target, f"the included file '{target}' {reason}."))
        page.count(FORBIDDEN_INCLUDE if results else MISSING_INCLUDE, target)
        return None
    if isinstance(found, Refusal):
        page.count(DRAFT_INCLUDE, target)
        return None
    if any(found.path == file for file, _ in page.files):
        raise page.fault(target, f"including '{target}' makes a loop.")
    page.included_files += 1
    page.included_size += len(found.body)
    if len(page.files) > MAX_DEPTH or page.included_files > MAX_INCLUDES or page.included_size > MAX_FILE_BYTES:
        limits = f"{MAX_INCLUDES:,} files and {MAX_FILE_BYTES // 1_000_000} MB, nested {MAX_DEPTH} deep"
        raise page.fault(target, f"a page may include at most {limits}.")
    return found.path, "\n" * (found.body_line - 1) + found.body


def _substitute(pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str], text: str) -> str:
    """Replace each match, keeping the new lines inside the list item or quote that it stood in."""

    def indented(found: re.Match[str]) -> str:
        new = replace(found)
        if new == found[0] or "\n" not in new:
            return new
        return hang(f"{new}\n", margin_of(lead_of(text, line_start(text, found.start()))))

    return pattern.sub(indented, text)
