"""`foretype serve`: gunicorn's asgi worker, whose connections answer keystrokes ahead of Flask."""

import gc
import socket
from collections.abc import Callable
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.util import parse_address

from app.factory import create_app
from app.server import connection
from app.server.bridge import Bridge
from core.errors import ForetypeError
from core.settings import Settings
from core.tokens import MAX_HEADER_BYTES


def worker_app(settings: Settings) -> Bridge:
    flask = create_app(settings)
    # A full collection walks every cached object for 100 ms, and requests leave it nothing to find.
    gc.freeze()
    gc.set_threshold(2_000, 10, 200)
    return Bridge(flask.extensions["foretype"], flask)


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(
        self, make_app: Callable[[], object], bind: str, workers: int, on_ready: Callable[[str], None]
    ) -> None:
        self._make_app = make_app
        on_tcp = not bind.startswith(("unix:", "fd://"))
        bind = _claim(bind) if on_tcp else bind

        def announce(worker: Any) -> None:
            if worker.age == 1:
                on_ready(f"http://{bind}" if on_tcp else bind)

        self._options = {
            "bind": bind,
            "workers": workers,
            "worker_class": "asgi",
            "asgi_lifespan": "off",
            "http_parser": "fast",
            # On a shared socket, one worker tends to accept all of a proxy's long-lived connections.
            "reuse_port": on_tcp,
            "keepalive": 75,  # longer than a proxy's, so that the proxy is the one to close
            "limit_request_line": 65_536,  # so that an overlong `q` gets our own, clearer refusal
            "limit_request_field_size": MAX_HEADER_BYTES,
            "graceful_timeout": 5,
            "control_socket_disable": True,
            "loglevel": "warning",
            "post_worker_init": announce,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> object:
        connection.install()
        return self._make_app()


def _claim(bind: str) -> str:
    """Check that the address is free, since `reuse_port` would share it with another Foretype."""
    try:
        host, port = parse_address(bind)
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return f"{f'[{host}]' if ':' in host else host or '0.0.0.0'}:{probe.getsockname()[1]}"
    except (OSError, OverflowError, RuntimeError) as error:
        raise ForetypeError(
            f"Cannot listen on {bind}: {error}. Choose another with --bind HOST:PORT."
        ) from None
