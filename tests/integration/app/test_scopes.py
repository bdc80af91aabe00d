import random
import time
import uuid

import jwt
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from app.fallback.context import RequestContext
from app.live.inspection import open_version
from app.replies import public_reply
from core.errors import ForetypeError
from core.settings import load_settings
from tests.support import Collection, serving

ROWS = [
    {"text": "project plan", "count": 5},
    {"text": "project zanzibar", "count": 9, "scope": "board"},
    {"text": "project quokka", "count": 7, "scope": "team"},
]


@pytest.fixture(scope="module")
def office(service, tmp_path_factory):
    collection = Collection("office", tmp_path_factory.mktemp("office"))
    service.await_version(collection, collection.index(ROWS))
    return collection


def test_members_see_their_own_rows_and_outsiders_none(service, office):
    token = office.token("ann", "board")
    reply = service.suggest(office, "pro", token)
    assert reply.texts == ["project zanzibar", "project plan"]
    assert (reply.headers["Cache-Control"], reply.headers["Vary"]) == ("private, no-store", "Authorization")
    for typed in (
        "zanz",
        "zanzbiar",
        "project zanzbiar",
        "xanzibar",
        "projectzanzib",
        "porject zanzb",
        "proj zanz",
    ):
        also = ["project plan"] if typed == "projectzanzib" else []  # read as `project` with a wrong ending
        assert service.suggest(office, typed, token).texts == ["project zanzibar", *also]
        assert b"zanzibar" not in service.suggest(office, typed, scope="board", scopes="board").body
        assert b"zanzibar" not in service.suggest(office, typed, office.token("bob", "team")).body
    public = service.suggest(office, "pro")
    assert (public.texts, public.headers["Vary"]) == (["project plan"], "Authorization")


def test_private_rows_outside_the_table_are_matched_by_the_engine(collection, monkeypatch):
    monkeypatch.setenv("FORETYPE_TABLE_BUDGET", "0")
    collection.index(ROWS)
    for typed in ("project z", "zanz", "zanzbiar", "project zanzbiar"):
        assert collection.texts(typed, "--scope", "board", "--scope", "none") == ["project zanzibar"]
        assert "project zanzibar" not in collection.texts(typed, "--scope", "team")


@pytest.mark.parametrize("budget", ["1GB", "0"])
def test_a_text_that_many_scopes_hold_takes_one_place(collection, monkeypatch, budget):
    monkeypatch.setenv("FORETYPE_TABLE_BUDGET", budget)
    texts, scopes = [f"memo {letter}" for letter in "abcdefghijkl"], [f"s{n}" for n in range(40)]
    collection.index(
        [{"text": text, "count": 99 - n, "scope": s} for n, text in enumerate(texts) for s in scopes]
    )
    flags = [f"--scope={scope}" for scope in scopes]
    assert collection.texts("me", *flags) == texts[:10]
    assert budget == "0" or collection.texts("mmeo", *flags) == texts[:10]


@pytest.mark.parametrize(
    "change",
    [
        {"exp": 1},
        {"exp": 2**40},
        {"exp": None},
        {"aud": "other"},
        {"aud": None},
        {"scopes": "board"},
        {"scopes": [str(n) for n in range(501)]},
        {"key": "another secret, of the right length"},
        {"key": None, "algorithm": "none"},
    ],
    ids=lambda change: str(change)[:30],
)
def test_a_bad_token_gets_401(service, office, change):
    claims = {"sub": "ann", "aud": "office", "scopes": ["board"], "exp": int(time.time()) + 60}
    signing = {"key": load_settings().secret_or_local("secret"), "algorithm": "HS256"}
    assert service.suggest(office, "", jwt.encode(claims, **signing)).status == 200
    claims = {name: value for name in claims if (value := change.get(name, claims[name])) is not None}
    token = jwt.encode(claims, **{name: change.get(name, value) for name, value in signing.items()})
    assert service.suggest(office, "", token).status == 401


def test_the_largest_token_fits_and_the_previous_secret_still_works(office, monkeypatch):
    monkeypatch.setenv("FORETYPE_SECRET", old := uuid.uuid4().hex)
    token = office.token("ann", "board", *(f"{n:03}".ljust(128, "x") for n in range(499)))
    with serving("serve", FORETYPE_SECRET=uuid.uuid4().hex, FORETYPE_PREVIOUS_SECRET=old) as rotated:
        assert rotated.suggest(office, "zanz", token).texts == ["project zanzibar"]
    monkeypatch.setenv("FORETYPE_SECRET", "short")
    with pytest.raises(ForetypeError, match="too weak"):
        office.token("ann")


def test_code_needs_a_token_unless_it_is_public_and_filters_combine(service, collection, tmp_path):
    for repository, code in {
        "shop": "class UserCart: pass\ndef getUserById(): pass",
        "bank": "class UserBank: pass\n" + "".join(f"def user{n}(): user{n}()\n" for n in range(80)),
    }.items():
        (tmp_path / repository / "billing").mkdir(parents=True)
        (tmp_path / repository / "billing/views.py").write_text(code)
    folders, token = [tmp_path / "shop", tmp_path / "bank"], collection.token("ann")
    collection.run("index", "code", *folders)
    service.everywhere(lambda: service.suggest(collection, "user").status == 401)
    assert service.suggest(collection, "user", token, kind="class", repo="bank").texts == ["UserBank"]
    assert service.suggest(collection, "gubi", token).json["suggestions"][0] == {
        "text": "getUserById",
        "match": "initials",
        "highlights": [[0, 1], [3, 4], [7, 8], [9, 10]],
        "data": {"kind": "function", "repository": "shop", "path": "billing/views.py", "line": 2},
    }
    assert service.suggest(collection, "billing/vi", token).texts == ["billing/views.py"] * 2
    assert service.suggest(collection, "UesrById", token).texts[0] == "getUserById"
    assert service.suggest(collection, "biling/vie", token).json["correction"] == "billing/views"
    assert service.suggest(collection, "getUesrBy", token).texts[0] == "getUserById"
    collection.run("index", "code", *folders, "--public", "--force")
    service.everywhere(lambda: service.suggest(collection, "user").status == 200)


@pytest.mark.parametrize(
    ("kind", "flags", "budget"),
    [("terms", [], "1GB"), ("terms", [], "2kB"), ("searches", [], "1GB"), ("messages", ["--public"], "1GB")],
)
@settings(max_examples=2, phases=[Phase.generate])  # shrinking would take two builds for each step
@given(seed=st.integers())
def test_private_rows_change_nothing_that_an_outsider_sees(tmp_path, monkeypatch, kind, flags, budget, seed):
    monkeypatch.setenv("FORETYPE_TABLE_BUDGET", budget)
    rng = random.Random(seed)
    words = ["".join(rng.choices("abcé", k=rng.randint(3, 6))) for _ in range(16)]

    def rows(among, days, **more):
        return [
            {"text": " ".join(rng.choices(among, k=rng.randint(1, 2))), "count": rng.randint(1, 99)}
            | {"user": rng.randrange(9), "time": 1.7e9 + rng.randrange(days) * 86_400, **more}
            for _ in range(250)
        ]

    public, private = rows(words[:10], 30), rows(words[4:], 900, scope="board", language="de")
    typed = [
        row["text"][: rng.randint(0, 9)] + rng.choice(["", "", "b"]) for row in public[:30] + private[:60]
    ]
    seen = []
    for given_rows in (public, rng.sample(public + private, 500)):
        collection = Collection(f"n{uuid.uuid4().hex[:8]}", tmp_path)
        name = collection.index(given_rows, *flags, kind=kind)
        with collection.versions() as versions:
            served = open_version(load_settings(), versions, versions.get())
            replies = [
                public_reply(served, f"q={q}&language=de".encode(), b"", RequestContext()) for q in typed
            ]
            seen.append([reply.body.decode().replace(name, "") for reply in replies])
            versions.engine.request("DELETE", f"/{served.index}")
    assert seen[0] == seen[1]
    assert sum("highlights" in reply for reply in seen[0]) > 20
