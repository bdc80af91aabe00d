"""What managed engines do: zones, gateways that fail now and then, blocks, and signed requests."""

import json
from collections import Counter
from contextlib import closing, contextmanager

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from core.events import Event, Sighting
from core.settings import load_settings
from engine.client import Engine
from engine.connection import connect
from engine.local.node import LocalNode
from engine.refusals import BlockedError, EngineError
from engine.stores.events import EventStore
from tests.gateway import gateway
from tests.support import Collection


@contextmanager
def through(engine, intercept):
    with gateway(engine, intercept) as address, pytest.MonkeyPatch.context() as patch:
        patch.setenv("FORETYPE_ENGINE_URL", f"http://{address}")
        yield


def test_copies_are_rounded_up_to_the_zones(tmp_path, monkeypatch):
    """On a node of its own, since it changes the cluster's settings."""
    node = LocalNode(settings := load_settings(home=tmp_path / "home", engine_url=None))
    awareness = "cluster.routing.allocation.awareness"
    zone = "shard_indexing_pressure_enabled"  # an attribute that every node has
    zones = {"attributes": zone, f"force.{zone}.values": "true,b,c", "balance": True}
    try:
        monkeypatch.setenv("FORETYPE_ENGINE_URL", url := node.start())
        for name in ("USER", "PASSWORD", "CA_FILE"):
            monkeypatch.delenv(f"FORETYPE_ENGINE_{name}", raising=False)
        with closing(Engine(url, settings)) as engine:
            engine.request("PUT", "/_cluster/settings", {"transient": {awareness: zones}})
            collection = Collection("zoned", tmp_path)
            for flags in ([], ["--replicas", 0], ["--replicas", 2]):
                index = f"{engine.prefix}.zoned.{collection.index(['lamp'], *flags)}"
                assert (
                    engine.request("GET", f"/{index}")[index]["settings"]["index"]["number_of_replicas"]
                    == "2"
                )
            assert collection.texts("la") == ["lamp"]
            sighting = Sighting(Event(type="search", query="lamp"), "signed", "ann", engine.now())
            assert EventStore(engine).store("zoned", [sighting], private=False) == [sighting]
    finally:
        node.stop()


@pytest.mark.parametrize("is_carried_out", [False, True])
def test_a_build_outlasts_a_gateway_that_fails_each_kind_of_request_once(
    engine, collection, monkeypatch, is_carried_out
):
    monkeypatch.setattr("engine.client.RETRY_SECONDS", [0.01])
    seen = Counter()

    def fail_once(request, body):
        seen[kind := (request.command, request.path.partition("?")[0])] += 1
        if seen[kind] > 1:
            return None
        if is_carried_out and request.command != "GET":
            engine.request(
                request.command, request.path, body if "_bulk" in kind[1] else json.loads(body or "null")
            )
        return 504 if is_carried_out else 503, {}

    collection.index(["old lamp"])
    with through(engine, fail_once):
        version = collection.index(["new lamp"])
    assert {"_bulk", "_forcemerge", "_aliases"} <= {path.rpartition("/")[2] for _, path in seen}
    assert (collection.states()[version], collection.texts("lamp")) == ("live", ["new lamp"])


@contextmanager
def blocked(engine, block):
    path = f"/{engine.prefix}._state/_settings"
    engine.request("PUT", path, {f"index.blocks.{block}": True})
    try:
        yield
    finally:
        engine.request("PUT", path, {f"index.blocks.{block}": None})


@pytest.mark.parametrize("block", ["write", "read_only_allow_delete"])  # The second is a full disk's.
def test_a_block_is_named_and_prune_still_frees_space(engine, collection, block):
    live, staged = collection.index(["lamp"]), collection.index(["lamp"], "--no-promote")
    with blocked(engine, block):
        with pytest.raises(BlockedError, match="If its disk is full"):
            collection.index(["lamp"])
        assert collection.run("prune") == f"Deleted {staged}\n"
    assert list(collection.states()) == [live]


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ({"error": {"type": "security_exception"}}, "Grant the privileges"),
        ({"Message": "no"}, "access policy"),
    ],
)
def test_a_403_names_its_cause(engine, collection, body, advice):
    with through(engine, lambda *_: (403, body)), pytest.raises(EngineError, match=advice):
        collection.run("versions")


def test_requests_are_signed_for_aws(engine, collection, monkeypatch):
    for name, value in {"ACCESS_KEY_ID": "id", "SECRET_ACCESS_KEY": "key", "SESSION_TOKEN": "token"}.items():
        monkeypatch.setenv(f"AWS_{name}", value)

    def check_what_arrived(request, body):
        given = request.headers["authorization"] or ""
        names = given.partition("SignedHeaders=")[2].partition(",")[0].split(";")
        if "x-amz-security-token" not in names:
            return 403, {}
        url, headers = (
            f"http://{request.headers['host']}{request.path}",
            {n: request.headers[n] for n in names},
        )
        arrived, auth = (
            AWSRequest(request.command, url, headers, body),
            SigV4Auth(Credentials("id", "key"), "es", "eu"),
        )
        arrived.context["timestamp"] = request.headers["x-amz-date"]
        signature = auth.signature(auth.string_to_sign(arrived, auth.canonical_request(arrived)), arrived)
        return not given.endswith(signature) and (403, {})

    with through(engine, check_what_arrived):
        with pytest.raises(EngineError, match="AWS_REGION"), closing(connect(load_settings())) as unsigned:
            unsigned.request("GET", "/")
        monkeypatch.setenv("FORETYPE_ENGINE_AWS_REGION", "eu")
        collection.index(["lamp"])
        assert collection.texts("la") == ["lamp"]
