"""The errors that Frontdesk expects, and the words that the code uses for them.

- A `UserError` is shown to the owner, at the command line.
- A `Problem` is sent to a caller. The name comes from RFC 9457, "Problem Details for HTTP APIs".
- A refusal is a `Problem` that the caller can correct. Its status is 4xx.
- A fault is a failure of Frontdesk or of something that it depends on. Faults count toward an alarm.

Anything else that is wrong is called an error if it stops the work, and a warning if it does not.
"""

from collections.abc import Mapping

from frontdesk import trace

SENTENCE_ENDINGS = (".", "!", "?", "…", "。", "！", "？")
CLOSING_MARKS = "\"')”’」"


class UserError(Exception):
    """An error that the owner can fix. The command line prints the message with no traceback."""


class Problem(Exception):
    """An error for a caller. HTTP sends it as an RFC 9457 document, and an MCP tool as an `isError` result.

    `detail` says what went wrong, and `resolution` what to try next. `members` are extra fields of the document.
    With `rpc_code`, an MCP tool answers with that JSON-RPC error instead of a result.
    """

    def __init__(
        self,
        status: int,
        code: str,
        detail: str,
        resolution: str,
        *,
        headers: Mapping[str, str] | None = None,
        members: Mapping[str, object] | None = None,
        rpc_code: int | None = None,
    ) -> None:
        super().__init__(join_sentences(detail, resolution))
        self.status = status
        self.code = code
        self.detail = detail
        self.resolution = resolution
        self.headers = headers or {}
        self.members = members or {}
        self.rpc_code = rpc_code


class StorageUnavailable(Problem):
    """DynamoDB, S3 or SQS gave no usable answer. A write may or may not have happened."""

    def __init__(self, cause: str) -> None:
        trace.note(fault=True, storage_error=cause)
        detail = f"Storage could not answer ({cause})."
        super().__init__(503, "STORAGE_UNAVAILABLE", detail, "Try again in a moment.", headers={"Retry-After": "1"})


def join_sentences(*texts: str) -> str:
    """Join texts into one message. A text that lacks a full stop gets one, unless it is the last."""
    sentences = [text.strip() for text in texts if text.strip()]
    for index, sentence in enumerate(sentences[:-1]):
        if not sentence.rstrip(CLOSING_MARKS).endswith(SENTENCE_ENDINGS):
            sentences[index] = f"{sentence}."
    return " ".join(sentences)


def shorten(text: str, limit: int = 200) -> str:
    """Cut a caller's text to `limit` characters, so that a message which repeats it stays short."""
    if len(text) <= limit:
        return text
    return text[: limit - 1] + "…"
