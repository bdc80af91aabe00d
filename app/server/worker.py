"""The gunicorn worker that serves Foretype: keystrokes on its event loop, and all else in threads."""

import gc
from typing import Any

from gunicorn.workers.gasgi import ASGIWorker

from app.server import connection
from app.server.bridge import Bridge
from core.tokens import MAX_HEADER_BYTES

OPTIONS: dict[str, Any] = {
    "worker_class": "app.server.worker.Worker",
    "asgi_lifespan": "off",
    "http_parser": "fast",
    "keepalive": 75,  # longer than a proxy's, so that the proxy is the one to close
    "limit_request_line": 65_536,  # so that an overlong `q` gets our own, clearer refusal
    "limit_request_field_size": MAX_HEADER_BYTES,
    "graceful_timeout": 5,
}


class Worker(ASGIWorker):  # type: ignore[misc]
    """It takes the Flask application, as any WSGI worker does."""

    def load_wsgi(self) -> None:
        connection.install()
        flask = self.app.wsgi()
        self.asgi = Bridge(flask.extensions["foretype"], flask)
        # A full collection walks every cached object for 100 ms, and requests leave it nothing to find.
        gc.freeze()
        gc.set_threshold(2_000, 10, 200)
