"""Filters, puts and deletes through a real service."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import run

ROWS = [
    *({"id": n, "title": f"red hat {n}", "count": 900 - n, "aisle": "hats", "cost": 3} for n in range(100)),
    {"id": "s/1", "title": "red shoe", "count": 2, "aisle": ["Shoes", "Sale"], "brand": "acme", "url": "/1"},
    {"id": "s2", "title": "red shoe", "count": 1, "aisle": "shoes", "brand": "zenith", "url": "/2"},
    {"id": "p", "title": "red plan", "scope": "board"},
]


@pytest.fixture
def shop(service, collection):
    service.await_version(collection, collection.index(ROWS, "--facet", "aisle", "--facet", "brand"))
    return collection


@pytest.fixture
def admin(service, shop):
    headers = {"Authorization": f"Bearer {run('token', '--admin').strip()}"}

    def call(method, body=None, path=""):
        url = f"/admin/collections/{shop.name}/entries{path}"
        return service.request(method, url, None if body is None else json.dumps(body), headers)

    return call


def test_filters_apply_before_the_cut_and_combine(service, shop):
    def urls(query):
        found = service.get(f"/v1/{shop.name}/suggest?{query}").json["suggestions"]
        return [one.get("data", {}).get("url") for one in found]

    assert urls("q=r&filter=aisle:shoes") == urls("aisle=SHOES&q=shoe+rde") == ["/1", "/2"]
    assert urls("q=r&filter=aisle:shoes&filter=brand:zenith") == ["/2"]
    assert urls("q=shoe&filter=brand:acme&filter=brand:zenith") == ["/1", "/2"]
    assert urls("q=r&filter=aisle:sale&filter=brand:zenith") == urls("q=r&kind=class") == []
    refused = service.suggest(shop, "r", filter="colour:red")
    assert (refused.status, refused.json["detail"]) == (
        400,
        "'colour' is no facet. The facets are: aisle, brand.",
    )
    assert shop.texts("r", "--filter", "aisle:sale") == ["red shoe"]


def test_a_facet_with_a_parameters_name_is_never_ignored(service, collection):
    rows = [{"text": f"boot {size}", "size": size, "language": "de"} for size in ("42", "XL")]
    rows.append({"text": "boot 43", "size": "43", "language": "en"})
    service.await_version(collection, collection.index(rows, "--facet", "size", "--facet", "language"))

    def ask(**parameters):
        return service.suggest(collection, "boot", **parameters)

    assert (ask(size="xl").texts, ask(language="en").texts) == (["boot XL"], ["boot 43"])
    assert [len(ask(**one).texts) for one in ({"size": 2}, {"list_size": 42}, {"language": "fr"})] == [
        2,
        3,
        3,
    ]
    assert (ask(size=42).status, "filter=size:42" in ask(size=42).json["detail"]) == (400, True)


def test_a_change_holds_on_every_worker_within_five_seconds(service, shop, admin):
    service.everywhere(lambda: service.suggest(shop, "re").texts[0] == "red hat 0")
    row = {"id": 0, "title": "reading lamp", "count": 5_000, "aisle": "lamps", "url": "/l", "cost": 7}
    assert admin("PUT", [row]).json == {"accepted": 1, "left_out": ["cost"]}
    assert admin("DELETE", path="/s/1").status == admin("DELETE", [1, 2]).status == 204
    service.everywhere(lambda: service.suggest(shop, "re").texts[:2] == ["reading lamp", "red hat 3"], 5)
    [found] = service.suggest(shop, "lamp raeding", filter="aisle:lamps").json["suggestions"]
    assert (found["match"], found["data"]) == ("typo", {"url": "/l"})
    assert service.suggest(shop, "red sh").texts == ["red shoe"]


def test_a_reply_names_what_a_put_deleted_and_a_delete_may_name_a_scope(service, collection):
    rows = [{"text": "plan", "scope": scope, "url": f"/{scope}", "state": "on"} for scope in ("", "a", "b")]
    service.await_version(collection, collection.index(rows, "--where", "state=on"))
    url, admin = f"/admin/collections/{collection.name}/entries", run("token", "--admin").strip()
    headers = {"Authorization": f"Bearer {admin}"}
    reply = service.request("PUT", url, json.dumps([rows[1] | {"state": "off"}]), headers)
    assert reply.json["deleted"] == ["plan"]
    assert service.request("DELETE", f"{url}/plan?lang=de", None, headers).status == 400
    assert service.request("DELETE", f"{url}/plan?scope=", None, headers).status == 204
    assert [collection.texts("plan", "--scope", scope) for scope in "ab"] == [[], ["plan"]]


def test_history_does_not_repeat_a_withdrawn_title(service, shop, admin):
    token = shop.token("ann")
    service.post(shop, [{"type": "search", "query": query} for query in ("red hat 7", "red hats")], token)
    service.everywhere(lambda: service.suggest(shop, "red h", token).texts[:2] == ["red hats", "red hat 7"])
    admin("DELETE", [7])
    shop.run("fold")
    service.await_version(shop, next(name for name, state in shop.states().items() if state == "live"))
    assert service.suggest(shop, "red h", token).texts[:2] == ["red hats", "red hat 0"]


def test_writers_on_several_workers_lose_nothing(service, shop, admin):
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda n: admin("PUT", {"text": f"new {n}"}).status, range(40))) == {200}
    service.everywhere(lambda: len(service.suggest(shop, "new", size=50).texts) == 40)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"id": "p", "title": "red plan"}, "names no scope"),
        ({"id": "q", "title": "red secret"}, "names no scope"),
        ({"id": "x", "title": "x", "scope_id": "board"}, "may say who can see it"),
        ({"id": "x", "title": "x", "scope": []}, "unusable scope"),
        ({"id": "x", "title": "x", "count": -1}, "count is not a number"),
        ({"id": "x"}, "has no text"),
    ],
)
def test_a_bad_row_refuses_its_batch(shop, admin, row, cause):
    assert admin("PUT", [{"id": "q", "title": "red secret", "Scope": "board"}]).status == 200
    refused = admin("PUT", [{"id": "ok", "title": "sound row"}, row])
    assert refused.status == 400
    assert "Item 1" in refused.json["detail"]
    assert cause in refused.json["detail"]
    assert shop.texts("sound") == []


def test_a_batch_has_a_thousand_rows_at_most(admin):
    rows = [{"id": n, "title": "wide", "url": "x" * 2_000} for n in range(1_001)]
    assert (admin("PUT", rows).status, admin("PUT", rows[:-1]).status) == (400, 200)


def test_a_private_put_keeps_searches_from_trending(service, collection):
    log = [{"query": "lamp", "user": n} for n in range(3)]
    service.await_version(collection, collection.index(log, kind="searches"))
    collection.run("put", collection.write([{"text": "merger plan", "scope": "board"}]))
    token = collection.token("ann", "board")
    service.everywhere(lambda: service.suggest(collection, "merg", token).texts == ["merger plan"])
    service.search_as_crowd(collection, "merger plan")
    collection.run("index", "searches", collection.write(log), "events:", "--force")
    assert collection.texts("merg") == []
