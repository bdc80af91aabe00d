"""Sections, live rules, patches and the reasons for a list, through two real nodes."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest

from core.events import Event, Sighting
from engine.stores.events import EventStore
from tests.support import Collection, eventually, run, serving

ROWS = [
    {"id": 1, "title": "Café lamp", "brand": "Lux", "price": 30, "count": 9, "status": "on", "url": "/1"},
    {"id": 2, "title": "Floor lamp", "brand": "Sol", "price": 120, "count": 5, "status": "on"},
    {"id": 3, "title": "Draft lamp", "status": "off"},
    {"id": 4, "title": "Secret lamp", "status": "on", "scope": "board"},
]
FLAGS = ["--kind=product", "--facet=brand", "--data=price", "--search=brand", "--where=status=on"]


@pytest.fixture(scope="module")
def other_node(tmp_path_factory, engine):
    with serving("serve", "--workers", 1, FORETYPE_HOME=str(tmp_path_factory.mktemp("node"))) as running:
        yield running


@pytest.fixture
def shop(service, collection):
    service.await_version(collection, collection.index(ROWS, *FLAGS))
    return collection


@pytest.fixture
def admin(service, collection):
    headers = {"Authorization": f"Bearer {run('token', '--admin').strip()}"}

    def call(method, path, body=None):
        return service.request(
            method, f"/admin/collections/{collection.name}{path}", body and json.dumps(body), headers
        )

    return call


def test_sections_have_their_own_filters_and_spare_each_other(service, shop, tmp_path):
    chat = Collection(f"{shop.name}-chat", tmp_path)
    version = chat.index(
        [{"text": "lamp is out", "user": user, "channel": "a"} for user in "abc"], kind="messages"
    )
    both = shop.run("token", "--user=ann", "--scope=board", "-c", chat.name).strip()
    service.await_version(chat, version, both)
    sections = [("section", f"{shop.name}:product:1"), ("section", shop.name), ("filter", "price>100")]
    path = "/v1/suggest?" + urlencode(
        [("q", "lamp"), *sections, ("section", chat.name), ("section", "nowhere")]
    )

    def asked(token=None):
        reply = service.get(path, {"Authorization": f"Bearer {token}"} if token else {})
        return [
            one.get("error", {}).get("status") or one["suggestions"][0]["text"]
            for one in reply.json["sections"]
        ]

    assert asked() == asked(shop.token("ann")) == ["Café lamp", "Floor lamp", 401, 404]
    assert asked(chat.token("ann"))[:3] == asked(both)[:3] == ["Café lamp", "Floor lamp", "lamp"]
    public = service.get(path)
    assert "public" in public.headers["Cache-Control"]
    assert service.get(path, {"If-None-Match": public.headers["ETag"]}).status == 304
    assert "no-store" in service.get(path, {"Authorization": f"Bearer {both}"}).headers["Cache-Control"]
    assert service.get(path, {"Authorization": "Bearer forged"}).status == 401
    assert (
        b"Secret"
        in service.get(f"/v1/suggest?q=sec&section={shop.name}", {"Authorization": f"Bearer {both}"}).body
    )
    assert b"Secret" not in service.get(f"/v1/suggest?q=sec&section={shop.name}").body
    assert [
        service.get(f"/v1/suggest?q=a{more}").status for more in ("", "&section=a" * 9, "&section=A!")
    ] == [400] * 3
    assert "sentry-trace" in service.request("OPTIONS", path).headers["Access-Control-Allow-Headers"]


def test_rules_reach_another_node_and_an_export(service, other_node, shop, admin, tmp_path):
    (tmp_path / "synonyms.json").write_text('{"lamp": ["light"]}')
    shop.run("synonyms", tmp_path / "synonyms.json")
    assert admin("POST", "/synonyms", {"synonyms": ["bistro => cafe"]}).status == 204
    shop.run("bury", "--filter", "Brand:LUX")
    assert admin("POST", "/pin", {"prefix": "gift", "id": 1, "end": "2999-01-01"}).status == 204
    shop.run("pin", "gift", "--id", "1", "--url", "/gift")
    for node in (service, other_node):
        node.everywhere(lambda node=node: b"/gift" in node.suggest(shop, "gifts").body)
        assert node.suggest(shop, "light").texts == ["Floor lamp", "Café lamp"]
        assert node.suggest(shop, "bistro").texts == ["Café lamp"]
    assert "2999" in shop.run("pin")
    assert "2999" not in shop.run("pin", "gift", "--id", "1", "--end", "")
    assert "buried" in shop.run("suggest", "lamp", "--explain")
    for path, body, status in (
        ("/pin", {"prefix": "a", "text": "b", "link": "/x"}, 400),
        ("/pin", {"prefix": "a", "text": "b", "url": "javascript:alert(1)"}, 400),
        ("/pin", {"prefix": "a", "id": 99}, 409),
        ("/boost", {"filter": "colour:red"}, 409),
        ("/synonyms", {"synonyms": ["alone"]}, 409),
    ):
        assert admin("POST", path, body).status == status

    shop.run("export", tmp_path / "backup.gz")
    (copy := Collection(f"{shop.name}-copy", tmp_path)).run("restore", tmp_path / "backup.gz")
    assert copy.texts("light") == ["Floor lamp", "Café lamp"]
    shop.run("unboost", "--filter", "brand:lux")
    shop.run("synonyms", "--remove", "bistro => cafe")
    assert (shop.texts("light"), shop.texts("bistro")) == (["Café lamp", "Floor lamp"], [])


def test_a_patch_keeps_the_rest_and_loses_no_other_patch(service, shop, admin):
    patches = [
        {"id": 1, "price": 25},
        {"id": 1, "brand": "Neon"},
        {"id": 1, "url": None},
        {"id": 4, "price": 7},
    ]
    with ThreadPoolExecutor(4) as pool:
        assert {one.status for one in pool.map(lambda one: admin("PATCH", "/entries", [one]), patches)} == {
            200
        }
    for _ in range(2):
        [first] = shop.suggest("neon", "--filter", "brand:neon", "--filter", "price<26")["suggestions"]
        assert (first["text"], first["data"]) == ("Café lamp", {"price": 25, "kind": "product"})
        assert (shop.texts("lamp"), shop.texts("lux")) == (["Café lamp", "Floor lamp"], [])
        assert shop.texts("lamp", "--scope=board", "--filter=price<10") == ["Secret lamp"]
        shop.run("fold")
    for refused in ({"id": 99, "price": 1}, {"id": 4, "scope": ""}, {"price": 1}, {"id": 1, "count": "many"}):
        assert admin("PATCH", "/entries", [refused]).status == 400
    twice = [{"id": 2, "title": "Tall lamp"}, {"id": 2, "count": 50}, {"id": 1, "status": "off"}]
    assert admin("PATCH", "/entries", twice).json["deleted"] == ["1"]
    assert shop.texts("lamp") == shop.texts("sol") == ["Tall lamp"]


def test_a_patch_does_not_hold_the_other_fields_against_an_export_from_before_it(shop, admin):
    export = shop.write([ROWS[0] | {"title": "Tea lamp", "price": 31}, ROWS[1] | {"status": "off"}])
    time.sleep(2)  # The engine's clock has only whole seconds.
    for patch in ({"id": 1, "price": 25}, {"id": 1, "brand": "Neon"}, {"id": 2, "price": 1}):
        assert admin("PATCH", "/entries", patch).status == 200
    shop.run("index", "terms", export, *FLAGS, "--force")
    found = shop.suggest("lamp", "--filter=brand:neon")["suggestions"]
    assert [(one["text"], one["data"]["price"]) for one in found] == [("Tea lamp", 25)]
    assert shop.texts("floor") == []


def test_a_patch_of_one_language_leaves_the_other(service, collection, admin):
    rows = [
        {"id": 1, "text": "Sofa", "language": one, "url": f"/{one}", "image": "/a"} for one in ("de", "en")
    ]
    service.await_version(collection, collection.index(rows))
    assert admin("PATCH", "/entries", {"id": 1, "image": "/b"}).status == 200
    assert admin("PATCH", "/entries", {"id": 1, "language": "de", "image": "/c"}).status == 200
    found = [collection.suggest("so", "--language", one)["suggestions"][0]["data"] for one in ("de", "en")]
    assert found == [{"url": "/de", "image": "/c"}, {"url": "/en", "image": "/b"}]


def test_why_answers_from_the_search_and_the_build(shop):
    assert "the public entry 'Café lamp'" in shop.run("why", "Cafe lamp")
    assert "'status' fails --where" in shop.run("why", "draft lamp")
    assert "it is a private entry" in shop.run("why", "Secret lamp")
    assert "Suggested: it is the private entry" in shop.run("why", "Secret lamp", "--scope", "board")
    shop.run("fold")
    assert "'status' fails --where" in shop.run("why", "draft lamp")


def test_why_knows_a_symbol_by_its_whole_name(collection, tmp_path):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/users.py").write_text("class Users:\n    def get_user(self): ...\n")
    collection.run("index", "code", tmp_path / "shop", "--public")
    assert collection.run("why", collection.texts("get_user")[0]).startswith("Suggested")
    assert not collection.run("why", "Cart.get_user").startswith("Suggested")


def test_insights_over_several_days_count_a_search_once_and_page_by_people(service, collection, admin):
    service.await_version(collection, collection.index(["lamp"]))

    def sighting(query, user, days, **more):
        return Sighting(
            Event(type="search", query=query, **more), "signed", user, time.time() - days * 86_400
        )

    words = [f"lamp {one}{other}" for one in "abcdefghijkl" for other in "abcdefghijkl"]
    twice = [
        sighting("oil", user, day, **more)
        for user in "abcd"
        for day in (1, 2)
        for more in ({}, {"results": 3})
    ]
    crowd = [sighting(word, user, 3) for word in words[:20] for user in "abc"]
    repeats = [sighting(word, "z", 4) for word in words[20:] for _ in range(17)]
    with collection.versions() as versions:
        EventStore(versions.engine).store(collection.name, twice + crowd + repeats, private=False)

    def searches():
        return [one["searches"] for one in admin("GET", "/insights").json["steps"] if one["searches"]]

    eventually(lambda: searches() == [len(repeats), len(crowd), 4, 4])
    pages = [
        [one["text"] for one in admin("GET", f"/insights?offset={first}").json["top"]] for first in (0, 15)
    ]
    assert pages == [["oil", *words[:14]], words[14:20]]
