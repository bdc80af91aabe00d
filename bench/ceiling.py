"""The most that the server could do: a constant reply, with Foretype's headers and a usual size.

python -m bench.ceiling HOST:PORT
"""

import os
import sys
from types import SimpleNamespace

from app.http import CORS, JSON, VARY, with_body
from app.server.application import Server

_CACHING = b'etag: W/"constant"\r\ncache-control: public, max-age=30\r\n'
_REPLY = with_body(200, _CACHING + CORS + VARY + JSON, b" " * 600)

if __name__ == "__main__":
    app = SimpleNamespace(node=SimpleNamespace(suggest=lambda *_: _REPLY))
    Server(lambda: app, sys.argv[1], os.cpu_count() or 1, print).run()
