"""What the steps of one page's conversion share."""

from dataclasses import dataclass, field

from build_index.diagnostics import Diagnostics, SourceError, line_at
from build_index.markdown.vault import Vault
from build_index.site.model import Site
from build_index.site.sources import SourceFile

UNKNOWN_COMPONENT = "Unknown components keep their text only"
BROKEN_LINK = "Links lead to no page of these docs"
MISSING_INCLUDE = "Included files do not exist"
FORBIDDEN_INCLUDE = "Included files were left out, being dotfiles or outside the docs folder and include_roots"
DRAFT_INCLUDE = "Included files were left out, being unpublished"
UNKNOWN_VARIABLE = "Variables have no value"


@dataclass
class Conversion:
    site: Site
    source: SourceFile
    remarks: Diagnostics
    vault: Vault = field(default_factory=Vault)
    files: list[tuple[str, str]] = field(default_factory=list)  # path and text of the page, then of each open include
    included_files: int = 0
    included_size: int = 0

    @property
    def file(self) -> str:
        return self.files[-1][0]

    def count(self, kind: str, name: str) -> None:
        self.remarks.counts[kind, name] += 1

    def count_unknown(self, component: str) -> None:
        self.count(UNKNOWN_COMPONENT, component)

    def fault(self, near: str, message: str) -> SourceError:
        """A fault at the first place where the file being read says `near`."""
        path, text = self.files[-1]
        return SourceError(path.removeprefix(f"{self.site.docs}/"), line_at(text, max(0, text.find(near))), message)
