"""Keystrokes and Flask's requests on one connection to `foretype serve`."""

import json
import socket
from http.client import parse_headers

import pytest

from tests.support import Collection


@pytest.fixture(scope="module")
def lamps(service, tmp_path_factory):
    collection = Collection("lamps", tmp_path_factory.mktemp("lamps"))
    service.await_version(collection, collection.index(["lamp"]))


@pytest.fixture
def wire(service, lamps):
    with (
        socket.create_connection(("127.0.0.1", service.port), timeout=10) as client,
        client.makefile("rb") as file,
    ):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield Wire(client, file)


class Wire:
    def __init__(self, client, file):
        self.send, self.file = client.sendall, file

    def reply(self):
        status, headers = int(self.file.readline().split()[1]), parse_headers(self.file)
        return status, headers, json.loads(self.file.read(int(headers["content-length"])))


def keystroke(q, version="1.1", more=""):
    return f"GET /v1/lamps/suggest?q={q} HTTP/{version}\r\nHost: test\r\n{more}\r\n".encode()


def test_replies_keep_the_order_of_their_requests(wire):
    event = b'{"type":"search","query":"lamp"}'
    post = b"POST /v1/lamps/events HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n%s" % (
        len(event),
        event,
    )
    waits_for_the_engine = keystroke("qzxwv")
    wire.send(keystroke("l") + waits_for_the_engine + keystroke("la") + post + keystroke("lam") + post)
    queries = [wire.reply()[2].get("query") for _ in range(6)]
    assert queries == ["l", "qzxwv", "la", None, "lam", None]
    wire.send(keystroke("lamp"))
    assert wire.reply()[2]["query"] == "lamp"


def test_a_request_may_come_byte_by_byte(wire):
    for byte in keystroke("l") + keystroke("la"):
        wire.send(bytes([byte]))
    assert [wire.reply()[2]["query"] for _ in range(2)] == ["l", "la"]


def test_a_body_is_never_read_as_the_next_request(wire):
    hidden = keystroke("hidden")
    wire.send(keystroke("l", more=f"Content-Length: {len(hidden)}\r\n") + hidden + keystroke("la"))
    assert [wire.reply()[2]["query"] for _ in range(2)] == ["l", "la"]


@pytest.mark.parametrize("last", [keystroke("l", "1.0"), keystroke("l", more="Connection: close\r\n")])
def test_the_connection_closes_when_the_client_asks(wire, last):
    wire.send(last)
    status, headers, _ = wire.reply()
    assert (status, headers["connection"], wire.file.read()) == (200, "close", b"")
    assert headers["date"].endswith("GMT")
