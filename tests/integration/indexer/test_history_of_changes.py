"""Where puts and deletes meet builds, folds, rollbacks and exports."""

import time
from pathlib import Path

import pytest

from core.errors import ForetypeError
from engine.stores import journal
from tests.support import Collection, searched, spawn


def test_an_export_carries_puts_and_deletes_and_a_restore_drops_none(collection, tmp_path):
    collection.index([{"id": n, "text": f"old {n}"} for n in range(9)])
    collection.run("put", collection.write([{"id": "f", "text": "folded"}]))
    collection.run("fold")
    collection.run("put", collection.write([{"id": "w", "text": "waiting"}]))
    collection.run("delete", 0)
    collection.run("export", tmp_path / "backup.gz")

    copy = Collection(f"{collection.name}-copy", tmp_path)
    copy.index([{"id": n, "text": f"old {n}"} for n in range(9)])
    copy.run("put", copy.write([{"id": "own", "text": "its own"}, {"id": 1, "text": "newer 1"}]))
    copy.run("restore", tmp_path / "backup.gz")
    expected = ["folded", "its own", "newer 1", *(f"old {n}" for n in range(2, 9)), "waiting"]
    assert sorted(copy.texts("", "--size", 50)) == expected
    copy.index([{"id": 1, "text": "built 1"}])
    assert copy.texts("") == ["folded", "waiting", "built 1", "its own"]
    copy.run("drop", "--yes")


def test_a_build_may_not_publish_a_row_that_a_put_made_private(collection):
    rows = [{"id": n, "text": f"plan {n}"} for n in range(9)]
    collection.index(rows)
    collection.run("put", collection.write([{"id": 1, "text": "plan 1", "scope": "board"}]))
    with pytest.raises(ForetypeError, match="1 of the private rows would become public"):
        collection.index(rows, gated=True)
    collection.index(rows[2:] + rows[:1], gated=True)
    assert "plan 1" not in collection.texts("plan")
    collection.run("delete", 1)
    collection.index(rows[2:] + rows[:1], gated=True)


def test_deleted_rows_may_leave_the_source_and_a_lost_facet_is_refused(collection):
    rows = [{"id": n, "text": f"{letter} item", "aisle": n} for n, letter in enumerate("abcdefghij")]
    collection.index(rows, "--facet", "aisle")
    collection.run("delete", *range(6))
    collection.index(rows[6:], "--facet", "aisle", gated=True)
    with pytest.raises(ForetypeError, match="now read without --facet aisle"):
        collection.index(rows[6:], gated=True)


def test_where_holds_for_puts_and_a_sold_out_row_ends_a_put(collection):
    rows = [{"id": n, "title": f"lamp {n}", "stock": 1} for n in range(3)]
    collection.index(rows, "--where", "stock!=0")
    (path := collection.folder / "put.csv").write_text(
        "ID;Title;Stock;Count\n0;lamp 0;0;\n7;lamp 7;2;1.234,5\n"
    )
    assert "Rows put: 1." in collection.run("put", path)
    assert collection.texts("lamp") == ["lamp 7", "lamp 1", "lamp 2"]
    collection.index([*rows[1:], {"id": 7, "title": "lamp 7", "stock": 0}], "--where", "stock!=0")
    assert collection.texts("lamp") == ["lamp 1", "lamp 2"]


def test_an_old_completion_index_is_a_source(engine, collection):
    index = f"{engine.prefix}-old-{collection.name}"
    for key, state in (("a", "live"), ("b", "draft")):
        document = {"suggest": {"input": [f"{key} one", f"{key} two"], "weight": 3}, "state": state}
        engine.request("PUT", f"/{index}/_doc/{key}?refresh=true", document)
    collection.run("index", "terms", f"engine:{index}", "--column", "id=_id", "--where", "state=live")
    assert collection.texts("") == ["a one", "a two"]
    collection.run("delete", "a")
    assert collection.texts("") == []


def test_too_many_waiting_puts_are_refused_until_a_fold_which_empties_the_journal(collection, monkeypatch):
    monkeypatch.setattr("core.changes.MAX_WAITING", 3)
    monkeypatch.setenv("FORETYPE_GRACE_SECONDS", "0")
    collection.index(["old"])
    collection.index(["old"])
    collection.run("put", collection.write(["a", "b", "c"]))
    with pytest.raises(journal.TooManyChangesError, match="foretype fold"):
        collection.run("put", collection.write(["d"]))
    collection.run("delete", "B")
    assert collection.run("fold").count("is now") == 2  # the version to roll back to as well
    with collection.versions() as versions:
        assert versions.state.read(f"changes.{collection.name}.1") is None
    collection.run("put", collection.write(["d"]))
    collection.run("rollback")
    assert sorted(collection.texts("")) == ["a", "c", "d", "old"]


def test_a_schedule_folds_when_its_builds_fail(collection, tmp_path):
    collection.index(["old"])
    (tmp_path / "foretype.toml").write_text(
        f'[collections.{collection.name}]\nsources = [{{ kind = "terms", paths = ["missing.csv"] }}]'
    )
    collection.run("delete", *(f"n{n}" for n in range(50_000)))
    with spawn("index", "--every", "1h", cwd=tmp_path) as process:
        assert "is now" in process.stdout.readline()
        process.terminate()


def test_unblocking_says_if_a_build_is_needed(collection, declared):
    collection.run("block", "oil")
    collection.index(["lamp", "lamp oil", "lamp shade"])
    collection.run("block", "shade")
    assert "Build again" not in collection.run("unblock", "shade")
    assert "built without 'oil'. Build again" in collection.run("unblock", "oil")


def test_a_fold_keeps_the_weight_that_searches_gave_to_a_put(collection):
    log = [
        {"query": query, "user": n}
        for query, people in (("lamp rare", 60), ("lamp oil", 9))
        for n in range(people)
    ]
    collection.index(log, kind="searches")
    collection.run("put", collection.write([{"id": 7, "text": "lamp rare"}]))
    collection.index(log, kind="searches")
    collection.run("delete", "other")
    collection.run("fold")
    assert collection.texts("lamp") == ["lamp rare", "lamp oil"]


def test_a_put_and_a_delete_name_one_language(collection):
    rows = [
        {"id": 1, "text": text, "language": language, "url": f"/{language}", "stock": 1}
        for text, language in (("oak table", "en"), ("oak table", "nl"), ("oak Tisch", "de"))
    ]
    collection.index(rows, "--where", "stock!=0")
    with pytest.raises(ForetypeError, match="in the languages 'de', 'en', 'nl'"):
        collection.run("put", collection.write([{"id": 1, "text": "oak desk"}]))
    assert "Their ids: '1'" in collection.run("put", collection.write([rows[2] | {"stock": 0}]))
    collection.run("put", collection.write([{"id": 1, "text": "oak mesa", "language": "es", "stock": None}]))
    collection.run("delete", 1, "--language", "Dutch")
    for _ in range(2):
        for language in ("", "nl"):
            found = collection.suggest("oak", "--language", language)["suggestions"]
            assert {one["text"]: one.get("data") for one in found} == {
                "oak table": {"url": "/en"},
                "oak mesa": None,
            }
        collection.run("fold")


@pytest.mark.parametrize("is_staged", [False, True])
def test_puts_follow_their_source_into_a_scope(collection, is_staged):
    path = collection.write([{"id": 1, "text": "plan a"}], "source.jsonl")
    scoped = ("index", "terms", path, "--scope", "hr")
    collection.run(*scoped[:3])
    if is_staged:
        collection.run(*scoped, "--no-promote")
    collection.run(
        "put", collection.write([{"id": 1, "text": "plan b"}, {"id": 2, "text": "plan c"}, "plan d"])
    )
    collection.run(*(("promote", list(collection.states())[-1]) if is_staged else scoped))
    assert collection.texts("plan") == []
    assert sorted(collection.texts("plan", "--scope", "hr")) == ["plan b", "plan c", "plan d"]


@pytest.mark.parametrize("change", [{"scope": "hr"}, {"stock": 0}], ids=["made private", "deleted"])
def test_a_brand_a_pin_and_the_runs_go_with_their_only_product(collection, monkeypatch, change):
    monkeypatch.chdir(collection.folder)
    products = [("zorblax lamp", "Quixotic"), ("oak lamp", "Acme"), ("oak table", "Acme")]
    rows = [
        {"id": n, "title": title, "brand": brand, "stock": 1} for n, (title, brand) in enumerate(products)
    ]
    collection.write(rows, "shop.jsonl")
    source = 'kind = "terms", paths = ["shop.jsonl"], where = ["stock!=0"]'
    sources = (
        f'{{{source}, catalogue = true}}, {{{source}, entry_kind = "brand", columns = {{text = "brand"}}}}'
    )
    Path("foretype.toml").write_text(
        f"[collections.{collection.name}]\ncompose = true\nsources = [{sources}]"
    )
    collection.run("index")
    collection.run("pin", "sale", "Zorblax Lamp")
    assert (collection.texts("quix"), collection.texts("sale")) == (["Quixotic"], ["Zorblax Lamp"])
    collection.run(
        "put", collection.write([rows[0] | change, rows[1] | change, {"id": 2, "title": "oak desk"}])
    )
    for step in ((), ("fold",), ("index", "--force")):
        assert not step or collection.run(*step)
        assert [collection.texts(typed) for typed in ("quix", "zorb", "zorbalx ", "sale")] == [[]] * 4
        assert collection.texts("acm") == ["Acme"]
        assert collection.texts("sale", "--scope", "hr") == ["Zorblax Lamp"] * ("scope" in change)


@pytest.mark.parametrize("budget", ["1GB", "0"])
def test_a_pin_gives_no_private_title_away(collection, monkeypatch, budget):
    monkeypatch.setenv("FORETYPE_TABLE_BUDGET", budget)
    collection.index([{"text": "lunch", "scope": ""}, {"text": "layoff plan", "scope": "hr"}])
    collection.run("put", collection.write([{"text": "layoff list", "scope": "hr"}]))
    for text in ("Layoff plan", "layoff list", "lamp sale"):
        collection.run("pin", "l", text)
    assert collection.texts("l") == collection.texts("l", "--scope", "sales") == ["lamp sale", "lunch"]
    assert collection.texts("l", "--scope", "hr")[:3] == ["Layoff plan", "layoff list", "lamp sale"]


def test_a_deleted_search_needs_three_new_people(collection):
    log = searched("lamp oil", 3, time.time() - 9e5) + searched("lamp scam", 9, time.time() - 9e5)
    collection.index(log, kind="searches")
    collection.run("delete", "Lamp Scam")
    for people, expected in ((2, ["lamp oil"]), (3, ["lamp scam", "lamp oil"])):
        collection.index(log + searched("lamp scam", people, time.time() + 5), kind="searches")
        assert collection.texts("lamp") == expected


def test_withdrawals_outlive_every_version_and_the_journal(engine, collection, tmp_path, monkeypatch):
    monkeypatch.setenv("FORETYPE_GRACE_SECONDS", "0")
    collection.index([{"id": n, "text": f"lamp {n}"} for n in range(3)])
    collection.run("export", tmp_path / "old.gz")
    collection.run("delete", 0)
    collection.run("put", collection.write([{"id": 1, "text": "lamp 1", "scope": "hr"}]))
    collection.run("fold")
    [only] = collection.states()
    engine.request("DELETE", f"/{engine.prefix}.{collection.name}.{only}")
    collection.run("restore", tmp_path / "old.gz")
    assert collection.texts("lamp") == ["lamp 2"]


@pytest.mark.parametrize("is_folded", [False, True])
def test_a_put_ends_when_the_export_that_had_its_row_drops_it(collection, is_folded):
    collection.index([{"id": n, "text": f"lamp {n}"} for n in range(2)])
    collection.run("put", collection.write([{"id": n, "text": f"lamp {n} new"} for n in (1, 2)]))
    assert not is_folded or collection.run("fold")
    for _ in range(2):
        collection.index([{"id": 0, "text": "lamp 0"}])
        assert collection.texts("lamp") == ["lamp 0", "lamp 2 new"]


def test_a_row_that_a_put_made_public_stays_so_at_its_next_put(collection):
    collection.index([{"id": 0, "text": "lunch", "scope": ""}, {"id": 1, "text": "plan", "scope": "hr"}])
    for row in ({"text": "plan a", "scope": ""}, {"text": "plan b"}):
        collection.run("put", collection.write([{"id": 1, **row}]))
    assert collection.texts("plan") == ["plan b"]


def test_a_search_that_was_made_private_stays_gone_when_that_row_is_deleted(collection):
    collection.index(searched("merger plan", 3) + searched("lamp", 3), kind="searches")
    collection.run("put", collection.write([{"text": "merger plan", "scope": "hr"}]))
    collection.run("delete", "merger plan", "--scope", "hr")
    assert collection.texts("merg", "--scope", "hr") == []


@pytest.mark.parametrize("how", ["deleted twice", "renamed"])
def test_searches_do_not_bring_a_withdrawn_title_back(collection, monkeypatch, how):
    monkeypatch.chdir(collection.folder)
    collection.write([{"id": 1, "text": "falcon layoffs"}, {"id": 2, "text": "lamp"}], "terms.jsonl")
    collection.write(searched("falcon layoffs", 3), "log.jsonl")
    sources = '{kind = "terms", paths = ["terms.jsonl"]}, {kind = "searches", paths = ["log.jsonl"]}'
    Path("foretype.toml").write_text(f"[collections.{collection.name}]\nsources = [{sources}]")
    collection.run("index")
    renamed = collection.write([{"id": 1, "text": "plans"}])
    for _ in range(2):
        collection.run(*(("put", renamed) if how == "renamed" else ("delete", 1)))
        collection.run("index", "--force")
        assert collection.texts("falc") == []


def test_the_later_change_holds_within_a_batch_and_against_another_file(collection):
    first, second = (
        collection.write([{"text": text, "scope": "a"}], f"{text}.jsonl") for text in ("plan", "lamp")
    )
    collection.run("index", "terms", first, second)
    collection.run("delete", "plan")
    rows = [
        {"text": "plan", "scope": scope, "url": url} for scope, url in ((["a", "b"], "/old"), ("a", "/new"))
    ]
    collection.run("put", collection.write(rows))
    second.touch()
    for step in ((), ("index", "terms", first, second, "--force")):
        assert not step or collection.run(*step)
        found = [collection.suggest("plan", "--scope", scope)["suggestions"][0]["data"] for scope in "ab"]
        assert found == [{"url": "/new"}, {"url": "/old"}]


def test_the_spellings_that_were_merged_into_a_search_go_with_it(collection):
    spellings = ("Zorblax-Plan", "zorblaxplan", "zorblax plans")
    log = (
        searched("lamp", 3)
        + searched("zorblax plan", 90)
        + [row for one in spellings for row in searched(one, 3)]
    )
    collection.index(log, kind="searches")
    assert collection.texts("zorb")[0] == "zorblax plan"
    collection.run("delete", "zorblax plan")
    for step in ((), ("fold",), ("index", "searches", collection.write(log), "--force")):
        assert not step or collection.run(*step)
        assert collection.texts("zorb") == collection.texts("zorblax p") == []


def test_one_text_may_be_in_thousands_of_scopes(collection):
    collection.index([{"text": "plan", "scope": f"t{n}"} for n in range(4_000)])
    collection.run("put", collection.write([{"text": "Plan", "scope": f"t{n}"} for n in range(2_000)]))
    collection.run("delete", "plan", "--scope", "t3000")
    assert [collection.texts("pl", "--scope", f"t{n}") for n in (1, 3_000, 3_999)] == [["Plan"], [], ["plan"]]
