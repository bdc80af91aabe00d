"""Builds, puts, deletes, folds, rollbacks and exports, in any order."""

import random
import uuid

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from core.errors import ForetypeError
from engine.stores import journal
from tests.support import Collection, spawn


class Model:
    """Every change ever made, and for each build its rows and how many changes it had seen."""

    def __init__(self):
        self.changes, self.builds = [], []

    def standing(self):
        _, puts, seen = self.builds[-1]
        return puts | dict(self.changes[seen:])

    def build(self, rows):
        standing = self.standing() if self.builds else {}
        puts = {key: row for key, row in standing.items() if row and key not in rows}
        self.builds = [*self.builds[-2:], (rows, puts, len(self.changes))]

    def texts(self, scope):
        rows = (row for row in (self.builds[-1][0] | self.standing()).values() if row)
        return [
            row["text"] for row in sorted(rows, key=lambda row: -row["count"]) if row["scope"] in ("", scope)
        ]


@settings(max_examples=3, phases=[Phase.generate])
@given(st.integers())
def test_any_sequence_gives_the_lists_of_a_trivial_model(engine, service, tmp_path_factory, seed):
    rng, model = random.Random(seed), Model()
    shop = Collection(f"c{uuid.uuid4().hex[:8]}", tmp_path_factory.mktemp("model"))
    counts = iter(rng.sample(range(10, 600), 400))

    def rows(number):
        made = {}
        for key in rng.sample(range(12), number):
            count = next(counts)
            made[key] = {
                "id": key,
                "text": f"item {count}",
                "count": count,
                "scope": rng.choice(["", "", "a"]),
            }
        return made

    for step in ["build", *rng.sample(["build", "put", "put", "delete", "fold", "rollback"] * 3, 18)]:
        if step == "build":
            shop.index((built := rows(6)).values())
            model.build(built)
        elif step == "put":
            shop.run("put", shop.write((put := rows(3)).values()))
            model.changes += put.items()
        elif step == "delete":
            shop.run("delete", *(keys := rng.sample(range(12), 2)))
            model.changes += [(key, None) for key in keys]
        elif step == "fold":
            shop.run("fold")
        elif len(model.builds) > 1:
            shop.run("rollback", "--force")
            model.builds.pop()
        assert shop.texts("item", "--size", 50, "--scope", "a") == model.texts("a"), step
    service.everywhere(lambda: service.suggest(shop, "item", size=50).texts == model.texts(""))
    shop.run("drop", "--yes")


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
    assert copy.texts("") == ["built 1", "folded", "its own", "waiting"]
    copy.run("drop", "--yes")


def test_a_build_may_not_publish_a_row_that_a_put_made_private(collection):
    rows = [{"id": n, "text": f"plan {n}"} for n in range(9)]
    collection.index(rows)
    collection.run("put", collection.write([{"id": 1, "text": "plan 1", "scope": "board"}]))
    with pytest.raises(ForetypeError, match="1 private rows would become public"):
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
