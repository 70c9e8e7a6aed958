"""MyST, the Markdown of Sphinx: roles, directives and labels."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from build_index.markdown.containers import container
from build_index.markdown.context import Conversion
from build_index.markdown.html_tags import bold, link
from build_index.markdown.includes import Excerpt, Includes
from build_index.markdown.margins import hang, holds, lead_of, line_start, margin_of
from build_index.markdown.vault import BLOCK_TICKET, TICKET, anchor_mark, fence
from build_index.site.model import Site
from build_index.site.sources import SourceFile

MAX_DEPTH = 20

_LABEL = re.compile(r"^\(([^()\s]+)\)=[ \t]*$", re.M)
_LABELLED_HEADING = re.compile(r"\n\(([^()\s]+)\)=[ \t]*(?=(?:\s*\([^()\s]+\)=){0,5}\s*(?:#+ (.*))?)")
_ROLE = re.compile(rf"\{{([a-z][a-z:-]*)\}}({TICKET})")
_DIRECTIVE = re.compile(r"[`~:]+ ?\{([a-z][\w:-]*)\}[ \t]*(.*)((?:\n:[\w-]+:.*)*)\n([\s\S]*?)[ \t]*[`~:]*\Z")
_COLON_LEAF = re.compile(
    r"^([ \t]*)(:{3,})(\{(?:figure|image|literalinclude|include|toctree)\}[^\0]{0,2000}?\n)\1\2$", re.M
)
_SIGN = re.compile(
    r"\{(?:(?<=```\{|:::\{)[a-z-]{3,}\}|(?:py:)?(?:ref|doc|meth|class|func|mod|obj|attr|term)\}`(?=[\w~]))"
)
_CODE = {"code", "code-block", "code-cell", "sourcecode", "testcode", "testoutput", "doctest", "mermaid", "math"}
_PROSE = {"note", "tip", "warning", "important", "caution", "danger", "hint", "attention", "error", "seealso"}
_TITLED = {"admonition", "dropdown", "tab-set", "tab-item", "margin", "sidebar", "topic", "grid", "card", "list-table"}
_TITLED |= {"grid-item", "grid-item-card", "table", "deprecated", "versionadded", "versionchanged", "div"}


def is_myst(text: str, shielded: str, page: Conversion) -> bool:
    has_label = any(labels_in(page.source.body)) and _LABEL.search(shielded)
    return bool(has_label) or ("{" in text and bool(_SIGN.search(text)))


def labels_in(text: str) -> Iterator[tuple[str, str]]:
    """Each label, with the heading that it stands before."""
    if holds(text, "=\n"):
        yield from _LABELLED_HEADING.findall("\n" + text)


@lru_cache(maxsize=1)
def site_labels(site: Site) -> dict[str, tuple[SourceFile, str, str]]:
    return {name.lower(): (page, name, heading) for page in site.sources for name, heading in labels_in(page.body)}


def lower_myst(text: str, page: Conversion, includes: Includes, read: Callable[[str], str], depth: int = 0) -> str:
    """`read` shields the body of a directive, which was taken for code."""

    def directive(ticket: re.Match[str]) -> str:
        found = _DIRECTIVE.match(page.vault.block(ticket[0]).flush())
        if not found:
            return ticket[0]
        if depth > MAX_DEPTH:
            raise page.fault(found[0][:20], f"directives are nested more than {MAX_DEPTH} deep.")
        name, argument, body = found[1], found[2].strip(), found[4]
        lowered: str | None
        if name in _PROSE | _TITLED:
            opener, closer = container(name, "" if name in _PROSE else argument)
            body = read(f"{argument}\n{body}" if name in _PROSE else body)
            lowered = f"{opener}\n{lower_myst(body, page, includes, read, depth + 1)}\n{closer}"
        else:
            options = dict(re.findall(r":([\w-]+):[ \t]*(.*)", found[3]))
            lowered = _leaf(name, argument, options, body, page, includes, read)
        if lowered is None:
            return ticket[0]
        return hang(lowered, margin_of(lead_of(ticket.string, line_start(ticket.string, ticket.start()))))

    text = _COLON_LEAF.sub(lambda leaf: leaf[1] + page.vault.keep_block(leaf[2] + leaf[3] + leaf[2], leaf[1]), text)
    text = re.sub(r"(?m)^%(?: .*)?$\n?", "", text)
    text = _LABEL.sub(lambda label: anchor_mark(label[1]), text)
    text = _ROLE.sub(lambda role: _role(role[1], page.vault.restore(role[2]).strip("`"), page), text)
    return re.sub(BLOCK_TICKET, directive, text)


def _leaf(
    name: str,
    argument: str,
    options: dict[str, str],
    body: str,
    page: Conversion,
    includes: Includes,
    read: Callable[[str], str],
) -> str | None:
    if name in _CODE:
        language = argument or (name if name in {"mermaid", "math"} else "")
        return page.vault.keep_block(fence(body.removeprefix("\n"), language))
    if name in {"include", "literalinclude"}:
        excerpt = Excerpt(options.get("lines", ""), options.get("start-after", ""), options.get("end-before", ""))
        return includes.insert(argument, language=options.get("language", ""), excerpt=excerpt)
    if name in {"image", "figure"}:
        return f"![{options.get('alt', '')}]({argument})\n\n{read(body)}"
    if name == "toctree":
        entries = [line.strip() for line in body.split("\n") if line.strip() and "hidden" not in options]
        return "\n".join(f"- {_role('doc', entry, page)}" for entry in entries)
    if name in {"button-ref", "button-link"}:
        return link(read(body).strip(), argument)
    return {"contents": "", "title": "", "rubric": bold(argument), "raw": read(body) if name == "raw" else ""}.get(name)


def _role(name: str, content: str, page: Conversion) -> str:
    text, _, target = content.removesuffix(">").rpartition("<") if content.endswith(">") else ("", "", content)
    text = text.strip()
    if name not in {"ref", "doc"}:
        return page.vault.keep_span(text or (target.rpartition(".")[2] if target.startswith("~") else target))
    found = page.site.links.resolve(target, page.source)
    title = (found.title or target) if found.page else None
    if label := site_labels(page.site).get(target.lower()):
        title = re.sub(r"<!--.*|[][]", "", label[2]).strip() or target
    return link(text or title, target) if title is not None else text or target
