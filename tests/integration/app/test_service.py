import threading
from urllib.parse import quote

import pytest

from tests.support import Collection, eventually, free_port, serving, spawn

ROWS = [
    {"text": "dinner recipes", "count": 9, "url": "/d"},
    {"text": "Dinosaur", "count": 5},
    {"text": "café", "count": 70},
]


@pytest.fixture(scope="module")
def food(engine, tmp_path_factory):
    collection = Collection("food", tmp_path_factory.mktemp("food"))
    collection.version = collection.index(ROWS)
    return collection


@pytest.fixture(scope="module", params=["serve", "wsgi", "wsgi --preload"])
def server(request, service, food, tmp_path_factory):
    if request.param == "serve":
        service.await_version(food, food.version)
        yield service
        return
    foreign = tmp_path_factory.mktemp("foreign")
    (foreign / "app").mkdir()
    (foreign / "app/__init__.py").write_text("raise SystemExit('somebody else')")
    flags = request.param.split()[1:]
    with serving("wsgi:app", "--no-control-socket", *flags, program="gunicorn", cwd=foreign) as running:
        yield running


def test_reply(server, food):
    assert server.suggest(food, "din").json == {
        "query": "din",
        "correction": None,
        "version": food.version,
        "suggestions": [
            {"text": "dinner recipes", "match": "prefix", "highlights": [[0, 3]], "data": {"url": "/d"}},
            {"text": "Dinosaur", "match": "prefix", "highlights": [[0, 3]]},
        ],
    }
    assert server.suggest(food, "", size=2).texts == ["café", "dinner recipes"]
    assert server.suggest(food, "ＣＡＦÉ").texts == ["café"]
    assert server.suggest(food, "dinenr").json["correction"] == "dinner"
    assert server.suggest(food, "xqzvw").texts == []  # by way of the engine
    assert server.get("/readyz").status == 200


def test_a_cdn_can_keep_and_revalidate_a_reply(server, food):
    reply = server.suggest(food, "din")
    assert reply.headers["Cache-Control"] == "public, max-age=30"
    assert reply.headers["Access-Control-Allow-Origin"] == "*"
    again = server.get("/v1/food/suggest?q=din", {"If-None-Match": reply.headers["ETag"]})
    assert (again.status, again.body, again.headers["ETag"]) == (304, b"", reply.headers["ETag"])
    assert server.get("/v1/food/suggest?q=din", {"If-None-Match": '"other"'}).status == 200
    assert server.request("HEAD", "/v1/food/suggest?q=din").headers["ETag"] == reply.headers["ETag"]
    preflight = server.request("OPTIONS", "/v1/food/suggest")
    assert "Authorization" in preflight.headers["Access-Control-Allow-Headers"]


@pytest.mark.parametrize(
    ("request_line", "status"),
    [
        *(
            (f"GET /v1/food/suggest?q=a&size={size}", 400)
            for size in ("0", "51", "-1", "x", "", "1.5", quote("٣"), "9" * 999)
        ),
        (f"GET /v1/food/suggest?q={'a' * 201}", 400),
        ("GET /v1/food/suggest?q=%ff", 400),
        ("GET /v1/nothing/suggest?q=a", 404),
        ("GET /v1/*/suggest?q=a", 404),
        ("GET /nothing", 404),
        ("POST /v1/food/suggest", 405),
    ],
)
def test_errors_are_problems(server, request_line, status):
    reply = server.request(*request_line.split())
    assert (reply.status, reply.headers["Content-Type"]) == (status, "application/problem+json")
    assert reply.json["status"] == status


def test_a_new_collection_is_picked_up(server, collection):
    server.await_version(collection, collection.index(["new"]))
    assert server.suggest(collection, "n").texts == ["new"]


def test_rollovers_fail_no_request_and_mix_no_versions(service, collection):
    texts = {collection.index(["item one"]): ["item one"]}
    service.await_version(collection, *texts)
    replies, done = [], threading.Event()

    def type_away():
        while not done.wait(0.005):
            replies.append(service.suggest(collection, "item"))

    typist = threading.Thread(target=type_away)
    typist.start()
    try:
        texts[second := collection.index(["item two"])] = ["item two"]
        service.await_version(collection, second)
        collection.run("rollback")
        service.await_version(collection, next(iter(texts)))
    finally:
        done.set()
        typist.join()
    assert {reply.json["version"] for reply in replies} == set(texts)
    assert all(reply.texts == texts[reply.json["version"]] for reply in replies)


def test_an_alias_moved_by_hand_is_followed(service, collection, engine):
    first, second = collection.index(["one"]), collection.index(["two"])
    alias = f"{engine.prefix}.{collection.name}"
    actions = [
        {"remove": {"index": f"{alias}.{second}", "alias": alias}},
        {"add": {"index": f"{alias}.{first}", "alias": alias}},
    ]
    engine.request("POST", "/_aliases", {"actions": actions})
    service.await_version(collection, first)
    assert second in collection.run("rollback")


def test_a_node_that_has_never_reached_the_engine_is_alive_but_not_ready():
    with serving("serve", FORETYPE_ENGINE_URL=f"http://127.0.0.1:{free_port()}") as alone:
        assert eventually(lambda: alone.get("/readyz")).status == 503


def test_a_port_in_use_is_refused(service):
    with spawn("serve", "--bind", f"127.0.0.1:{service.port}") as second:
        assert "Cannot listen" in second.communicate(timeout=60)[1]
    assert second.returncode == 1
