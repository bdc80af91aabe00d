"""Keystrokes are answered as soon as gunicorn has parsed them.

Its way to an ASGI app, with a task and a scope for each request, costs more than the answer does.
Any other request takes that way, on the same connection and in its turn: the parser holds back what
follows a request until it is reset. The hooks are gunicorn's private ones, so its version is pinned.
"""

import asyncio
import logging
import re
import time
from email.utils import formatdate
from functools import lru_cache
from typing import Any

from gunicorn.asgi.protocol import ASGIProtocol
from gunicorn.workers import gasgi

from app.fallback.context import Pending, RequestContext
from app.http import PREFLIGHT, STATUS_LINES, Problem, Reply
from app.server.bridge import Bridge
from core.errors import ForetypeError
from core.settings import NAME

FIRST_REQUEST_SECONDS = 10
_LAST_REQUEST_SECONDS = 0.01
# The private names of gunicorn that `Connection` overrides or calls.
_HOOKS = (
    "_arm_keepalive_timer _cancel_keepalive_timer _check_h1c_protocol_available _close_transport "
    "_feed_callback_parser _keepalive_timeout _on_headers_complete _safe_write"
).split()
_ATTRIBUTES = (
    "_body_receiver _callback_parser _closed _current_request _keepalive _keepalive_handle _task".split()
)

_SUGGEST = re.compile(rb"/v1/(?:(%s)/)?suggest\?([!-~]*)" % NAME.pattern.encode()).fullmatch
_FIRST_LINES = {status: f"HTTP/1.1 {line}\r\n".encode() for status, line in STATUS_LINES.items()}

log = logging.getLogger("foretype")


class Connection(ASGIProtocol):  # type: ignore[misc]
    """One client's connection."""

    app: Bridge
    _task: Any  # gunicorn's, which serves this connection's other requests
    _callback_parser: Any
    _route: re.Match[bytes] | None = None  # of a keystroke that is parsed and not yet begun
    _body_receiver: Any
    _keepalive_handle: asyncio.TimerHandle | None
    _unsent = b""  # the last reply, until the event loop's next turn
    _armed_at = 0  # the second in which that timer was last set
    _waiting: asyncio.Task[None] | None = None  # The event loop alone would not keep the task alive.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        """gunicorn would wait for the first request for ever."""
        super().connection_made(transport)
        self._keepalive_handle = self.worker.loop.call_later(FIRST_REQUEST_SECONDS, self._keepalive_timeout)

    def eof_received(self) -> bool:
        """A client that has sent all it will may still read. Return whether a reply is yet to come."""
        self._flush()
        self._keepalive = _LAST_REQUEST_SECONDS
        self._armed_at = 0
        if self._body_receiver:
            return bool(self._body_receiver._complete)
        return self._waiting is not None and not self._waiting.done()

    def connection_lost(self, exc: Exception | None) -> None:
        """gunicorn would keep it for seconds, and then leave it in a cycle for the rare full collection."""
        self._task.add_done_callback(self._let_go)
        if self._current_request is None:
            self._task = None
            self._request_ready.set()
        super().connection_lost(exc)

    def _let_go(self, _: object) -> None:
        self._callback_parser = self._body_receiver = None

    def _on_headers_complete(self) -> bool:
        parser = self._callback_parser
        plain = parser.method in (b"GET", b"OPTIONS") and not (parser.content_length or parser.is_chunked)
        # A client that does not read its replies is left to gunicorn, which waits for it.
        if plain and not self.transport.get_write_buffer_size():
            self._route = _SUGGEST(parser.path)
        return False if self._route else bool(super()._on_headers_complete())

    def _feed_callback_parser(self, data: bytes) -> bool:
        while data:
            self._flush()
            ASGIProtocol._feed_callback_parser(self, data)  # which answers a malformed request, and closes
            route, self._route = self._route, None
            data = self._answer(route, RequestContext(blocking=False)) if route and not self._closed else b""
        return not self._closed

    def _answer(self, route: re.Match[bytes], context: RequestContext) -> bytes:
        """Return what the client sent after this request, or nothing while this one waits."""
        if self._callback_parser.method == b"OPTIONS":
            return self._send(PREFLIGHT)
        header = self._callback_parser.get_header
        known, token = header(b"if-none-match") or b"", header(b"authorization") or b""
        try:
            reply = self.app.node.suggest((route[1] or b"").decode(), route[2], known, token, context)
        except Pending as pending:
            self._cancel_keepalive_timer()
            self._waiting = self.worker.loop.create_task(self._resume(pending, route, context))
            return b""
        except Exception:
            log.exception("A keystroke failed")
            reply = Problem(500, "The node's log says what went wrong.").reply()
        return self._send(reply)

    async def _resume(self, pending: Pending, route: re.Match[bytes], context: RequestContext) -> None:
        await pending.wait()
        if not self._closed:
            self._feed_callback_parser(self._answer(route, context))

    def _send(self, reply: Reply) -> bytes:
        parser = self._callback_parser
        stays = parser.should_keep_alive and self.worker.alive and not parser.remaining_truncated
        now = int(time.time())
        ending = _last_headers(now, stays)
        self._unsent = b"".join((_FIRST_LINES[reply.status], reply.headers, ending, reply.body))
        if not stays:
            self._flush()
            self._close_transport()
            return b""
        # A write wakes the client, which may take this core. Answering all who wait first is a tenth faster.
        self.worker.loop.call_soon(self._flush)
        following: bytes = parser.remaining()
        parser.reset()
        # A new timer costs as much as a cached reply.
        if now != self._armed_at or not self._keepalive_handle:
            self._armed_at = now
            self._arm_keepalive_timer()
        return following

    def _flush(self) -> None:
        if self._unsent:
            unsent, self._unsent = self._unsent, b""
            self._safe_write(unsent)


def require_known_gunicorn() -> None:
    known = {*vars(ASGIProtocol), *ASGIProtocol.__init__.__code__.co_names}
    if missing := [name for name in (*_HOOKS, *_ATTRIBUTES) if name not in known]:
        raise ForetypeError(
            f"This gunicorn lacks {', '.join(missing)}. Install the version that Foretype's pyproject.toml pins."
        )


def install() -> None:
    """gunicorn has no setting for the class of its connections."""
    require_known_gunicorn()
    ASGIProtocol._check_h1c_protocol_available()  # A subclass would keep the result where gunicorn does not look.
    gasgi.ASGIProtocol = Connection


@lru_cache(maxsize=4)
def _last_headers(now: int, stays: bool) -> bytes:
    connection = "keep-alive" if stays else "close"
    return f"date: {formatdate(now, usegmt=True)}\r\nconnection: {connection}\r\n\r\n".encode()
