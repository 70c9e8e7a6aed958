"""The cells of a Jupyter notebook, without what its author hid."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from build_index.data import Data, printable, truth
from build_index.diagnostics import SourceError
from build_index.formats import syntax_error
from build_index.front_matter import FrontMatter, split_front_matter
from build_index.openapi.values import as_items, as_mapping, as_text, as_texts

CELL, INPUT, OUTPUT, STDOUT = "cell", "input", "output", "stdout"
EVERY_CODE_CELL = ""  # A site's settings hide a part of every code cell with this tag.

# Jupyter Book, nbconvert and others spell these tags in several ways, such as remove-cell and hide_input.
_TAG = re.compile(r"(?:remove|hide|no)[-_ ]?(?:all[-_ ])?(cell|input|code|source|output|stdout)s?|hide|hidden|remove")
_PARTS = {"code": INPUT, "source": INPUT, None: CELL}
# Quarto and nbdev take their options from comments at the top of a cell.
_OPTION_LINES = re.compile(r"\s*(?:(?:#|//|--) ?\|.*(?:\n|\Z))+")
_OPTION = re.compile(r"\| *([\w-]+) *(?:: *(\S*))?")
_OPTIONS = {"include": CELL, "echo": INPUT, "output": OUTPUT}


class Cell(NamedTuple):
    kind: str  # markdown, code or raw
    source: str  # empty if it is hidden
    outputs: list[Data]
    raw_format: str  # the media type of a raw cell


class Notebook(NamedTuple):
    front_matter: FrontMatter
    language: str
    cells: list[Cell]


def parse_notebook(text: str, name: str, hiding_tags: Mapping[str, str]) -> Notebook:
    """`hiding_tags` has the part of a cell that each of the site's own tags hides. Raises SourceError."""
    if not text.strip():  # An editor makes an empty file for a new notebook.
        return Notebook(FrontMatter(file=name), "", [])
    try:
        document = as_mapping(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise syntax_error(error, text, name, "JSON") from error
    if "worksheets" in document:
        raise SourceError(name, 1, "this notebook has an old format. Run `jupyter nbconvert --to notebook` on it.")
    listed = document.get("cells")
    if not isinstance(listed, list) or not all(isinstance(cell, dict) for cell in listed):
        raise SourceError(name, 1, "this is not a notebook: it has no list of cells.")
    for number, cell in enumerate(listed, 1):
        if cell.get("cell_type") not in ("markdown", "code", "raw"):
            raise SourceError(name, 1, f"the cell_type of cell {number} must be markdown, code or raw.")
    metadata = as_mapping(document.get("metadata"))
    front_matter = FrontMatter(file=name)
    if listed and listed[0].get("cell_type") != "code":
        front_matter, body = split_front_matter(cell_text(listed[0].get("source")), name)
        listed[0]["source"] = body
    stated = {key: str(metadata[key]) for key in ("title", "draft") if isinstance(metadata.get(key), str | bool)}
    front_matter = FrontMatter({key: printable(value) for key, value in stated.items()} | front_matter.fields, name)
    defaults = as_mapping(front_matter.fields.get("execute"))
    cells = [_cell(fields, defaults, hiding_tags) for fields in listed]
    return Notebook(front_matter, _language(metadata), [cell for cell in cells if cell])


def cell_text(value: Any) -> str:
    """Return text that a notebook stores whole or as a list of lines."""
    lines = value if isinstance(value, list) else [value]
    return printable("".join(line for line in lines if isinstance(line, str))).replace("\r\n", "\n")


def _language(metadata: Data) -> str:
    language_info = as_mapping(metadata.get("language_info"))
    kernel = as_mapping(metadata.get("kernelspec"))
    name = language_info.get("name") or kernel.get("language")
    return re.sub(r"[^\w+#-]", "", as_text(name).lower())


def _cell(fields: Data, defaults: Data, hiding_tags: Mapping[str, str]) -> Cell | None:
    kind = as_text(fields.get("cell_type"))
    metadata = as_mapping(fields.get("metadata"))
    source = cell_text(fields.get("source")).replace("\r", "\n")
    options = defaults if kind == "code" else {}
    option_lines = _OPTION_LINES.match(source)
    if option_lines:
        options = options | dict(_OPTION.findall(option_lines[0]))
        source = source[option_lines.end() :]
    outputs = list(map(as_mapping, as_items(fields.get("outputs"))))
    hidden = set(_hidden_parts(metadata, outputs, options, hiding_tags))
    if kind == "code" and EVERY_CODE_CELL in hiding_tags:
        hidden.add(hiding_tags[EVERY_CODE_CELL])
    if CELL in hidden:
        return None
    if OUTPUT in hidden:
        outputs = []
    if STDOUT in hidden:
        outputs = [output for output in outputs if output.get("name") != STDOUT]
    raw_format = as_text(metadata.get("raw_mimetype") or metadata.get("format"))
    return Cell(kind, "" if INPUT in hidden else source, outputs, raw_format)


def _hidden_parts(metadata: Data, outputs: list[Data], options: Data, hiding_tags: Mapping[str, str]) -> Iterator[str]:
    labelled = [metadata, *(as_mapping(output.get("metadata")) for output in outputs)]
    tags = [tag.strip() for each in labelled for text in as_texts(each.get("tags")) for tag in text.split(",")]
    flags = [key for key, value in metadata.items() if value is True]
    bare_options = [key for key, value in options.items() if value == ""]
    for tag in [*tags, *flags, *bare_options]:
        found = _TAG.fullmatch(tag.lower())
        if found:
            yield _PARTS.get(found[1], found[1])
        elif tag in hiding_tags:
            yield hiding_tags[tag]
    for option, part in _OPTIONS.items():
        if truth(as_text(options.get(option))) is False:
            yield part
    if metadata.get("nbsphinx") == "hidden":
        yield CELL
