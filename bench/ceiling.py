"""The most that the server could do: a constant reply, with Foretype's headers and a usual size.

python -m bench.ceiling HOST:PORT
"""

import os
import sys
from types import SimpleNamespace

from app.http import CORS, JSON, VARY, with_body
from app.server.application import Server
from core.settings import load_settings

_CACHING = b'etag: W/"constant"\r\ncache-control: public, max-age=30\r\n'
_REPLY = with_body(200, _CACHING + CORS + VARY + JSON, b" " * 600)


class ConstantServer(Server):
    """Foretype's server with no suggester behind it."""

    def load(self) -> object:
        return SimpleNamespace(extensions={"foretype": SimpleNamespace(suggest=lambda *_: _REPLY)})


if __name__ == "__main__":
    ConstantServer(load_settings(), sys.argv[1], os.cpu_count() or 1, print).run()
