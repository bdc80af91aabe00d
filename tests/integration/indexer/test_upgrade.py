"""What a released Foretype left in the engine opens whole."""

import gzip
import json
import uuid
from contextlib import closing
from pathlib import Path

import pytest

from core.errors import ForetypeError
from core.settings import load_settings
from engine import bulk
from engine.connection import connect
from engine.stores.events import EventStore
from tests.support import Collection, eventually, run, serving

# Every index that commit 407c219 wrote under the prefix `released`. Never write it again; add one for each format.
FORMAT_1 = Path(__file__).with_name("engine-format-1.json.gz")


@pytest.fixture
def released(engine, tmp_path, monkeypatch):
    prefix = f"{engine.prefix}-{uuid.uuid4().hex[:6]}"
    monkeypatch.setenv("FORETYPE_INDEX_PREFIX", prefix)
    monkeypatch.setenv("FORETYPE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FORETYPE_EVENT_RETENTION", "none")
    indices = json.loads(
        gzip.decompress(FORMAT_1.read_bytes()).replace(b'"released.', f'"{prefix}.'.encode())
    )
    for index, content in indices.items():
        documents = content.pop("documents")
        engine.request("PUT", f"/{index}", content)
        bulk.load(
            engine, index, (bulk.action(key, json.dumps(one).encode()) for key, one in documents.items())
        )
        engine.request("POST", f"/{index}/_refresh")
    return [Collection(name, tmp_path) for name in ("shop", "log", "code")]


def test_an_upgrade_keeps_everything_and_a_new_node_asks_for_it(released):
    shop, log, code = released
    with serving("serve", "--workers", 1) as node:
        assert "foretype upgrade" in node.suggest(shop, "n").json["detail"]
        assert "Versions rewritten: 5." in run("upgrade")
        eventually(lambda: node.suggest(shop, "n").status == 200)
        assert node.suggest(shop, "new s", shop.token("ann")).texts[0] == "new shoes"
        eventually(lambda: node.suggest(code, "user").status == 401)
    assert "Versions rewritten: 0." in run("upgrade")

    assert shop.texts("n") == ["news", "nearly b", "nearly a", "New York", "never bought"]
    assert shop.texts("nyc") == shop.texts("new yrok") == ["New York"]
    for scope in ("board", "hr"):
        assert shop.suggest("secret", "--scope", scope)["suggestions"][0]["data"] == {"url": "/s"}
    assert shop.texts("secret", "--scope", "sales") == []
    assert shop.texts("caf", "--language", "fr") == shop.texts("caf")[::-1] == ["Café crème", "cafe latte"]
    [first] = shop.suggest("creme cafe", "--explain")["suggestions"]
    assert (first["text"], first["data"]["price"], first["explain"]["popularity"]) == ("Café crème", 3.5, 2.2)
    assert (log.texts("p"), log.texts("p", "--region", "IT")) == (["pizza", "pasta"], ["pasta", "pizza"])
    [symbol, *_] = code.suggest("gubi", "--repo", "bank", "--kind", "function")["suggestions"]
    assert (symbol["text"], symbol["data"]["repository"]) == ("getUserById", "bank")

    assert shop.texts("edition") == ["edition two"]
    shop.run("rollback")
    assert shop.texts("edition") == ["edition one"]
    with pytest.raises(ForetypeError, match="no earlier version"):
        shop.run("rollback")
    assert run("erase", "--user", "2001:db8::1") == "Events erased: 1.\n"
    with closing(connect(load_settings())) as engine:
        assert len(list(EventStore(engine).as_log("shop", private_too=True))) == 1


def test_an_old_version_can_be_listed_exported_replaced_and_deleted(released, tmp_path, monkeypatch):
    _, log, _ = released
    [old] = json.loads(log.run("versions", "--json"))
    assert old["state"] == "live"
    with pytest.raises(ForetypeError, match="Run `foretype upgrade`"):
        log.texts("p")
    log.run("export", tmp_path / "old.gz")
    log.index(["pie"])
    log.run("rollback")
    run("restore", tmp_path / "old.gz")
    assert log.texts("p") == ["pizza", "pasta"]
    monkeypatch.setenv("FORETYPE_GRACE_SECONDS", "0")
    for text in "abc":
        log.index([text])
    assert old["version"] not in log.states()
