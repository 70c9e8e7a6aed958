"""Cutting a long page between its blocks."""

from frontdesk.content import Corpus

MAX_BYTES_PER_CHARACTER = 4


def read_window(corpus: Corpus, page: int, span: range, *, max_bytes: int, max_chars: int | None) -> bytes:
    """Return the start of a range of a page, up to `max_chars` if that is given, and else up to `max_bytes`.

    It reads no more of the page than that, so that paging through a page takes linear time in all.
    """
    if max_chars:
        max_bytes = max_chars * MAX_BYTES_PER_CHARACTER
    raw = corpus.text(page, span.start, min(span.stop, span.start + max_bytes))
    window = raw.decode(errors="ignore")[:max_chars].encode()  # The limit in bytes may fall inside a character.
    if len(window) == len(span):
        return window
    return window[: _length_to_keep(corpus, page, span.start, window)]


def _length_to_keep(corpus: Corpus, page: int, start: int, window: bytes) -> int:
    blocks = corpus.structure(page).blocks(start, start + len(window) + 1)
    later = [block for block in blocks if block.start > start]
    # A list or a quote moves whole to the next window, unless that would leave this one half empty.
    top_level = [block for block in later if block.top_level and block.start - start >= len(window) // 2]
    if top_level:
        return top_level[-1].start - start
    if later:
        return later[-1].start - start
    # One block fills the window, so cut it after a line, or else after a word.
    for separator in (b"\n", b" "):
        if separator in window:
            return window.rindex(separator) + 1
    return len(window)
