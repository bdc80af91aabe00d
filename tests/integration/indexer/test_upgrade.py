"""What a released Foretype left in the engine opens whole."""

import gzip
import json
import os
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
# The same of commit 73604c7, with an export. Its versions were built without their list of the language's words.
FORMAT_2 = Path(__file__).with_name("engine-format-2.json.gz")
EXPORT_2 = Path(__file__).with_name("export-format-2.jsonl.gz")


@pytest.fixture
def released(engine, tmp_path, monkeypatch):
    load(FORMAT_1, engine, tmp_path, monkeypatch)
    return [Collection(name, tmp_path) for name in ("shop", "log", "code")]


@pytest.fixture
def with_journals(engine, tmp_path, monkeypatch):
    load(FORMAT_2, engine, tmp_path, monkeypatch)
    return [Collection(name, tmp_path) for name in ("shop", "chat", "code")]


def load(stored, engine, tmp_path, monkeypatch):
    prefix = f"{engine.prefix}-{uuid.uuid4().hex[:6]}"
    monkeypatch.setenv("FORETYPE_INDEX_PREFIX", prefix)
    monkeypatch.setenv("FORETYPE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FORETYPE_EVENT_RETENTION", "none")
    indices = json.loads(gzip.decompress(stored.read_bytes()).replace(b'"released.', f'"{prefix}.'.encode()))
    for index, content in indices.items():
        documents = content.pop("documents")
        engine.request("PUT", f"/{index}", content)
        bulk.load(
            engine, index, (bulk.action(key, json.dumps(one).encode()) for key, one in documents.items())
        )
        engine.request("POST", f"/{index}/_refresh")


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


SHOP = {"lamp 0", "Lampe 0", "lamp 4 new", "lamp 5", "lamp folded", "lamp waiting"}


def test_an_upgrade_of_format_2_keeps_its_journal(with_journals):
    shop, _, code = with_journals
    assert "Versions rewritten: 4." in run("upgrade")
    with serving("serve", "--workers", 1) as node:
        assert set(node.suggest(shop, "lamp").texts) == SHOP
    assert sorted(code.texts("send")) == ["send_mail", "send_text"]

    shop.run("delete", 0, "--language", "de")
    for step in ((), ("fold",)):
        assert not step or shop.run(*step)
        assert set(shop.texts("lamp", "--scope", "hr")) == SHOP - {"Lampe 0"} | {"lamp 3", "lamp secret"}
    shop.run("rollback")
    assert set(shop.texts("lamp")) == SHOP - {"Lampe 0", "lamp 5"}


def test_a_build_keeps_the_changes_and_the_erasures_of_format_2(with_journals, tmp_path):
    shop, chat, _ = with_journals
    stale = shop.write([{"id": n, "text": f"lamp {n}", "scope": ""} for n in range(4)])
    os.utime(stale, (0, 0))
    shop.run("index", "terms", stale, "--force")
    assert set(shop.texts("lamp")) == {"lamp 0", "lamp 4 new", "lamp folded", "lamp waiting"}

    run("upgrade")
    scoped = [{"text": "minutes", "user": "ann", "channel": "plans", "scope": "board"}]
    chat.run("update", "messages", chat.write(scoped))
    assert [chat.texts(typed)[:1] for typed in ("disk f", "factory")] == [["disk failure"], []]
    chat.run("drop", "--yes")
    other = Collection("other", tmp_path)
    other.index([{"text": "diary", "user": user} for user in ("zed", "bo")], kind="messages")
    assert other.texts("@") == ["@bo"]


def test_an_export_of_format_2_opens_whole(collection):
    collection.run("restore", EXPORT_2)
    assert set(collection.texts("lamp")) == SHOP
    collection.index([{"id": 0, "text": "lamp 0", "scope": ""}])
    assert {"lamp folded", "lamp waiting"} <= set(collection.texts("lamp"))
