"""Flask as an ASGI app. It runs in threads, so that it never holds up the keystrokes on the event loop."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from a2wsgi import WSGIMiddleware

from app.http import Problem
from app.node import Node
from core.events import MAX_BODY_BYTES

THREADS = 16
MAX_REQUESTS = 256  # running or waiting. Any more are refused at once.
BODY_SECONDS = 10

_SCHEME_AND_HOST = re.compile(r"https?://[^/]*", re.IGNORECASE)

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]


class Bridge:
    """Hands each request to a thread once it has arrived, so that a slow client holds none."""

    def __init__(self, node: Node, flask: WSGIApplication) -> None:
        def with_chunked_bodies(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
            environ["wsgi.input_terminated"] = True  # Without it, Flask reads such a body as empty.
            return flask(environ, start_response)

        self.node, self._requests = node, 0
        self._flask = WSGIMiddleware(with_chunked_bodies, THREADS)  # type: ignore[arg-type]
        # With threads of their own, the probes answer even when all the others wait for the engine.
        self._probes = WSGIMiddleware(flask, 2)  # type: ignore[arg-type]

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if origin := _SCHEME_AND_HOST.match(scope["path"]):  # as some proxies write a request
            scope["path"] = scope["path"][origin.end() :] or "/"
        if scope["path"] in ("/healthz", "/readyz", "/metrics"):
            await self._probes(scope, receive, send)
            return
        try:
            receive = await _with_body_read(scope, receive)
            if self._requests >= MAX_REQUESTS:
                raise Problem(503, "This node is overloaded.", retry_after=1)
        except Problem as problem:
            reply = problem.reply()
            headers = [(name.encode(), value.encode()) for name, value in reply.header_pairs()]
            await send({"type": "http.response.start", "status": reply.status, "headers": headers})
            await send({"type": "http.response.body", "body": reply.body})
            return
        self._requests += 1
        try:
            await self._flask(scope, receive, send)
        finally:
            self._requests -= 1


async def _with_body_read(scope: Any, receive: Receive) -> Receive:
    """It reads only as much as anyone may send. Flask reads more only from an admin."""
    if int(dict(scope["headers"]).get(b"content-length", 0)) > MAX_BODY_BYTES:
        return receive
    body, has_more = bytearray(), True
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while has_more and len(body) <= MAX_BODY_BYTES:
                if (message := await receive())["type"] != "http.request":
                    raise Problem(400, "The body was cut short.")
                body += message.get("body", b"")
                has_more = message.get("more_body", False)
    except TimeoutError:
        raise Problem(408, f"The body did not arrive within {BODY_SECONDS} s.") from None
    read = [{"type": "http.request", "body": bytes(body), "more_body": has_more}]

    async def receive_again() -> Message:
        return read.pop() if read else await receive()

    return receive_again
