"""A reply that is never whole in memory."""

from collections.abc import Callable, Iterable

from starlette.responses import Response
from starlette.types import Receive, Scope, Send


class StreamedResponse(Response):
    """Starlette's own streaming response would hop to a thread for every chunk."""

    def __init__(self, content: Callable[[], Iterable[bytes]], media_type: str) -> None:
        super().__init__(media_type=media_type)
        del self.headers["content-length"]
        self.content = content

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        for chunk in () if scope["method"] == "HEAD" else self.content():
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await send({"type": "http.response.body"})
