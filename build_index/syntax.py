"""How a site's pages are written: what its generator adds to Markdown, and how it names headings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any


class Syntax(Enum):
    """Markup that could also be ordinary prose, and so is read only where the generator has it.

    Forms that cannot occur in prose, such as a directive on a line of its own, need no switch.
    """

    MDX = auto()  # `.md` files are MDX too, as `.mdx` files always are.
    VUE = auto()  # VitePress: components, `{{ $frontmatter.x }}` and `<!--@include: -->`.
    SHORTCODES = auto()  # Hugo's `{{< name >}}`.
    TAGS = auto()  # `{% name %}` as a component, in GitBook and Markdoc.
    JINJA = auto()  # The macros plugin of MkDocs.
    LIQUID = auto()  # Jekyll.
    PYTHON_MARKDOWN = auto()  # MkDocs: `#Heading`, `--8<--` and `::: module`.
    INCLUDE_MARKDOWN = auto()  # The MkDocs plugin of that name.
    ATTRIBUTE_LISTS = auto()  # `{.class key=value}` after a block or a span.
    DEFINITION_LISTS = auto()  # A line that starts with `: ` defines the term above it.
    MDBOOK = auto()  # `{{#include file}}`.
    MYST = auto()  # Sphinx: `% comments`, and any role or directive.


class SlugRule(Enum):
    """Whose rule turns a heading into an anchor."""

    GITHUB = auto()
    GITHUB_SMART_DASHES = auto()  # The same, once `--` has become a dash, which the rule drops.
    BLUME = auto()
    MINTLIFY = auto()
    MKDOCS = auto()
    MKDOCS_UNICODE = auto()
    SPHINX = auto()
    VITEPRESS = auto()


@dataclass(frozen=True)
class MarkdownSettings:
    syntax: frozenset[Syntax] = frozenset()
    slug_rule: SlugRule = SlugRule.GITHUB
    slug_separator: str = "-"  # between words, where the rule lets a site choose
    shows_description: bool = False  # under the page's title
    variables: Mapping[str, Any] = field(default_factory=dict)  # for `{{ name }}` and conditions
    parameters: Mapping[str, Any] = field(default_factory=dict)  # for Hugo's `param`, under "" or a locale's code
    include_folders: tuple[Path, ...] = ()  # where to look for a file that is not beside the page
    aliases: Mapping[str, Path] = field(default_factory=dict)  # the folder that a prefix such as `@site` stands for
    shortcode_folders: tuple[Path, ...] = ()  # the templates of Hugo's shortcodes
    appended_files: tuple[str, ...] = ()  # included at the end of every page, mostly for link definitions
    hiding_tags: Mapping[str, str] = field(default_factory=dict)  # the part of a notebook's cell that each tag hides
