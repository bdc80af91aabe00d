import asyncio
import gc
from types import SimpleNamespace
from weakref import WeakSet

import pytest
from gunicorn.config import Config

from app.http import with_body
from app.server.connection import Connection, install


@pytest.mark.parametrize("header", [b"", b"Connection: close\r\n"])
def test_a_closed_connection_is_freed_without_the_garbage_collector(header):
    install()
    alive = WeakSet()

    async def visit():
        loop = asyncio.get_running_loop()
        app = SimpleNamespace(node=SimpleNamespace(suggest=lambda *_: with_body(200, b"", b"done")))
        worker = SimpleNamespace(cfg=Config(), log=None, asgi=app, loop=loop, nr_conns=0, alive=True)

        def connect():
            alive.add(connection := Connection(worker))
            return connection

        async with await loop.create_server(connect, "127.0.0.1") as server, asyncio.timeout(10):
            reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
            writer.write(b"GET /v1/a/suggest?q=a HTTP/1.1\r\nHost: test\r\n%s\r\n" % header)
            await reader.readuntil(b"done")
            writer.close()
            await writer.wait_closed()
            while alive:
                await asyncio.sleep(0.01)

    gc.disable()
    try:
        asyncio.run(visit())
    finally:
        gc.enable()
    assert not alive
