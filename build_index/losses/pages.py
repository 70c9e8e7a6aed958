"""Finding the compiled pages of which little is left."""

import re
from collections.abc import Sequence

from build_index.diagnostics import Diagnostics, Loss, Severity
from build_index.files import is_markdown
from build_index.release import CompiledPage
from build_index.site.sources import SourceFile
from frontdesk.content import BlockKind

MIN_WORDS = 20  # A page with an omission and fewer words than this is nearly empty.
MIN_PAGES_FOR_ERROR = 10  # A few nearly empty pages do not stop the build of a small site.
_MAX_BYTES = 20_000  # A longer page is not nearly empty, and need not be looked at.

NEARLY_EMPTY = Loss(Severity.EMPTY_PAGES, "Pages are nearly empty, since their content was omitted")
ONLY_TITLE = Loss(
    Severity.EMPTY_PAGES,
    "Pages have nothing but a title",
    "If the site fills them, give Frontdesk the built site. If not, write them or add them to content.exclude.",
)

_ONE_HEADING = re.compile(r"\s*#[^\n]*+\s*")
_OMISSION = re.compile(r"\[omitted: .*\]")
# A word, or one character of a script that puts no spaces between words.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


def report_page_losses(sources: Sequence[SourceFile], pages: Sequence[CompiledPage], diagnostics: Diagnostics) -> None:
    by_name = {source.name: source for source in sources if is_markdown(source.name)}
    folders = {compiled.page.route.rpartition("/")[0] or "/" for compiled in pages}
    nearly_empty = []
    for compiled in pages:
        page = compiled.page
        if page.source not in by_name:
            continue
        if len(compiled.markdown) > _MAX_BYTES or not page.listed:
            continue
        # An index page often has only a title, and the site lists the folder's pages under it.
        lacks_text = b"\n" not in compiled.markdown.strip() and page.route not in folders
        if b"[omitted: " in compiled.markdown and _word_count(compiled) < MIN_WORDS:
            nearly_empty.append(page.source)
        elif lacks_text and not _is_stub(by_name[page.source]):
            diagnostics.lose(ONLY_TITLE, page.source)

    loss = NEARLY_EMPTY
    if len(nearly_empty) >= MIN_PAGES_FOR_ERROR and len(nearly_empty) * 2 > len(pages):
        loss = NEARLY_EMPTY._replace(severity=Severity.FATAL, what="Most pages are nearly empty")
    for name in nearly_empty:
        diagnostics.lose(loss, name)


def _is_stub(source: SourceFile) -> bool:
    """Readers get no more of such a file than agents do. Front matter alone may be filled in by a layout."""
    if source.body.strip():
        return bool(_ONE_HEADING.fullmatch(source.body))
    return not source.front_matter.fields


def _word_count(compiled: CompiledPage) -> int:
    """Count the words outside headings and the marks of omissions."""
    blocks = compiled.structure.blocks(without=BlockKind.HEADING)
    text = b"".join(compiled.markdown[block.start : block.end] for block in blocks).decode()
    return len(_WORD.findall(_OMISSION.sub("", text)))
