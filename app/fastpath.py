"""Keystrokes are answered ahead of Flask's routing, which costs several times what a look-up does."""

import asyncio
import re
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from a2wsgi import WSGIMiddleware

from app.node import Node
from app.replies import Problem, Reply
from app.visit import Pending, Visit

FLASK_THREADS = 16
MAX_IN_FLASK = 256  # requests, running or waiting. Any more are refused at once.

_SUGGEST = re.compile(r"/v1/([^/]+)/suggest").fullmatch
_STATUS_LINES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}


def wsgi_reply(node: Node, collection: str, environ: WSGIEnvironment) -> Reply:
    names = ("QUERY_STRING", "HTTP_IF_NONE_MATCH", "HTTP_AUTHORIZATION")
    query_string, if_none_match, authorization = (environ.get(name, "").encode("latin-1") for name in names)
    return node.suggest(collection, query_string, if_none_match, authorization, Visit())


class WsgiFastPath:
    def __init__(self, node: Node, flask: WSGIApplication) -> None:
        self._node, self._flask = node, flask

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        route = _SUGGEST(environ.get("PATH_INFO", ""))
        if not route or environ["REQUEST_METHOD"] != "GET":
            return self._flask(environ, start_response)
        reply = wsgi_reply(self._node, route[1], environ)
        start_response(_STATUS_LINES[reply.status], reply.text_headers())
        return [reply.body]


class AsgiFastPath:
    """Answers on the event loop, which never waits for the engine. Flask runs in threads."""

    def __init__(self, node: Node, flask: WSGIApplication) -> None:
        def with_chunked_bodies(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
            environ["wsgi.input_terminated"] = True  # Without it, Flask reads such a body as empty.
            return flask(environ, start_response)

        self._node, self._in_flask = node, 0
        self._flask = WSGIMiddleware(with_chunked_bodies, FLASK_THREADS)  # type: ignore[arg-type]
        # With threads of their own, the probes answer even when all the others wait for the engine.
        self._probes = WSGIMiddleware(flask, 2)  # type: ignore[arg-type]

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        route = _SUGGEST(scope["path"])
        if route and scope.get("method") == "GET":
            headers, visit = dict(scope["headers"]), Visit(blocking=False)
            known, token = headers.get(b"if-none-match", b""), headers.get(b"authorization", b"")
            while True:
                try:
                    reply = self._node.suggest(route[1], scope["query_string"], known, token, visit)
                    break
                except Pending as pending:
                    await _wait(pending)
        elif scope["path"] in ("/healthz", "/readyz", "/metrics"):
            await self._probes(scope, receive, send)
            return
        elif self._in_flask >= MAX_IN_FLASK:
            reply = Problem(503, "This node is overloaded.", retry_after=1).reply()
        else:
            self._in_flask += 1
            try:
                await self._flask(scope, receive, send)
            finally:
                self._in_flask -= 1
            return
        await send({"type": "http.response.start", "status": reply.status, "headers": reply.headers})
        await send({"type": "http.response.body", "body": reply.body})


async def _wait(pending: Pending) -> None:
    """Not `wrap_future`, which on a timeout would cancel a call that other requests share."""
    loop, done = asyncio.get_running_loop(), asyncio.Event()
    pending.future.add_done_callback(lambda _: loop.call_soon_threadsafe(done.set))
    with suppress(TimeoutError):
        async with asyncio.timeout(pending.seconds):
            await done.wait()
