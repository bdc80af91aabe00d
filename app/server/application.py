"""`foretype serve`: gunicorn with Foretype's own worker."""

import socket
from collections.abc import Callable
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.util import parse_address

from app.factory import create_app
from app.server.connection import require_known_gunicorn
from app.server.worker import OPTIONS
from core.errors import ForetypeError
from core.settings import Settings


class Server(BaseApplication):  # type: ignore[misc]
    """gunicorn's master process. `on_ready` gets the URL once a worker answers."""

    def __init__(self, settings: Settings, bind: str, workers: int, on_ready: Callable[[str], None]) -> None:
        require_known_gunicorn()
        self._settings = settings
        on_tcp = not bind.startswith(("unix:", "fd://"))
        bind = _claim(bind) if on_tcp else bind
        if on_tcp and int(bind.rpartition(":")[2]) == settings.admin_port:
            raise ForetypeError("The admin's address needs a port of its own.")

        def announce(worker: Any) -> None:
            if worker.age == 1:
                on_ready(f"http://{bind}" if on_tcp else bind)

        self._options = OPTIONS | {
            "bind": [bind, *([_claim(settings.admin_bind)] if settings.admin_bind else [])],
            "workers": workers,
            # On a shared socket, one worker tends to accept all of a proxy's long-lived connections.
            "reuse_port": on_tcp,
            "control_socket_disable": True,
            "loglevel": "warning",
            "post_worker_init": announce,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> object:
        return create_app(self._settings)


def _claim(bind: str) -> str:
    """Check that the address is free, since `reuse_port` would share it with another Foretype."""
    try:
        host, port = parse_address(bind)
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return f"{f'[{host}]' if ':' in host else host or '0.0.0.0'}:{probe.getsockname()[1]}"
    except (OSError, OverflowError, RuntimeError) as error:
        raise ForetypeError(f"Cannot listen on {bind}: {error}. Choose another HOST:PORT.") from None
