"""Keystrokes are answered ahead of Flask's routing, which costs several times what a look-up does."""

import asyncio
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http import HTTPStatus
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from a2wsgi import WSGIMiddleware

from app.catalog import Catalog
from app.collection import WouldWaitError
from app.replies import Request

ENGINE_THREADS = 8

_SUGGEST = re.compile(r"/v1/([^/]+)/suggest").fullmatch
_STATUS_LINES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}


def wsgi_request(collection: str, environ: WSGIEnvironment) -> Request:
    names = ("QUERY_STRING", "HTTP_IF_NONE_MATCH", "HTTP_AUTHORIZATION")
    return Request(collection, *(environ.get(name, "").encode("latin-1") for name in names))


class WsgiFastPath:
    def __init__(self, catalog: Catalog, flask: WSGIApplication) -> None:
        self._catalog, self._flask = catalog, flask

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        route = _SUGGEST(environ.get("PATH_INFO", ""))
        if not route or environ["REQUEST_METHOD"] != "GET":
            return self._flask(environ, start_response)
        reply = self._catalog.suggest(wsgi_request(route[1], environ), wait=True)
        start_response(_STATUS_LINES[reply.status], reply.text_headers())
        return [reply.body]


class AsgiFastPath:
    """Answers from the table on the event loop. Whatever must wait runs in a thread."""

    def __init__(self, catalog: Catalog, flask: WSGIApplication) -> None:
        self._catalog = catalog
        self._flask = WSGIMiddleware(flask)  # type: ignore[arg-type]
        self._threads = ThreadPoolExecutor(ENGINE_THREADS, "foretype-engine")

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        route = _SUGGEST(scope.get("path", ""))
        if not route or scope.get("method") != "GET":
            await self._flask(scope, receive, send)
            return
        headers = dict(scope["headers"])
        request = Request(
            route[1],
            scope["query_string"],
            headers.get(b"if-none-match", b""),
            headers.get(b"authorization", b""),
        )
        try:
            reply = self._catalog.suggest(request, wait=False)
        except WouldWaitError:
            waiting = partial(self._catalog.suggest, request, wait=True)
            reply = await asyncio.get_running_loop().run_in_executor(self._threads, waiting)
        await send({"type": "http.response.start", "status": reply.status, "headers": reply.headers})
        await send({"type": "http.response.body", "body": reply.body})
