import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from core.errors import ForetypeError
from core.events import Event, Sighting
from core.settings import load_settings
from core.trends import WINDOW_SECONDS
from engine.connection import connect
from engine.stores.activity import candidates
from engine.stores.events import EventStore, term
from engine.stores.retention import Retention
from engine.stores.state import State
from tests.support import eventually, run, serving

ROWS = [("solar panel", 900), ("sofa", 5), *((f"other {n}", 200) for n in range(50))]


@pytest.fixture
def shop(service, collection):
    service.await_version(collection, collection.index(ROWS))
    return collection


@pytest.fixture
def store(engine):
    return EventStore(engine)


def stored(store, collection):
    return list(store.as_log(collection.name, private_too=True))


def learning(shop, monkeypatch, settings=""):
    """Build it from its rows and its own events."""
    monkeypatch.chdir(shop.folder)
    sources = '[{kind = "terms", paths = ["rows.jsonl"]}, {kind = "searches", paths = ["events:"]}]'
    (shop.folder / "foretype.toml").write_text(f"[collections.{shop.name}]\nsources = {sources}\n{settings}")
    shop.run("index", "--force")
    return shop.suggest("")["version"]


def test_searches_become_a_trend_then_a_version_and_a_block_ends_both(service, shop, monkeypatch):
    service.await_version(shop, learning(shop, monkeypatch))
    for unsafe in ("solar ann@example.com", "solar porn"):
        service.search_as_crowd(shop, unsafe)
    service.search_as_crowd(shop, "solar fruitless", results=0)
    service.search_as_crowd(shop, "solar few", people=2)
    for n in range(30):  # One machine, whatever it claims.
        planted = {"type": "search", "query": "solar planted", "user": f"u{n}"}
        assert service.post(shop, planted, **{"X-Forwarded-For": f"198.51.100.{n}"}).status == 202
    meddling = [{"type": "search", "query": "sOLAR eCLIPSE", "results": n % 2} for n in range(60)]
    assert service.post(shop, meddling).status == 202
    service.search_as_crowd(shop, "solar eclipse")
    expected = [("solar panel", "prefix"), ("solar eclipse", "trending"), ("sofa", "prefix")]
    service.everywhere(lambda: service.marks(shop, "so") == expected, 60)
    assert service.marks(shop, "ecl") == [("solar eclipse", "trending")]

    shop.run("index", "searches", "events:", "--force")
    assert shop.texts("") == ["solar eclipse"]
    shop.run("block", "eclipse")
    service.everywhere(lambda: service.marks(shop, "so") == [])


def test_without_a_searches_source_events_only_boost_entries(service, shop, monkeypatch):
    service.search_as_crowd(shop, "sofa outlet")
    service.search_as_crowd(shop, "sofa")
    service.everywhere(
        lambda: service.marks(shop, "so") == [("solar panel", "prefix"), ("sofa", "trending")], 60
    )
    service.await_version(shop, learning(shop, monkeypatch, "trends = false"))
    assert {match for _, match in service.marks(shop, "so")} == {"prefix"}


def test_picks_never_keep_an_entry_whose_row_was_deleted(service, shop, monkeypatch):
    for person in range(3):
        pick = [{"type": kind, "query": "sofa"} for kind in ("click", "search")]  # as the widget sends it
        service.post(shop, pick, shop.token(f"user{person}"))
    service.search_as_crowd(shop, "soap", people=3)
    shop.write([row for row in ROWS if row[0] != "sofa"])
    learning(shop, monkeypatch)
    assert shop.texts("so") == ["solar panel", "soap"]


def test_a_browsers_event_does_not_cancel_a_backends_report_of_no_results(service, shop, monkeypatch):
    service.search_as_crowd(shop, "solar fruitless", results=0)
    service.search_as_crowd(shop, "solar fruitless")
    learning(shop, monkeypatch)
    assert shop.texts("solar") == ["solar panel"]


def test_a_subscribers_ipv6_addresses_are_one_person_who_can_be_erased(shop, store):
    with serving("serve", "--workers", 1, FORETYPE_TRUSTED_PROXIES="127.0.0.1") as node:
        for network in range(3):
            node.post(
                shop, {"type": "search", "query": "soap"}, **{"X-Forwarded-For": f"2001:db8:0:a{network}::1"}
            )
    assert len({row["user"] for row in stored(store, shop)}) == 1
    assert run("erase", "--user", "2001:db8:0:ff::9") == "Events erased: 3.\n"


def test_searches_beside_private_rows_are_never_published(service, collection, store, monkeypatch):
    service.await_version(collection, collection.index(["open", {"text": "closed", "scope": "board"}]))
    service.search_as_crowd(collection, "merger plan")
    assert len(stored(store, collection)) == 10
    assert candidates(store, collection.name, 10, time.time())[0] == []
    with pytest.raises(ForetypeError, match="Nothing to suggest"):
        collection.run("index", "searches", "events:")

    for setting, expected in (("", ["open"]), ("public_searches = true", ["merger plan", "open"])):
        learning(collection, monkeypatch, setting)
        assert collection.texts("") == expected
    collection.run("index", "searches", "events:", "--scope", "board", "--force")
    assert (collection.texts(""), collection.texts("", "--scope", "board")) == ([], ["merger plan"])


def test_a_query_is_compared_with_its_own_past_and_leaves_the_window(collection, store):
    now = time.time()

    def searched(query, people, ago):
        return [
            Sighting(Event(type="search", query=query), "address", f"a{n}", now - ago) for n in range(people)
        ]

    past = [one for window in range(1, 5) for one in searched("weather", 12, (window + 0.9) * WINDOW_SECONDS)]
    store.store(
        collection.name, past + searched("weather", 13, 5) + searched("eclipse", 10, 5), private=False
    )
    assert len(stored(store, collection)) == 71
    found, traffic = candidates(store, collection.name, 10, now)
    assert [(one.text, one.people, round(one.usual)) for one in found] == [
        ("weather", 13, 12),
        ("eclipse", 10, 0),
    ]
    assert traffic.now == 23
    assert candidates(store, collection.name, 10, now + WINDOW_SECONDS)[0] == []


def test_history_is_the_callers_own_and_can_be_deleted(service, shop, store):
    ann, bob = shop.token(user := f"ann-{shop.name}"), shop.token("bob")
    for query in ("socks", "sofa", "soap", "soup", "lamp", "Soup"):
        assert service.post(shop, {"type": "search", "query": query}, ann).status == 202

    claimed = Sighting(Event(type="search", query="not hers"), "declared", user, time.time())
    store.store(shop.name, [claimed], private=False)

    def history(q=""):
        return [text for text, match in service.marks(shop, q, ann) if match == "history"]

    service.everywhere(lambda: history() == ["Soup", "lamp", "soap"])
    assert service.suggest(shop, "so", ann).texts == ["Soup", "soap", "sofa", "solar panel"]
    assert (
        service.suggest(shop, "so", bob).texts == service.suggest(shop, "so").texts == ["solar panel", "sofa"]
    )

    def delete(query_string, token=ann):
        path = f"/v1/{shop.name}/history{query_string}"
        return service.request(
            "DELETE", path, headers={"Authorization": f"Bearer {token}"} if token else {}
        ).status

    assert [delete("", None), delete("?text=soup"), delete("", bob), delete("?q=soup")] == [
        401,
        400,
        204,
        204,
    ]
    shop.run("block", "soap")
    service.everywhere(lambda: history("so") == ["sofa", "socks"])
    assert delete("") == 204
    service.everywhere(lambda: history() == [])

    service.post(shop, [{"type": "search", "query": "again"}, {"type": "click", "query": "again"}], ann)
    assert user not in json.dumps(
        [stored(store, shop), store.search([term("collection", shop.name)], {"size": 9})]
    )
    assert run("erase", "--user", user) == "Events erased: 2.\n"
    assert stored(store, shop) == []


def test_a_retried_event_counts_once_and_a_burst_is_allowed(service, shop, store):
    def send(n):
        return service.post(
            shop, {"type": "search", "query": f"q{n % 60}", "id": n % 60}, **{"Content-Type": "text/plain"}
        )

    with ThreadPoolExecutor(25) as pool:
        assert {reply.status for reply in pool.map(send, range(100))} == {202}
    assert len(stored(store, shop)) == service.metric("foretype_events_total", collection=shop.name) == 60


def test_refusals_store_nothing(service, shop, store):
    good = {"type": "click", "query": "sofa"}
    bad = service.post(shop, [good, {"type": "view", "query": "sofa"}])
    assert (bad.status, bad.json["detail"]) == (400, "1.type: Input should be 'search', 'click' or 'empty'.")
    assert service.post(shop, [good] * 101).status == 400
    assert service.post(shop, good | {"query": "x" * 1001}).status == 400
    assert service.post(shop, good | {"padding": "x" * 600_000}).status == 413
    assert service.post(shop, good, "not a token").status == 401
    assert service.request("POST", f"/v1/{shop.name}/events", b"[" * 100_000).status == 400
    assert stored(store, shop) == []
    statuses = [service.post(shop, [good] * 100).status for _ in range(26)]  # two workers, two minutes
    assert set(statuses) == {202, 429}
    assert len(stored(store, shop)) == 100 * statuses.count(202)


def test_a_history_can_be_deleted_once_the_quota_of_events_is_spent(shop):
    token, event = shop.token("ann"), {"type": "search", "query": "sofa"}
    with serving("serve", "--workers", 1, FORETYPE_EVENTS_PER_MINUTE="1") as node:
        eventually(lambda: node.post(shop, event, token).status == 429)
        headers = {"Authorization": f"Bearer {token}"}
        assert node.request("DELETE", f"/v1/{shop.name}/history", headers=headers).status == 204


def test_events_past_their_retention_are_deleted(collection, store):
    ages = {"old": 91 * 86_400, "new": 89 * 86_400}
    sightings = [
        Sighting(Event(type="search", query=q), "signed", "ann", time.time() - ages[q]) for q in ages
    ]
    store.store(collection.name, sightings, private=False)
    assert [row["query"] for row in stored(store, collection)] == ["new"]
    store.expire(5)
    assert eventually(
        lambda: store.search([term("collection", collection.name)], {})["hits"]["total"]["value"] == 1
    )


def test_the_declared_retention_and_the_engines_clock_hold_for_every_node(engine, monkeypatch):
    monkeypatch.setenv("FORETYPE_INDEX_PREFIX", f"{engine.prefix}-retention")
    with (
        closing(connect(load_settings(event_retention="365d"))) as declaring,
        closing(connect(load_settings())) as plain,
    ):
        Retention(State(declaring)).declare()
        store, ages = EventStore(plain), {"old": 366 * 86_400, "kept": 200 * 86_400}
        store.store(
            "a",
            [Sighting(Event(type="search", query=q), "signed", "ann", time.time() - ages[q]) for q in ages],
            private=False,
        )
        monkeypatch.setattr(time, "time", lambda: 4e9)
        assert len(list(store.as_log("a", private_too=True))) == 1
        store.expire(5)
        assert store.forget(["ann"]) == 1
