"""The quick faults. `make faults` has the slow ones, on a cluster and under load."""

import json
import shutil
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest
from redis import Redis

from tests.gateway import gateway
from tests.support import eventually, free_port, run, serving

ROWS = [("lamp", 9), ("lamp oil", 5), ("lamp scam", 7), *((f"rare {n}", 1) for n in range(50))]


@pytest.fixture(autouse=True)
def small_table(monkeypatch):
    """It holds the lamps, and leaves short lists to the engine."""
    monkeypatch.setenv("FORETYPE_TABLE_BUDGET", "1kB")


@pytest.fixture
def link(engine, tmp_path):
    """The way to the engine, for nodes with a home of their own."""
    link = SimpleNamespace(fault=None, searches=0, flowing=threading.Event())
    link.flowing.set()

    def intercept(request, body):
        link.searches += b'"completion"' in body
        link.flowing.wait(30)
        return link.fault and link.fault(request)

    with gateway(engine, intercept) as address:
        link.variables = {"FORETYPE_ENGINE_URL": f"http://{address}", "FORETYPE_HOME": str(tmp_path / "node")}
        yield link
        link.flowing.set()


def test_changes_hold_through_a_restart_while_the_engine_is_down(link, collection):
    collection.index(ROWS)
    with serving("serve", "--workers", 1, **link.variables) as node:
        collection.run("put", collection.write([("lantern", 8)]))
        collection.run("delete", "lamp", "rare 7")
        eventually(lambda: node.suggest(collection, "la").texts == ["lantern", "lamp scam", "lamp oil"])
        assert "rare 7" not in node.suggest(collection, "rare", size=50).texts  # which only the engine holds
    link.fault = lambda request: (503, {})
    with serving("serve", "--workers", 1, **link.variables) as node:
        assert node.suggest(collection, "la").texts == ["lantern", "lamp scam", "lamp oil"]


def test_health_is_shown_while_the_engine_is_down(link, collection, monkeypatch):
    monkeypatch.setenv("FORETYPE_ADMIN_TOKEN", "0123456789abcdef")
    version = collection.index(ROWS)
    headers = {"Authorization": f"Bearer {run('token', '--admin').strip()}"}
    with serving("serve", "--workers", 1, **link.variables) as node:
        node.await_version(collection, version)
        link.fault = lambda request: (503, {})
        stats = node.get(f"/admin/collections/{collection.name}/stats", headers).json
    assert stats["engine_answers"] is False
    assert sum(bucket["replies"] for bucket in stats["latency"]) > 0


@pytest.mark.parametrize("how", ["down", "hung"])
def test_a_node_answers_through_an_outage_and_a_restart_and_recovers(link, collection, how):
    collection.index(ROWS)
    collection.run("block", "scam")
    variables = link.variables | {"FORETYPE_DEADLINE_SECONDS": "0.5"}

    def check(node):
        assert node.suggest(collection, "la", size=2).texts == ["lamp", "lamp oil"]
        assert "degraded" not in node.suggest(collection, "la", size=2).json
        for _ in range(5):
            tail = node.suggest(collection, "xqzvw")
            assert (tail.texts, tail.json["degraded"], tail.headers["Cache-Control"]) == (
                [],
                True,
                "no-store",
            )
        assert node.post(collection, {"type": "search", "query": "lamp"}).status == 503
        assert node.get("/readyz").status == 200

    with serving("serve", "--workers", "1", **variables) as node:
        eventually(lambda: node.get("/readyz").status == 200)
        if how == "down":
            link.fault = lambda _: (503, {})
        else:
            link.flowing.clear()
        check(node)
        assert link.searches <= 4  # the breaker's three failures, and a trial
        assert node.metric("foretype_degraded_total") == 5
    with serving("serve", "--workers", "1", **variables) as node:
        check(node)
        link.fault = None
        link.flowing.set()
        eventually(lambda: "degraded" not in node.suggest(collection, "xqzvw").json)
        assert "xqzvw" not in node.log()
        assert "are failing" in str([json.loads(line)["message"] for line in node.log().splitlines()])


def test_a_missing_shard_degrades_the_reply(link, collection):
    collection.index(ROWS)
    with serving("serve", "--workers", "1", **link.variables) as node:
        # The first is the control. The last is an unassigned shard, as OpenSearch reports it.
        for typed, successful, failed in (("xqzvw", 2, 0), ("xqzvx", 1, 1), ("xqzvy", 1, 0)):
            answer = {"timed_out": False, "_shards": {"total": 2, "successful": successful, "failed": failed}}
            link.fault = lambda request, answer=answer: "_search" in request.path and (200, answer)
            searches = link.searches
            assert node.suggest(collection, typed).json.get("degraded", False) == (successful < 2)
            assert link.searches > searches


def test_a_damaged_version_leaves_the_previous_one_serving(link, collection, engine):
    sound, damaged = collection.index(ROWS), collection.index(["other"], "--no-promote")
    engine.request("PUT", f"/{engine.prefix}.{collection.name}.{damaged}/_doc/public-0.0", {"chunk": "AAAA"})
    for promote in (True, False):  # and after a restart too
        with serving("serve", "--workers", "1", **link.variables) as node:
            if promote:
                eventually(lambda: node.get("/readyz").status == 200)
                collection.run("promote", damaged)
            eventually(lambda: "is damaged" in node.log())
            node.await_version(collection, sound)


def ask_at_once(node, paths):
    connections = [HTTPConnection("127.0.0.1", node.port, timeout=30) for _ in paths]
    for connection, path in zip(connections, paths, strict=True):
        connection.request("GET", path)
    return connections


def read_all(connections):
    replies = []
    for connection in connections:
        with closing(connection):
            replies.append(json.load(connection.getresponse()))
    return replies


def test_500_requests_for_one_cold_key_make_one_engine_call_a_worker(link, collection):
    version = collection.index(ROWS)
    with serving("serve", "--workers", "2", **link.variables) as node:
        node.await_version(collection, version)
        link.searches = 0
        link.flowing.clear()
        waiting = ask_at_once(node, [f"/v1/{collection.name}/suggest?q=xqzvw&n={n}" for n in range(500)])
        eventually(lambda: link.searches)
        link.flowing.set()
        assert not any(reply.get("degraded") for reply in read_all(waiting))
        assert link.searches <= 2


def test_overload_is_shed_and_sigterm_drains(link, collection):
    version = collection.index(ROWS)
    with serving("serve", "--workers", "1", **link.variables) as node:
        node.await_version(collection, version)
        link.flowing.clear()
        words = [f"xq{a}{b}zv" for a in "abcdefghijklm" for b in "abcdefghijk"]
        waiting = ask_at_once(node, [f"/v1/{collection.name}/suggest?q={word}" for word in words])
        eventually(
            lambda: node.metric("foretype_degraded_total") == len(words) - 128
        )  # while the engine hangs
        node.process.send_signal(signal.SIGTERM)
        link.flowing.set()
        assert sum("degraded" not in reply for reply in read_all(waiting)) == 128
        assert node.process.wait(30) == 0


@pytest.mark.skipif(not shutil.which("redis-server"), reason="redis-server is not installed")
def test_nodes_share_public_answers_through_redis_and_outlive_it(link, collection, tmp_path, monkeypatch):
    monkeypatch.setenv("FORETYPE_TABLE_BUDGET", "0")
    version, port = collection.index([*ROWS, {"text": "lamp secret", "scope": "board"}]), free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", tmp_path]
    monkeypatch.setenv("FORETYPE_SECRET", "0123456789abcdef" * 2)
    variables = link.variables | {"FORETYPE_REDIS_URL": f"redis://127.0.0.1:{port}"}
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL) as server,
        closing(SimpleNamespace(close=server.kill)),
        serving("serve", "--workers", "1", **variables) as one,
        serving("serve", "--workers", "1", **variables) as other,
        Redis(port=port) as redis,
    ):
        for node in (one, other):
            node.await_version(collection, version)
        link.searches = 0
        assert one.suggest(collection, "lamp o").body == other.suggest(collection, "lamp o").body
        assert link.searches == 1
        keys = redis.dbsize()
        assert one.suggest(collection, "lamp se", collection.token("ann", "board")).texts == ["lamp secret"]
        assert redis.dbsize() == keys
        server.kill()
        assert other.suggest(collection, "lamp sc").texts == ["lamp scam"]


def test_metrics_add_up_over_workers(service, collection):
    service.await_version(collection, collection.index(ROWS))
    name = collection.name
    before = service.metric("foretype_answers_total", collection=name)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda q: service.suggest(collection, q), ["la", "xqzvw"] * 50))
    for _ in range(6):
        assert service.metric("foretype_reply_seconds_count", collection=name) == before + 100
    assert service.metric("foretype_answers_total", collection=name, layer="engine") >= 1
    assert service.metric("foretype_version_age_seconds", collection=name) > 0
    assert b"xqzvw" not in service.get("/metrics").body
