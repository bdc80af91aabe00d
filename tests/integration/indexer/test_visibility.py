"""No step shows a private row to more people, unless the operator says so for that step."""

import pytest

from core.errors import ForetypeError
from engine.stores.versions import WideningError
from tests.support import eventually, spawn

OPEN = [{"text": f"{n} open", "scope": ""} for n in range(9)]
SECRET = {"text": "layoff plan", "url": "/plan"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (([*OPEN, SECRET | {"scope": "hr"}],), ([*OPEN, SECRET],)),
        (([*OPEN, SECRET | {"scope": "hr"}],), ([*OPEN, SECRET | {"scope": ["hr", "sales"]}],)),
        (([*OPEN, SECRET], "--scope", "hr"), ([*OPEN, SECRET],)),
        (([*OPEN, SECRET], "--scope", "hr"), ([*OPEN, SECRET], "--scope", "hr", "--scope", "sales")),
    ],
    ids=["a cell is emptied", "a scope is added", "--scope is forgotten", "--scope is repeated"],
)
def test_a_build_that_widens_is_refused_and_so_is_its_promotion(collection, before, after):
    live = collection.index(*before)
    with pytest.raises(ForetypeError, match="visibility") as refusal:
        collection.index(*after, gated=True)
    assert "layoff plan" in str(refusal.value) or "every live row" in str(refusal.value)
    [refused] = collection.states().keys() - {live}
    with pytest.raises(WideningError):
        collection.run("promote", refused)
    assert collection.texts("layoff", "--scope", "sales") == []
    collection.run("promote", refused, "--force")
    assert (
        collection.texts("layoff", "--scope", "sales")
        == collection.texts("layoff", "--scope", "hr")
        == ["layoff plan"]
    )


def test_narrowing_and_new_rows_pass_but_the_way_back_does_not(collection, tmp_path):
    collection.index([*OPEN, SECRET])
    collection.run("export", tmp_path / "open.gz")
    collection.index([*OPEN, SECRET | {"scope": "hr"}, {"text": "new", "scope": "sales"}], gated=True)
    with pytest.raises(WideningError, match="1 of the private rows would become public"):
        collection.run("rollback")
    with pytest.raises(ForetypeError, match="visibility"):
        collection.run("restore", tmp_path / "open.gz")
    assert collection.texts("layoff") == []
    collection.run("rollback", "--force")
    assert collection.texts("layoff") == ["layoff plan"]


@pytest.mark.parametrize("is_index_lost", [False, True])
def test_a_new_export_may_not_lack_the_scope_column_even_if_its_rows_are_new(
    collection, engine, is_index_lost
):
    live = collection.index([*OPEN, SECRET | {"scope": "hr"}])
    if is_index_lost:
        engine.request("DELETE", f"/{engine.prefix}.{collection.name}.{live}")
    rows = [*({"text": row["text"]} for row in OPEN), {"text": "another plan", "team": "hr"}]
    with pytest.raises(ForetypeError, match="now no source has a scope"):
        collection.run("index", "terms", collection.write(rows, "later.jsonl"))


def test_a_popular_row_can_be_made_private(collection):
    collection.index([OPEN[0], SECRET])
    collection.index([OPEN[0], SECRET | {"scope": "hr"}], gated=True)
    assert collection.texts("lay") == []


def test_a_collection_keeps_its_need_for_a_token(collection):
    chat = [{"text": "release checklist", "user": user} for user in "abc"]
    collection.index(chat, kind="messages")
    with pytest.raises(ForetypeError, match="no longer need a token"):
        collection.index(chat, "--public", kind="messages", gated=True)


def declare(collection, *kinds_and_files):
    sources = ", ".join(f'{{kind = "{kind}", paths = ["{name}"]}}' for kind, name in kinds_and_files)
    (collection.folder / "foretype.toml").write_text(
        f"[collections.{collection.name}]\nsources = [{sources}]"
    )


def test_a_standing_force_is_no_word_on_a_later_build(collection):
    live = collection.index([*OPEN, SECRET | {"scope": "hr"}])
    collection.write([*OPEN, SECRET])
    declare(collection, ("terms", "rows.jsonl"))
    with spawn("index", "--every", "1h", "--force", cwd=collection.folder) as loop:
        eventually(lambda: "refused" in collection.states().values(), 60)
        assert any("visibility" in line for line in loop.stderr)
        loop.terminate()
    assert collection.states()[live] == "live"


def test_searches_for_a_private_title_do_not_publish_it(collection, monkeypatch):
    monkeypatch.chdir(collection.folder)
    collection.write([*OPEN, SECRET | {"scope": "hr"}])
    queries = ("layoff plan", "layoff plan 2027", "8 open")
    collection.write([{"query": query, "user": user} for query in queries for user in "abc"], "log.jsonl")
    declare(collection, ("terms", "rows.jsonl"), ("searches", "log.jsonl"))
    collection.run("index")
    assert (collection.texts("layoff"), collection.texts("open")[0]) == ([], "8 open")


def test_a_row_is_known_by_its_id_and_each_check_is_overridden_alone(collection):
    rows = [{"id": n, **row} for n, row in enumerate([*OPEN, SECRET | {"scope": "hr"}])]
    collection.index(rows)
    renamed = [rows[0], rows[9] | {"text": "restructuring", "scope": ""}]
    for check, cause in (("size", r"visibility: .*'layoff plan' \(id '9'\)"), ("visibility", "size: ")):
        with pytest.raises(ForetypeError, match=cause):
            collection.index(renamed, "--override", check, "--override", "top-prefixes", gated=True)
    collection.index(
        renamed, *(f"--override={one}" for one in ("size", "visibility", "top-prefixes")), gated=True
    )


def test_messages_are_judged_by_their_channels(collection):
    def said(text, channel, scope):
        return [{"text": text, "user": user, "channel": channel, "scope": scope} for user in "abc"]

    steady = (
        said("lunch menu", "all", "") + said("offer letter", "hr", "hr") + said("court date", "law", "law")
    )
    collection.index(steady + said("budget review", "hr", "hr"), kind="messages")
    collection.index(steady + said("budget review", "law", "law"), kind="messages", gated=True)
    collection.index(steady + said("budget review", "all", ""), kind="messages", gated=True)
    for scope in ("", "law"):
        opened = steady[:3] + steady[6:] + said("other words", "hr", scope)
        with pytest.raises(ForetypeError, match=r"visibility: .*'#hr'"):
            collection.index(opened, kind="messages", gated=True)


def test_messages_without_channels_are_judged_by_their_scopes(collection):
    def said(text, scope):
        return [{"text": text, "user": user, "scope": scope} for user in "abc"]

    collection.index(said("lunch menu", "") + said("offer letter", "hr"), kind="messages")
    for scope in ("", "sales"):
        with pytest.raises(ForetypeError, match=r"visibility: .*'offer letter'"):
            collection.index(
                said("lunch menu", "") + said("offer letter", scope), kind="messages", gated=True
            )
