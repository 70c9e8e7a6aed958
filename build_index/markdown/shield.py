"""The first step: code goes into the vault, and comments and module code go away.

They are found in one pass from left to right, since each can hold what looks like the others.
"""

import html
import re
from typing import Any

from build_index.markdown import javascript
from build_index.markdown.context import Conversion
from build_index.markdown.includes import imported_values
from build_index.markdown.margins import lead_of, line_start, margin_of, skip, unhang
from build_index.markdown.vault import anchor_mark, fence

_COMMENTS = {
    "<!--": r"--!?>",
    "{/*": r"\*/\s*\}",
    "{{/*": r"\*/\s*-?\}\}",
    "{#": r"#\}",
    "{%comment%}": r"\{%-?\s*endcomment\s*-?%\}",
    "{%iffalse%}": r"\{%-?\s*endif\s*-?%\}|(?=\{%-?\s*el(?:se|s?if)\b)",
    "{%#": r"%\}",
    "{{<comment>}}": r"\{\{[<%]\s*/\s*comment\s*[>%]\}\}",
    "{{%comment%}}": r"\{\{[<%]\s*/\s*comment\s*[>%]\}\}",
    "<script": r"(?i)</script\s*>",
    "<style": r"(?i)</style\s*>",
}
_OPENERS = (
    r"`(?:([^`\n]+`)(?!`)|`*)|~~~+|\\[\\`<{](?!(?<=\{)#)|<!--|<(?:script|SCRIPT|style|STYLE|pre)(?=[\s>])|\$\$|=\{(?!\{[<%])"
    r"|\{(?:\s*/\*|\{-?\s*/\*|#(?=-?\s|[^{}\n]{1,500}#\})"
    r"|%-?\s*(?:#|(?:comment\b[^{}%]{0,200}|if false\s*-?)%\})|\{[<%]\s*comment\b[^{}%>/]{0,200}[>%]\}\})"
)
_IN_MARKDOWN = re.compile(_OPENERS)
_IN_MDX = re.compile(rf"{_OPENERS}|\{{\{{|\{{(?![#%*]| #)|\n(?=import[ {{]|export )")
_MODULE_CODE = re.compile(
    r"import\s*(?:[\w$*,\s{}]{1,2000}?\bfrom\s*)?['\"]|export\s+(?:(?:const|let|var|function|class|async|default)\b|[{*])"
)
IMPORTS_COMPONENT = re.compile(r"\nimport [A-Z{].{0,300} from ['\"]")
_NEW_BLOCK = re.compile(r"\n[ \t>]*(?:\n|[-*+] |\d+[.)] |#+ |\||<!--|```|\0\d+\x02)")
_LINK_COMMENT = re.compile(  # the definition of a link that leads nowhere
    r"""\n[ \t>]*\[(?:(?://|comment|_|#)\]:[ \t]*(?:#|<>)|(?!\^)[^][\n]*\]:[ \t]*(?:#|<>)(?=[ \t]+["'(]))"""
    r"""(?:[ \t]*(?:\([^()]*\)|"[^"]*"|'[^']*'))?.*"""
)
# Authors forget the blank line after their imports.
_IMPORT_ABOVE_PROSE = re.compile(r"""(?:\n?import[^'"]{0,2000}+['"].*+){1,200}+(?=\n(?:#|:::|<[A-Z]|[A-Z]\w*,? \w))""")
_NEVER_SHOWN = re.compile(r"\s*(?:false|null|undefined|0)\s*&&")


class Scanner:
    def __init__(self, text: str, page: Conversion, names: dict[str, Any], *, mdx: bool) -> None:
        """`names` are the values that MDX expressions can use. What the text exports is added to them."""
        self.text = "\n" + text
        self.page = page
        self.vault = page.vault
        self.names = names
        self.mdx = mdx
        self.modules: list[str] = []
        self._absent: set[str] = set()  # closers that the rest of the text lacks, so none is sought twice

    def run(self) -> str:
        text, search = self.text, (_IN_MDX if self.mdx else _IN_MARKDOWN).search
        parts, done, position = [], 0, 0
        while opener := search(text, position):
            position = opener.end()
            if opener.lastindex:  # A plain code span, and there are very many.
                parts += [text[done : opener.start()], self.vault.keep(opener[0])]
                done = position
            elif found := self._read(opener):
                replacement, position = found
                before = text[done : opener.start()]
                if not replacement:
                    before, position = self._close_gap(before, opener.start(), position)
                parts += [before, replacement]
                done = position
        text = "".join([*parts, text[done:]])
        return _LINK_COMMENT.sub("", text) if "]:" in text else text

    def _close_gap(self, before: str, start: int, end: int) -> tuple[str, int]:
        """What is removed leaves no indentation behind, and no gap in a paragraph or table that it stood in."""
        text = self.text
        line = before[before.rfind("\n") + 1 :]
        if line.strip(" \t>") or text[start - len(line) - 1] != "\n":
            return before.rstrip(" ") if text[end : end + 1] in " \n" else before, end
        while text[end : end + 1] == " ":
            end += 1
        if text[end : end + 2].startswith("\n") and re.match(r"\n[ \t>]*\|", text[end : end + 200]):
            return before[: len(before) - len(line)], end + 1
        return before, end

    def _read(self, opener: re.Match[str]) -> tuple[str, int] | None:
        """What stands for the thing that opens here, and where it ends."""
        mark = opener[0]
        if mark[0] in "`~":
            return (len(mark) > 2 and self._fence(opener)) or (self._span(opener) if mark[0] == "`" else None)
        if mark[0] == "\\":
            return self.vault.keep(mark), opener.end()
        if mark == "\n":
            return self._module(opener.end())
        if mark == "$$":
            return self._math(opener)
        if mark == "<pre":
            return self._preformatted(opener)
        if mark in {"{", "={"}:
            return self._expression(opener)
        return None if mark == "{{" else self._comment(opener)

    def _find(self, closer: str, start: int) -> re.Match[str] | None:
        found = None if closer in self._absent else re.compile(closer).search(self.text, start)
        if not found:
            self._absent.add(closer)
        return found

    def _lead(self, offset: int) -> str | None:
        """The line up to here, if that is only a margin."""
        start = line_start(self.text, offset)
        lead = lead_of(self.text, start)
        return lead if start + len(lead) == offset else None

    def _span(self, opener: re.Match[str]) -> tuple[str, int] | None:
        text, ticks, start = self.text, opener[0], opener.end()
        end = text.find("`", start) + 1
        if ticks != "`" or not end or text[end : end + 1] == "`":
            closer = self._find(f"`(?<!``)`{{{len(ticks) - 1}}}(?!`)", start)
            end = closer.end() if closer else 0
        code = text[opener.start() : end]
        if not code or ("\n" in code and _NEW_BLOCK.search(code)):
            return None
        if "\n" in code:  # The line break reads as a space, and the margin after it may be about to change.
            code = re.sub(r"\n[ \t>]*", " ", code)
        return self.vault.keep(code), end

    def _fence(self, opener: re.Match[str]) -> tuple[str, int] | None:
        """A fence at any indentation, as inside components."""
        text, mark = self.text, opener[0]
        lead = self._lead(opener.start())
        if lead is None or (mark[0] == "`" and re.compile("[^`\n]*`").match(text, opener.end())):
            return None
        width = len(lead.expandtabs(4)) + 3
        edge = "[ \t>]" if ">" in lead else "[ \t]"
        closer = self._find(rf"\n{edge}{{0,{width}}}{mark[0]}{{{len(mark)},}}(?=[ \t]*(?:\n|\Z|</))", opener.end())
        if not closer and lead:
            return None
        end = closer.end() if closer else len(text.rstrip("\n"))
        return self.vault.keep_block(text[opener.start() : end], lead), end

    def _math(self, opener: re.Match[str]) -> tuple[str, int] | None:
        closer, lead = self._find(r"\$\$", opener.end()), self._lead(opener.start())
        raw = self.text[opener.start() : closer.end()] if closer else ""
        if not closer or re.search(r"\n\s*\n|`|<!--|\{/\*|\0", raw):
            return None
        if "\n" not in raw:
            return self.vault.keep(raw), closer.end()
        return None if lead is None else (self.vault.keep_block(raw, lead), closer.end())

    def _preformatted(self, opener: re.Match[str]) -> tuple[str, int] | None:
        closer = self._find("</pre>", opener.end())
        if not closer:
            return None
        raw = unhang(self.text[opener.start() : closer.start()], margin_of(self._lead(opener.start()) or ""))
        language = re.search(r"\blang(?:uage)?-([\w+-]+)", raw[:200])
        code = re.sub(r"<br\s*/?>", "\n", re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", raw))
        code = re.sub(r"<button\b[^<>]*>[^<>]*</button>|</?(?:pre|code|span|a|b|i|em|strong|div)\b[^<>]*>", "", code)
        if template := re.fullmatch(r"(?s)\s*\{(`.*`)\}\s*", code):
            code = javascript.literal(template[1], {}) or code
        code = html.unescape(code).strip("\n")
        start = line_start(self.text, opener.start())
        if self.text.startswith("|", start + len(lead_of(self.text, start))):  # A table row has to stay one line.
            return " ".join(self.vault.keep_span(line) for line in code.split("\n")), closer.end()
        return self.vault.keep_block(fence(code, language[1] if language else "")), closer.end()

    def _comment(self, opener: re.Match[str]) -> tuple[str, int] | None:
        mark = opener[0] if opener[0] == "<!--" else re.sub(r"(?<=comment)[^%>]+|[\s-]", "", opener[0].lower())
        is_bare_tag = mark in {"<script", "<style"} and self.text[opener.end()] == ">"
        line = self.text[opener.end() : opener.end() + 1000].partition("\n")[0]
        if is_bare_tag and self._lead(opener.start()) is None and f"</{mark[1:]}" not in line.lower():
            return None  # A sentence that names the tag.
        if closer := self._find(_COMMENTS[mark], opener.end() - 2 * (mark == "<!--")):
            inside = self.text[opener.end() : closer.start()].strip()
            if mark == "{/*" and re.fullmatch(r"#[\w.:-]+", inside):  # How Docusaurus gives a heading its id.
                start = line_start(self.text, opener.start())
                return anchor_mark(inside[1:]) if self.text.startswith("#", start) else "", closer.end()
            if mark == "{%#" and self.text[opener.end()].isalnum() and " " not in inside:
                return anchor_mark(inside), closer.end()  # How Markdoc does.
            if mark == "<!--" and (include := re.fullmatch(r"@include:\s*(\S+)", inside)):
                return f"<<< include {include[1]}", closer.end()
            return "", closer.end()
        if mark not in {"{#", "{%#", "<script", "<style"} and self._lead(opener.start()) is not None:
            raise self.page.fault(
                re.split("[\n\0]", self.text[opener.start() :][:80])[0], "this comment is never closed."
            )
        return None

    def _end_of_code(self, start: int, *, statement: bool = False) -> int | None:
        end = None if "}" in self._absent else javascript.end_of_code(self.text, start, statement=statement)
        if end is None:
            self._absent.add("}")
        return end

    def _module(self, start: int) -> tuple[str, int] | None:
        if not _MODULE_CODE.match(self.text, start):
            return None
        end = skip(_IMPORT_ABOVE_PROSE, self.text, start)
        if end == start:
            end = self._end_of_code(start, statement=True) or (self.text + "\n\n").index("\n\n", start)
        code = self.text[start:end]
        self.modules.append(code)
        self.names |= imported_values(code, self.page)
        if "export" in code:
            self.names |= javascript.constants(code)
        return "\n", end

    def _expression(self, opener: re.Match[str]) -> tuple[str, int] | None:
        end = self._end_of_code(opener.end() - 1)
        if end is None:
            return None
        code = self.text[opener.end() : end - 1]
        if opener[0] == "={":
            return "=" + self.vault.keep("{" + re.sub(r"(?s)\{/\*.*?(?:\*/\}|\Z)", "", code) + "}"), end
        value = javascript.literal(code, self.names)
        if isinstance(value, str) and not code.strip()[:1].isdigit():
            return self.vault.keep(value) if re.search("[<{`\n]", value) else value, end
        if not re.sub(r"(?m)^\s*//.*", "", code).strip() and "//" in code:
            return "", end
        if _NEVER_SHOWN.match(code):
            return "", end
        if "=>" in code or "props." in code:  # Its result cannot be known without running it.
            self.page.count_unknown("{expression}")
            return "", end
        return None
