"""Flask as an ASGI app. It runs in threads, so that it never holds up the keystrokes on the event loop."""

from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from a2wsgi import WSGIMiddleware

from app.http import Problem
from app.node import Node

THREADS = 16
MAX_REQUESTS = 256  # running or waiting. Any more are refused at once.


class Bridge:
    def __init__(self, node: Node, flask: WSGIApplication) -> None:
        def with_chunked_bodies(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
            environ["wsgi.input_terminated"] = True  # Without it, Flask reads such a body as empty.
            return flask(environ, start_response)

        self.node, self._requests = node, 0
        self._flask = WSGIMiddleware(with_chunked_bodies, THREADS)  # type: ignore[arg-type]
        # With threads of their own, the probes answer even when all the others wait for the engine.
        self._probes = WSGIMiddleware(flask, 2)  # type: ignore[arg-type]

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["path"] in ("/healthz", "/readyz", "/metrics"):
            await self._probes(scope, receive, send)
        elif self._requests >= MAX_REQUESTS:
            reply = Problem(503, "This node is overloaded.", retry_after=1).reply()
            headers = [(name.encode(), value.encode()) for name, value in reply.header_pairs()]
            await send({"type": "http.response.start", "status": reply.status, "headers": headers})
            await send({"type": "http.response.body", "body": reply.body})
        else:
            self._requests += 1
            try:
                await self._flask(scope, receive, send)
            finally:
                self._requests -= 1
