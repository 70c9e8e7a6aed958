"""Reading a Jupyter notebook: its prose, its code and the start of its text output."""

import re

from build_index.data import Data
from build_index.diagnostics import SourceError
from build_index.document.nodes import CodeBlock, Link, Node, Omission, Paragraph, Text
from build_index.document.tree import find_all
from build_index.notebooks import Cell, cell_text, parse_notebook
from build_index.openapi.values import as_mapping, as_text
from build_index.readers.markdown.context import PageContext
from build_index.readers.markdown.reader import read_markdown
from build_index.readers.markdown.source_text import SourceText
from build_index.site.sources import SourceFile
from frontdesk.problems import shorten
from frontdesk.wording import counted

MAX_OUTPUT_LINES = 30  # of one cell
MAX_LINE_LENGTH = 300

_TERMINAL_CODE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[\x00-\x08\x0b\x0c\x0e-\x1f]"
)
_BASE64 = re.compile(r"[A-Za-z0-9+/]{200,}={0,2}")
# Python prints a chart or a widget in this way.
_BARE_OBJECT = re.compile(r"\[?<[^\n]*(?: at 0x[0-9a-fA-F]+| object|\d Axes)>\]?")
_CELL_MAGICS = {"bash", "sh", "html", "javascript", "js", "sql", "latex", "perl", "ruby"}
_SHOWN_RAW_FORMATS = {"text/markdown", "text/html", "markdown", "html"}


def read_notebook(page: SourceFile, context: PageContext) -> list[Node]:
    notebook = parse_notebook(page.body, page.name, context.settings.hiding_tags)
    blocks: list[Node] = []
    for cell in notebook.cells:
        if cell.kind == "markdown" or cell.raw_format in _SHOWN_RAW_FORMATS:
            blocks += _prose(cell.source, page, context)
        elif cell.source.strip():
            blocks.append(CodeBlock(cell.source.strip("\n").rstrip(), _language(cell, notebook.language)))
        blocks += _outputs(cell.outputs)
    return blocks


def _prose(text: str, page: SourceFile, context: PageContext) -> list[Node]:
    try:
        blocks = read_markdown(SourceText(page.path, page.name, text, 1, text), context)
    except SourceError as error:
        if error.file != page.name:
            raise
        start = shorten(text.strip().partition("\n")[0], 40)
        raise SourceError(
            page.name, 1, f"on line {error.line} of the cell that starts '{start}': {error.message}"
        ) from error
    for link in find_all(blocks, Link):
        if link.target.startswith("attachment:"):  # Its data lies in the notebook, so it has no address.
            link.target = "data:"
    return blocks


def _language(cell: Cell, kernel_language: str) -> str:
    if cell.kind != "code":
        return "text"
    magic = re.match(r"\s*%%(\w+)", cell.source)
    if magic and magic[1] in _CELL_MAGICS:
        return magic[1]
    return kernel_language


def _outputs(outputs: list[Data]) -> list[Node]:
    texts = [_output_text(output) for output in outputs]
    lines = _terminal_lines("".join(text for text in texts if text))
    omitted = []
    if len(lines) > MAX_OUTPUT_LINES:
        omitted.append(f"{counted(len(lines) - MAX_OUTPUT_LINES, 'more line')} of output")
    if None in texts:
        omitted.append("output that is not text")
    blocks: list[Node] = []
    if lines:
        shown = [_BASE64.sub("…", line[: 10 * MAX_LINE_LENGTH]) for line in lines[:MAX_OUTPUT_LINES]]
        code = "\n".join(shorten(line, MAX_LINE_LENGTH) for line in shown)
        blocks += [Paragraph([Text("Output:")]), CodeBlock(code, "text")]
    return blocks + [Paragraph([Omission(what)]) for what in omitted]


def _output_text(output: Data) -> str | None:
    """Return None for output that only a browser can show, such as a chart."""
    kind = output.get("output_type")
    if kind == "stream":
        # Warnings and progress bars go to stderr. They tell of the author's machine, and not of the product.
        return "" if output.get("name") == "stderr" else cell_text(output.get("text"))
    if kind == "error":
        return cell_text([as_text(output.get("ename")), ": ", as_text(output.get("evalue")), "\n"])
    data = as_mapping(output.get("data"))
    text = cell_text(data.get("text/markdown") or data.get("text/plain"))
    is_picture = any(media_type.startswith("image/") for media_type in data) and text.startswith("<")
    is_rich = any(media_type != "text/plain" for media_type in data)
    if is_picture or (is_rich and (not text or _BARE_OBJECT.fullmatch(text[:500]))):
        return None
    return f"{text}\n" if text else ""


def _terminal_lines(text: str) -> list[str]:
    """A carriage return starts its line again, as a progress bar does."""
    lines = [line.rstrip().rpartition("\r")[2] for line in _TERMINAL_CODE.sub("", text).split("\n")]
    shown = "\n".join(lines).strip("\n")
    return shown.split("\n") if shown else []
