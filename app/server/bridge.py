"""Flask as an ASGI app. It runs in threads, so that it never holds up the keystrokes on the event loop."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from a2wsgi import WSGIMiddleware

from app.http import Problem
from app.node import Node
from core.events import MAX_BODY_BYTES

THREADS = 16
MAX_REQUESTS = 256  # running or waiting. Any more are refused at once.
BODY_SECONDS = 10
_DISCARD_SECONDS = 1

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
            body = _Body(receive)
            await body.read_ahead(int(dict(scope["headers"]).get(b"content-length", 0)))
            if self._requests >= MAX_REQUESTS:
                raise Problem(503, "This node is overloaded.", retry_after=1)
        except Problem as problem:
            reply = problem.reply()
            headers = [(name.encode(), value.encode()) for name, value in reply.header_pairs()]
            await send({"type": "http.response.start", "status": reply.status, "headers": headers})
            await send({"type": "http.response.body", "body": reply.body})
            return

        async def send_when_read(message: Any) -> None:
            await body.discard_rest()
            await send(message)

        self._requests += 1
        try:
            await self._flask(scope, body.receive, send_when_read)  # type: ignore[arg-type]
        finally:
            self._requests -= 1


class _Body:
    """One request's body, as it arrives."""

    def __init__(self, receive: Receive) -> None:
        self._receive, self._has_more = receive, True
        self._read_ahead: list[Message] = []

    async def receive(self) -> Message:
        if self._read_ahead:
            return self._read_ahead.pop()
        message = await self._receive()
        self._has_more = message.get("more_body", False)
        return message

    async def read_ahead(self, declared_bytes: int) -> None:
        """It reads only as much as anyone may send. Flask reads more only from an admin."""
        if declared_bytes > MAX_BODY_BYTES:
            return
        body = bytearray()
        try:
            async with asyncio.timeout(BODY_SECONDS):
                while self._has_more and len(body) <= MAX_BODY_BYTES:
                    if (message := await self.receive())["type"] != "http.request":
                        raise Problem(400, "The body was cut short.")
                    body += message.get("body", b"")
        except TimeoutError:
            raise Problem(408, f"The body did not arrive within {BODY_SECONDS} s.") from None
        self._read_ahead = [{"type": "http.request", "body": bytes(body), "more_body": self._has_more}]

    async def discard_rest(self) -> None:
        """A client that is still sending would see a broken connection, and not the refusal."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_DISCARD_SECONDS):
                while self._has_more:
                    await self.receive()
        self._has_more = False
