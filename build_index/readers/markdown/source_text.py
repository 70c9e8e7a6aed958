"""The text that is parsed, and the way back from a place in it to a line of the owner's file."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from build_index.diagnostics import SourceError

_MAX_COMPARED_LINES = 5_000  # Comparing takes quadratic time at worst.


@dataclass(frozen=True)
class SourceText:
    path: str
    name: str  # as messages show it
    written: str  # the file's body
    first_line: int
    text: str  # the body once templates and includes have been expanded

    def with_text(self, text: str) -> "SourceText":
        return SourceText(self.path, self.name, self.written, self.first_line, text)

    def error(self, position: int, message: str) -> SourceError:
        return self.error_on_line(self.text.count("\n", 0, position), message)

    def error_on_line(self, index: int, message: str) -> SourceError:
        return SourceError(self.name, self.first_line + self._written_line(index), message)

    def _written_line(self, index: int) -> int:
        """Return the index in the file of a line of the text. An included line gives that of its directive."""
        lines = self.text.split("\n")
        written_lines = self.written.split("\n")
        if self.text == self.written or len(lines) > _MAX_COMPARED_LINES:
            return min(index, len(written_lines) - 1)
        for change, written_start, _, start, end in SequenceMatcher(None, written_lines, lines).get_opcodes():
            if start <= index < end and change == "equal":
                return written_start + index - start
            if start <= index < end:
                return written_start
        return 0
