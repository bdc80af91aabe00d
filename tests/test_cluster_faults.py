"""`make faults`: a three-node cluster and two serving nodes, under load, with every reply checked.

Unlike the other tests, these hold replies to a time limit, so run them on a quiet machine.
"""

import gc
import itertools
import json
import os
import random
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from types import SimpleNamespace

import psutil
import pytest

from core.settings import load_settings
from engine.connection import connect
from engine.stores.events import EventStore
from tests.cluster import Cluster, typing
from tests.support import BIN, Collection, eventually, serving, spawn

pytestmark = [pytest.mark.faults, pytest.mark.timeout(900)]

ADMIN_TOKEN = "an admin token for the faults"
SLOWEST = 0.25
RNG = random.Random(1)
WORDS = sorted({"".join(RNG.choices("abcdefghijklmnop", k=6)) for _ in range(30_000)})
RNG.shuffle(WORDS)
# Typed letter by letter, with the popular words most often. The rare ones are not in the table.
PREFIXES = [WORDS[int(len(WORDS) ** RNG.random()) - 1][:n] for _ in range(20_000) for n in range(1, 7)]
PHASES = ["Reading", "Loading", "posting lists", "Waiting", "Storing", "Replicating", "Checking"]


def rows(edition):
    """Each text names its edition, so a reply that mixes two versions shows."""
    return [(f"{word} {edition}", len(WORDS) - rank) for rank, word in enumerate(WORDS)]


@cache
def expected(typed):
    return list(itertools.islice((word for word in WORDS if word.startswith(typed)), 10))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    cluster, collection = Cluster(folder), Collection("faults", folder)
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        stack.callback(cluster.kill)
        cluster.heal()
        patch.setenv("FORETYPE_ENGINE_URL", cluster.urls)
        patch.setenv("FORETYPE_ADMIN_TOKEN", ADMIN_TOKEN)
        patch.setenv("FORETYPE_TABLE_BUDGET", "1MB")
        patch.setenv("FORETYPE_EVENTS_PER_MINUTE", "100000")
        editions = {collection.index(rows(n), "--shards", 2): n for n in (1, 2)}
        nodes = [
            stack.enter_context(serving("serve", "--workers", 2, FORETYPE_HOME=str(folder / name)))
            for name in "ab"
        ]
        site = SimpleNamespace(
            cluster=cluster, collection=collection, nodes=nodes, editions=editions, folder=folder
        )
        await_whole(site, list(editions)[-1])
        gc.disable()  # A pause in this process would count against the service.
        stack.callback(gc.enable)
        with typing(nodes, collection, PREFIXES):
            time.sleep(15)  # The engine compiles its search path.
        yield site


def await_whole(site, version=None):
    fresh = (f"z{n}z" for n in itertools.count(int(time.time() * 1e3)))
    for node in site.nodes:
        node.everywhere(lambda n=node: "degraded" not in n.suggest(site.collection, next(fresh)).json, 120)
        if version:
            node.await_version(site.collection, version)


@contextmanager
def checked_load(site, *, degraded=1.0, broken=0, timed=True):
    with typing(site.nodes, site.collection, PREFIXES) as seen:
        yield
    answered = [one for one in seen if one.status]
    share = sum("degraded" in one.reply for one in answered) / len(answered)
    slowest = max(one.seconds for one in answered)
    print(
        f"\n{len(answered):,} of {len(seen):,} answered, {share:.3%} degraded, slowest {slowest * 1e3:.0f} ms"
    )
    assert len(seen) - len(answered) <= broken
    assert {one.status for one in answered} == {200}
    for typed, _, reply, _, _ in answered:
        texts = [one["text"] for one in reply["suggestions"]]
        assert all(text.endswith(f" {site.editions[reply['version']]}") for text in texts)
        exact = [one["text"].split()[0] for one in reply["suggestions"] if one["match"] == "prefix"]
        if len(exact) == len(texts):  # A guess may take a match's place.
            assert exact == expected(typed)[: len(exact) if "degraded" in reply else 10]
    assert share <= degraded
    assert slowest <= SLOWEST or not timed


def test_twenty_rollovers_and_rollbacks(site):
    first, second = site.editions
    with checked_load(site, degraded=0.001):
        for _ in range(10):
            for command, version in ((["promote", first], first), (["rollback"], second)):
                site.collection.run(*command)
                for node in site.nodes:
                    node.await_version(site.collection, version)


def kill_a_worker(site):
    psutil.Process(site.nodes[0].process.pid).children()[0].kill()


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("one", lambda site: site.cluster.members[0].kill()),
        ("all", lambda site: site.cluster.kill()),
        ("frozen", lambda site: site.cluster.freeze()),
        ("worker", kill_a_worker),
    ],
    ids=["one engine node killed", "all killed", "all frozen", "a worker killed"],
)
def test_replies_go_on_and_nothing_acknowledged_is_lost(site, name, fault):
    collection, node, acknowledged, put = site.collection, site.nodes[1], set(), set()
    entries, admin = "/admin/collections/faults/entries", {"Authorization": f"Bearer {ADMIN_TOKEN}"}

    def send_events(seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            status = node.post(
                collection, {"type": "search", "query": (query := os.urandom(4).hex() + "x")}
            ).status
            assert status in (202, 503)
            acknowledged.update([query] * (status == 202))
            # No typist's text comes near these.
            row = {"id": query, "text": f"ж{int(query[:-1], 16)}"}
            status = node.request("PUT", entries, json.dumps([row]), admin).status
            assert status in (200, 503)
            put.update([row["text"]] * (status == 200))
            time.sleep(0.05)

    # The connections that a killed worker held break with it, and a client opens new ones.
    with checked_load(site, broken=4 * (name == "worker")):
        send_events(3)
        collection.run("block", f"blocked {name}")
        fault(site)
        send_events(12)
    site.cluster.heal()
    await_whole(site)
    assert f"blocked {name}" in collection.run("block")
    with closing(connect(load_settings())) as engine:
        stored = {row["query"] for row in EventStore(engine).as_log("faults", private_too=True)}
    assert acknowledged
    assert acknowledged <= stored
    assert put
    for other in site.nodes:
        eventually(lambda n=other: all(text in n.suggest(collection, text).texts for text in put), 30)


@contextmanager
def only_on(engine, nodes):
    """As if the other nodes were full, or of another tier."""
    setting = "cluster.routing.allocation.include._name"
    engine.request("PUT", "/_cluster/settings", {"transient": {setting: nodes}})
    try:
        yield
    finally:
        engine.request("PUT", "/_cluster/settings", {"transient": {setting: None}})


def test_a_replica_that_no_node_may_take_holds_up_no_build(site):
    other = Collection("crowded", site.folder)
    with other.versions() as versions, only_on(engine := versions.engine, "n0"):
        for flags, copies in (([], 0), (["--replicas", 1], 1)):
            index = f"foretype.crowded.{other.index(['lamp'], *flags)}"
            assert engine.request("GET", f"/_cluster/health/{index}")["unassigned_shards"] == copies
            assert versions.get().index == index
    other.run("drop", "--yes")


def test_an_unassigned_shard_degrades_replies_and_spoils_none(site):
    with site.collection.versions() as versions:
        engine, index = versions.engine, versions.get().index
        engine.request("PUT", f"/{index}/_settings", {"number_of_replicas": 0})
        [[shard]] = engine.request("GET", f"/{index}/_search_shards?preference=_shards:0")["shards"]
        name = engine.request("GET", f"/_nodes/{shard['node']}")["nodes"][shard["node"]]["name"]
        with checked_load(site):
            site.cluster.members[int(name[1:])].kill()
            time.sleep(10)
            assert site.nodes[0].suggest(site.collection, "zzzzqq").json["degraded"]
        site.cluster.heal()
        engine.request("PUT", f"/{index}/_settings", {"number_of_replicas": 1})
    site.cluster.heal()
    await_whole(site)


def build(site, edition):
    return ["index", "terms", site.collection.write(rows(edition)), "-c", "faults", "--shards", "2"]


def live(site):
    with site.collection.versions() as versions:
        return versions.get().name


def test_a_killed_indexer_two_at_once_and_a_full_disk_leave_the_live_version(site):
    before, command = live(site), build(site, 3)
    with checked_load(site, timed=False):  # The builds take both of a small machine's cores.
        for phase in PHASES[:-1]:
            with spawn(*command) as indexer:
                assert any(phase in line for line in indexer.stderr)
                indexer.kill()
            assert live(site) == before

        # From another namespace, a dead holder looks alive until its lease ends.
        with site.collection.versions() as versions, versions.build_lock():
            pass
        small = site.folder / "small"
        small.mkdir()
        on_a_small_disk = f'mount -t tmpfs -o size=5m tmpfs {small} && FORETYPE_HOME={small} exec "$@"'
        isolated = ["unshare", "--map-root-user", "--mount", "sh", "-c", on_a_small_disk, "sh"]
        full = subprocess.run([*isolated, BIN / "foretype", *command], capture_output=True, text=True)
        assert (full.returncode, "Traceback" in full.stderr, "space" in full.stderr) == (1, False, True), (
            full.stderr
        )
        assert live(site) == before

        with spawn(*command, "--no-promote") as one, spawn(*command, "--no-promote") as other:
            errors = one.communicate()[1] + other.communicate()[1]
        assert sorted([one.returncode, other.returncode]) == [0, 1]
        assert "holds the lock" in errors
        states = site.collection.states()
        assert sorted(states.values()) == ["live", "retired", "staged"]
        site.editions[staged := next(name for name in states if states[name] == "staged")] = 3
        site.collection.run("promote", staged)
        await_whole(site, staged)


def test_an_engine_that_returns_empty_is_outlasted_and_restored(site):
    collection, file, sample = site.collection, site.folder / "export.gz", [*PREFIXES[:300], "abdcef", "zzzz"]
    await_whole(site, version := live(site))
    before = [site.nodes[0].suggest(collection, typed).body for typed in sample], collection.run("block")
    started = time.monotonic()
    collection.run("export", file)
    exported = time.monotonic()
    with checked_load(site, timed=False):  # The engine returns empty, as after the loss of its disks.
        site.cluster.wipe()
        site.cluster.heal()
    site.nodes[0].everywhere(lambda: site.nodes[0].metric("foretype_trouble", kind="alias"))
    assert site.nodes[0].suggest(collection, "a").texts
    wiped = time.monotonic()
    collection.run("restore", file)
    print(
        f"\n{len(WORDS):,} entries: export {exported - started:.1f} s, restore {time.monotonic() - wiped:.1f} s"
    )
    with serving("serve", FORETYPE_HOME=str(site.folder / "new")) as node:
        eventually(lambda: node.get("/readyz").status == 200)
        node.await_version(collection, version)
        assert ([node.suggest(collection, typed).body for typed in sample], collection.run("block")) == before
