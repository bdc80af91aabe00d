"""What managed engines do: zones, gateways that fail now and then, blocks, and signed requests."""

import hashlib
import json
import os
from collections import Counter
from contextlib import closing, contextmanager
from datetime import datetime

import pytest
from awscrt import auth
from awscrt.http import HttpHeaders, HttpRequest

from core.events import Event, Sighting
from core.settings import load_settings
from engine.client import Engine
from engine.connection import connect
from engine.local.node import LocalNode
from engine.refusals import BlockedError, EngineError
from engine.scroll import hits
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
    assert {"_bulk", "_refresh", "_aliases"} <= {path.rpartition("/")[2] for _, path in seen}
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


def test_no_request_is_too_large_for_a_small_aws_instance(engine, collection):
    collection.index(["lamp"])
    rows = [{"id": n, "text": f"wide {n}", "url": os.urandom(8_000).hex()} for n in range(900)]
    with through(engine, lambda _, body: len(body) > 10 << 20 and (413, {})):
        collection.run("put", collection.write(rows))
        assert collection.suggest("wide 899")["suggestions"][0]["data"]["url"] == rows[899]["url"]
    collection.run("drop", "--yes")
    engine.request("POST", f"/{engine.prefix}._state/_refresh")
    assert [
        hit["_id"] for hit in hits(engine, f"{engine.prefix}._state") if collection.name in hit["_id"]
    ] == [f"dropped.{collection.name}"]


def test_requests_are_signed_for_aws(engine, collection, monkeypatch):
    """The product signs with botocore, so AWS's other signer does the checking."""
    for name, value in {"ACCESS_KEY_ID": "id", "SECRET_ACCESS_KEY": "key", "SESSION_TOKEN": "token"}.items():
        monkeypatch.setenv(f"AWS_{name}", value)

    def check_what_arrived(request, body):
        given = request.headers["authorization"] or ""
        names = given.partition("SignedHeaders=")[2].partition(",")[0].split(";")
        if "x-amz-security-token" not in names:
            return 403, {}
        signed = HttpHeaders(
            [(name, request.headers[name]) for name in names if not name.startswith("x-amz")]
        )
        config = auth.AwsSigningConfig(
            credentials_provider=auth.AwsCredentialsProvider.new_static("id", "key", "token"),
            region="eu",
            service="es",
            date=datetime.strptime(request.headers["x-amz-date"], "%Y%m%dT%H%M%S%z"),
            signed_body_value=hashlib.sha256(body).hexdigest(),
        )
        expected = auth.aws_sign_request(HttpRequest(request.command, request.path, signed), config).result()
        return given != expected.headers.get("Authorization") and (403, {})

    with through(engine, check_what_arrived):
        with pytest.raises(EngineError, match="AWS_REGION"), closing(connect(load_settings())) as unsigned:
            unsigned.request("GET", "/")
        monkeypatch.setenv("FORETYPE_ENGINE_AWS_REGION", "eu")
        collection.index(["lamp"])
        assert collection.texts("la") == ["lamp"]
