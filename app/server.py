"""`foretype serve`: gunicorn's asgi worker, with the fast path in front of Flask."""

from collections.abc import Callable

from gunicorn.app.base import BaseApplication

from app.factory import create_app
from app.fastpath import AsgiFastPath
from core.settings import Settings


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(
        self, settings: Settings, bind: str, workers: int, on_listening: Callable[[str], None]
    ) -> None:
        self._settings = settings
        self._options = {
            "bind": bind,
            "workers": workers,
            "worker_class": "asgi",
            "asgi_lifespan": "off",
            "keepalive": 75,  # longer than a proxy's, so that the proxy is the one to close
            "graceful_timeout": 10,
            "control_socket_disable": True,
            "loglevel": "warning",
            "when_ready": lambda arbiter: on_listening(str(arbiter.LISTENERS[0])),
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> AsgiFastPath:
        flask = create_app(self._settings)
        return AsgiFastPath(flask.extensions["foretype"], flask)
