"""What differs between generators in the text of a page."""

import re
import unicodedata
from collections import Counter

from build_index.data import as_list, dig, text_at, texts_at
from build_index.markdown.context import Conversion
from build_index.markdown.shortcodes import unescape_shortcodes
from build_index.markdown.snippets import expand_snippets
from build_index.site.names import slugify
from build_index.syntax import MarkdownSettings, SlugRule, Syntax

_LIVE_BLOCK = re.compile(r"^(`{3,})mdx-code-block\n((?:(?!\1).*\n)*+)\1$", re.MULTILINE)
_PARAMETER = re.compile(r"""\{\{[<%]\s*_?param\s+["']?([\w.-]+)["']?\s*[>%]\}\}""")
_TEMPLATE_ACTION = re.compile(r"\{\{-?\s*(?:(?:if|else|end|with|range)\b|\$\w+\s*:?=)[^{}]*\}\}")


def _slug(settings: MarkdownSettings, heading: str) -> str:
    separator = settings.slug_separator
    match settings.slug_rule:
        case SlugRule.BLUME:
            return slugify(heading).rstrip("-")
        case SlugRule.MINTLIFY:
            words = re.sub(r"""[?,;:!'"()\[\]{}`*]""", "", heading.lower())
            return re.sub(r"[\s.-]+", "-", words).strip("-_")
        case SlugRule.MKDOCS:
            letters = unicodedata.normalize("NFKD", heading).encode("ascii", "ignore").decode()
            words = re.sub(r"[^\w\s-]", "", letters).strip().lower()
            return separator.join(re.split(rf"[{re.escape(separator)}\s]+", words))
        case SlugRule.VITEPRESS:
            letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", heading))
            words = re.sub(r"[\s!-/:-@\[-`{-~“”‘’]+", "-", letters).strip("-").lower()
            return f"_{words}" if words[:1].isdigit() else words
    return slugify(heading.replace(" ", separator))


def anchor(settings: MarkdownSettings, heading: str, repeats: Counter[str]) -> str:
    is_mkdocs = settings.slug_rule in {SlugRule.MKDOCS, SlugRule.MKDOCS_UNICODE}
    if is_mkdocs:
        repeats.setdefault("", 0)
    name = slug = _slug(settings, heading)
    while name in repeats:
        name = f"{slug}{'_' if is_mkdocs else '-'}{repeats[slug] + 1 + (settings.slug_rule is SlugRule.MINTLIFY)}"
        repeats[slug] += 1
    return name


def opening(page: Conversion) -> str:
    fields = page.source.front_matter.fields
    if page.site.settings.generator == "Mintlify":
        endpoint, target = text_at(fields, "api", "openapi"), text_at(fields, "url")
        return (endpoint and f"`{endpoint}`\n\n") + (target and f"See <{target}>.\n\n")
    if not fields:
        return ""
    lines = [text_at(fields, path) for path in ("banner.content", "hero.title", "hero.text", "hero.tagline")]
    for action in as_list(dig(fields, "hero.actions")):
        lines.append(f"[{text_at(action, 'text')}](<{text_at(action, 'link')}>)")
    for item in as_list(fields.get("features")) if "hero" in fields else ():
        lines.append(f"**{text_at(item, 'title')}** {text_at(item, 'details')}")
    if target := next(iter(texts_at(fields, "redirect") + texts_at(fields, "redirect_to")), ""):
        lines.append(f"See [{target}](<{target}>).")
    return "".join(f"{line}\n\n" for line in lines if line)


def preprocess(text: str, page: Conversion) -> str:
    settings = page.site.settings.markdown
    if page.site.settings.generator == "Docusaurus":
        return _LIVE_BLOCK.sub(r"\2", text) if "mdx-code-block" in text else text
    if Syntax.SHORTCODES not in settings.syntax:
        return expand_snippets(text, page, only_existing=Syntax.PYTHON_MARKDOWN not in settings.syntax)

    def parameter(found: re.Match[str]) -> str:
        tables = [settings.parameters.get(page.source.locale), settings.parameters.get("")]
        values = [
            page.source.front_matter.text(f"params.{found[1]}", found[1]),
            *(text_at(t, found[1]) for t in tables),
        ]
        return next(filter(None, values), found[0])

    text = _PARAMETER.sub(parameter, unescape_shortcodes(text, page))
    return _TEMPLATE_ACTION.sub("", text) if len(page.files) > 1 and "{{ end" in text else text
