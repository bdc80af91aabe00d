import pytest

from core.errors import ForetypeError
from tests.support import Collection

ROWS = [("badger facts", 900), ("badge", 5), ("honey Badger", 80), ("bad", 7)]


def test_a_block_holds_everywhere_without_a_rebuild_and_across_a_rollback(service, collection):
    first, second = collection.index(ROWS), collection.index(ROWS)
    service.await_version(collection, second)
    typed = ["bad", "badger", "badgre", "bagder facts", "honey", ""]

    def shown():
        return b"".join(
            service.suggest(collection, q).body.replace(b'"query":"%s"' % q.encode(), b"") for q in typed
        ).lower()

    service.everywhere(lambda: b"badger" in shown())  # which fills the caches
    before = service.suggest(collection, "bad")
    collection.run("block", "BADGER")
    service.everywhere(lambda: b"badger" not in shown())
    assert service.suggest(collection, "bad").texts == ["bad", "badge"]
    assert service.suggest(collection, "bad").headers["ETag"] != before.headers["ETag"]
    collection.run("rollback")
    service.await_version(collection, first)
    assert b"badger" not in shown()
    collection.run("unblock", "badger")
    service.everywhere(
        lambda: (
            service.suggest(collection, "bad").body == before.body.replace(second.encode(), first.encode())
        )
    )


def test_exact_blocks_files_and_the_listing(collection, tmp_path):
    collection.index(ROWS)
    (tmp_path / "list.txt").write_text("\ufeffhoney badger\r\n\r\nbad\r\n")
    collection.run("block", "--exact", "--file", tmp_path / "list.txt")
    assert collection.texts("bad") == ["badger facts", "badge"]
    assert collection.run("block").split() == ["blocked", "where", "bad", "exact", "honey", "badger", "exact"]


def test_a_list_refills_from_the_engine_when_blocks_use_up_its_spares(collection):
    collection.index([*((f"a spam {n}", 99) for n in range(100)), *((f"a good {n}", 1) for n in range(10))])
    collection.run("block", "spam")
    assert collection.texts("a") == [f"a good {n}" for n in range(10)]


def test_pins_come_first_and_blocks_override_them(collection):
    collection.index([{"text": "sandals", "count": 9}, {"text": "Sale", "count": 1, "url": "/sale"}])
    collection.run("pin", "sa", "Sale")
    collection.run("pin", "sa", "Gift cards")
    assert collection.suggest("sa")["suggestions"] == [
        {"text": "Sale", "match": "pinned", "highlights": [[0, 2]], "data": {"url": "/sale"}},
        {"text": "Gift cards", "match": "pinned", "highlights": []},
        {"text": "sandals", "match": "prefix", "highlights": [[0, 2]]},
    ]
    collection.run("block", "gift")
    collection.run("unpin", "sa", "sale")
    assert collection.texts("sa") == ["sandals", "Sale"]
    with pytest.raises(ForetypeError, match="is blocked"):
        collection.run("pin", "g", "gift wrap")


def test_a_block_stops_an_entry_that_holds_it_in_an_alias(collection):
    collection.index([{"text": "lamp", "aliases": "scam light"}, "scarf"])
    collection.run("block", "scam")
    assert collection.texts("sca") == ["scarf"]


def test_an_alias_onto_another_collections_index_has_its_own_blocks(service, collection, engine):
    version, mirror = collection.index(ROWS), Collection(f"{collection.name}-mirror", collection.folder)
    alias = {
        "index": f"{engine.prefix}.{collection.name}.{version}",
        "alias": f"{engine.prefix}.{mirror.name}",
    }
    engine.request("POST", "/_aliases", {"actions": [{"add": alias}]})
    mirror.run("block", "badger")
    service.await_version(mirror, version)
    service.await_version(collection, version)
    service.everywhere(lambda: service.suggest(mirror, "bad").texts == ["bad", "badge"])
    assert "badger facts" in service.suggest(collection, "bad").texts
    mirror.run("drop", "--yes")
    assert collection.states() == {version: "live"}


def test_why_names_the_rule_and_lists_offensive_drops_but_no_personal_data(collection, monkeypatch):
    queries = ["lamp oil", "lamp porn", "slut walk", "porn ann@example.com", "rare porn"]
    log = [{"query": query, "user": user} for query in queries for user in range(1 if "rare" in query else 3)]
    collection.write(log, "log.jsonl")
    collection.write(["Slut Walk poster"])
    monkeypatch.chdir(collection.folder)
    sources = '[{kind = "terms", paths = ["rows.jsonl"]}, {kind = "searches", paths = ["log.jsonl"]}]'
    (collection.folder / "foretype.toml").write_text(f"[collections.{collection.name}]\nsources = {sources}")
    collection.run("index")
    collection.run("block", "oil")
    said = {
        "slut walk": "Suggested",
        "lamp oil": "blocked by 'oil'",
        "lamp porn": "offensive (a listed word): porn",
        "call 415-555-0132": "holds a phone number",
        "slut poster": "No filter or block stops it",
    }
    assert [text for text, reason in said.items() if reason not in collection.run("why", text)] == []
    assert [line.split("  ")[0] for line in collection.run("why").splitlines()] == ["text", "lamp porn"]
