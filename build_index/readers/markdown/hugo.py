"""What a shortcode stands for, as far as the site's settings and its own templates tell without being run."""

import re
from functools import cache
from pathlib import Path

from build_index.data import table_at, text_at
from build_index.readers.markdown.context import PageContext
from build_index.readers.markdown.shortcodes import ARGUMENTS, parse_arguments
from build_index.readers.markdown.source_text import SourceText
from build_index.readers.markdown.spans import TagSpan
from build_index.readers.markdown.text_includes import Paste, paste
from build_index.syntax import Syntax

_SHORTCODE = re.compile(rf"\{{\{{[<%]\s*+(\w[\w./-]*+)({ARGUMENTS})[>%]\}}\}}")
_REFERENCE_IN_LINK = re.compile(rf"(?<=\]\()\{{\{{[<%]\s*+(ref|relref)\b({ARGUMENTS})[>%]\}}\}}")
_TEMPLATE_COMMENT = re.compile(r"\{\{-?\s*/\*.*?\*/\s*-?\}\}", re.DOTALL)
_SHOWS_PARAMETER = re.compile(r"\{\{-?\s*\$?\.?(?:Page\.)?[sS]ite\.Params\.([\w.]+)\s*-?\}\}")
_PASTES_FILE = re.compile(r"\{\{-?\s*(?:\.Get 0\s*\|\s*readFile|readFile \(\.Get 0\))(?:\s*\|\s*safeHTML)?\s*-?\}\}")
_SHOWS_CODE = re.compile(r"\bhighlight\b|transform\.Highlight|<pre\b|```")
_HIDES_BODY = re.compile(
    r"<!--[^<>]*-->|\{\{-?\s*\$\w+\s*:=\s*\.Inner\s*-?\}\}|\{\{-?\s*if\s+(?:false|\.Inner)\s*-?\}\}"
    r"(?:(?<=false \}\})\s*\{\{[^{}]*\}\})?\s*\{\{-?\s*end\s*-?\}\}"
)
_RENDERS_MARKDOWN = re.compile(r"markdownify|RenderString")
_HOLDS_MARKUP = re.compile(r"```|~~~|\{\{[<%]|\{%")
_INDENTED_CODE_LINE = re.compile(r"^[ \t]+(?![-*+>] |\d+[.)] |<)\S", re.MULTILINE)
_SIGN_OF_PROSE = re.compile(r"^(?:[-*+]|\d+[.)]) |\]\(|</(?:a|div|p|span)>|<!--", re.MULTILINE)
_MAX_TEMPLATE_BYTES = 100_000


def expand_values(source: SourceText, context: PageContext) -> str:
    """Replace the shortcodes that stand for a value. Hugo does so everywhere, in code and in link targets too."""

    def value(found: re.Match[str]) -> str:
        arguments = parse_arguments(found[2])
        if _PASTES_FILE.fullmatch(_template(context.settings.shortcode_folders, found[1])):
            request = Paste(arguments.get("0", ""))
            return paste(request, source, found.start(), context, lambda file, included: included.text)
        return _value(found[1], arguments, context) or found[0]

    if Syntax.SHORTCODES in context.settings.syntax:
        return _SHORTCODE.sub(value, source.text)
    return _REFERENCE_IN_LINK.sub(value, source.text)


def _value(name: str, arguments: dict[str, str], context: PageContext) -> str:
    if name in {"ref", "relref"}:
        return arguments.get("path") or arguments.get("0", "")
    if name in {"param", "_param"}:
        key = arguments.get("0", "")
        return text_at(context.fields, f"params.{key}", key) or _site_parameter(key, context)
    template = _template(context.settings.shortcode_folders, name)
    parameter = _SHOWS_PARAMETER.fullmatch(template)
    if parameter:
        return _site_parameter(parameter[1], context)
    is_constant = "{{" not in template and "\n" not in template and "<" not in template
    return template if is_constant else ""


def _site_parameter(key: str, context: PageContext) -> str:
    parameters = dict(context.settings.parameters)
    return text_at(table_at(parameters, context.locale), key) or text_at(parameters.get(""), key)


def shows_file(tag: TagSpan, context: PageContext) -> bool:
    """Whether a site's own shortcode does nothing but show a file as code."""
    template = _template(context.settings.shortcode_folders, tag.name)
    return "readFile" in template and bool(_SHOWS_CODE.search(template)) and ".Inner" not in template


def hides_body(tag: TagSpan, context: PageContext) -> bool:
    """Whether a site's own shortcode is a way to write comments."""
    return bool(_HIDES_BODY.fullmatch(_template(context.settings.shortcode_folders, tag.name)))


def holds_code(tag: TagSpan, body: str, context: PageContext, *, renders_markdown: bool) -> bool:
    """Whether the body of a site's own shortcode is code, which must not be read as Markdown."""
    template = _template(context.settings.shortcode_folders, tag.name)
    if not body.strip() or _RENDERS_MARKDOWN.search(template):
        return False
    if _SHOWS_CODE.search(template):
        return True
    if renders_markdown or _HOLDS_MARKUP.search(body):
        return False
    if "lang" in tag.props or "language" in tag.props:
        return True
    # With nothing else to go by, indentation outside a list is a sign of code.
    return bool(_INDENTED_CODE_LINE.search(body)) and not _SIGN_OF_PROSE.search(body)


@cache
def _read_template(path: Path, modified: int) -> str:
    """The time of the last change is part of the cache's key, since `serve` rebuilds in one process."""
    with path.open(encoding="utf-8", errors="replace") as file:
        return _TEMPLATE_COMMENT.sub("", file.read(_MAX_TEMPLATE_BYTES)).strip()


def _template(folders: tuple[Path, ...], name: str) -> str:
    name = name.strip("{}")
    if ".." in name or len(name) > 100:
        return ""
    for folder in folders:
        for suffix in (".html", ".md"):
            path = folder / f"{name}{suffix}"
            if path.is_file() and not path.is_symlink():
                return _read_template(path, path.stat().st_mtime_ns)
    return ""
