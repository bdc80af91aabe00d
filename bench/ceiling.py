"""The most that the server could do: a constant reply, with Foretype's headers and a usual size."""

from typing import Any

from app.replies import CORS, JSON, VARY, with_body

_CACHING = ((b"etag", b'W/"constant"'), (b"cache-control", b"public, max-age=30"))
_REPLY = with_body(200, _CACHING + CORS + VARY + JSON, b" " * 600)


async def app(scope: Any, receive: Any, send: Any) -> None:
    await send({"type": "http.response.start", "status": _REPLY.status, "headers": _REPLY.headers})
    await send({"type": "http.response.body", "body": _REPLY.body})
