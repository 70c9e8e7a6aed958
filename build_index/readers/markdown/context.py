"""What reading one page needs to know about its site."""

from dataclasses import dataclass

from build_index.data import Data
from build_index.diagnostics import Diagnostics
from build_index.readers.markdown.includes import Includes
from build_index.syntax import MarkdownSettings


@dataclass(frozen=True)
class PageContext:
    settings: MarkdownSettings
    fields: Data  # the page's front matter
    locale: str
    includes: Includes
    diagnostics: Diagnostics
