"""Keystrokes and Flask's requests on one connection to `foretype serve`."""

import json
import select
import socket
from contextlib import ExitStack
from http.client import parse_headers

import pytest

from tests.support import ROOT, Collection, Service, free_port, run, serving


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
        self.client, self.send, self.file = client, client.sendall, file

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


@pytest.mark.parametrize(
    "request_", [keystroke("l"), keystroke("qzxwv"), b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n"]
)
def test_a_client_that_has_closed_its_half_gets_its_reply(wire, request_):
    wire.send(request_)
    wire.client.shutdown(socket.SHUT_WR)
    assert (wire.reply()[0], wire.file.read()) == (200, b"")


def test_a_url_may_be_absolute(wire):
    wire.send(keystroke("l%61").replace(b"GET /", b"GET http://test:80/"))
    assert wire.reply()[2]["query"] == "la"


def test_slow_and_silent_clients_hold_up_nobody_and_are_sent_away(lamps):
    upload = b"POST /v1/lamps/events HTTP/1.1\r\nHost: test\r\nContent-Length: 99\r\n\r\n["
    with (
        serving("wsgi:app", "--no-control-socket", program="gunicorn", cwd=ROOT) as node,
        ExitStack() as stack,
    ):
        clients = [
            stack.enter_context(socket.create_connection(("127.0.0.1", node.port), 40)) for _ in range(42)
        ]
        silent, halfway, *uploads = clients
        halfway.sendall(upload[:30])
        for client in uploads:
            client.sendall(upload)
        assert node.get("/v1/lamps/suggest?q=l").texts == ["lamp"]
        assert node.get("/widget.js").status == 200
        assert not select.select(clients, [], [], 0)[0]  # All of them were still waiting.
        assert silent.recv(99) == halfway.recv(99) == b""
        assert uploads[0].recv(99).startswith(b"HTTP/1.1 408")


def test_the_operators_routes_can_have_an_address_of_their_own(lamps):
    port, token = free_port(), {"Authorization": f"Bearer {run('token', '--admin').strip()}"}
    with serving("serve", "--workers", 1, "--admin-bind", f"127.0.0.1:{port}") as node:
        admin = Service(port, None, None)
        for path in (
            "/",
            "/static/console/console.js",
            "/metrics",
            "/v1/collections",
            "/admin/collections/lamps",
        ):
            assert (node.get(path, token).status, admin.get(path, token).status) == (404, 200), path
        for path in ("/v1/lamps/suggest?q=l", "/v1/lamps/opensearch.xml", "/widget.js", "/readyz"):
            assert node.get(path).status == admin.get(path).status == 200, path
