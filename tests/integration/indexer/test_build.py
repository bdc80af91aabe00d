import signal

import pytest

from core.errors import ForetypeError
from engine.stores.lock import LockedError
from tests.support import eventually, spawn


def test_summary_counts_rows(collection):
    rows = [("Lamp", 1), ("lamp", 5), (" ", 1), ("bad", -1), *((f"t{n}", 1) for n in range(100))]
    summary = collection.run("index", "terms", collection.write(rows))
    assert "104 rows read, 1 merged, 2 skipped" in summary
    assert "1 skipped: blank text" in summary
    assert "rows.jsonl, line 4: the count is not" in summary
    assert "with 101 entries, is live" in summary


@pytest.mark.parametrize(
    ("rows", "message"),
    [([], "Nothing to suggest"), ([" "], "Nothing to suggest"), ([("a", "x")], "rows are bad")],
)
def test_a_failed_build_changes_nothing(collection, rows, message):
    live = collection.index(["kept"])
    with pytest.raises(ForetypeError, match=message):
        collection.index(rows)
    assert collection.states() == {live: "live"}


def test_builds_do_not_overlap(collection):
    with (
        collection.versions() as versions,
        versions.build_lock(),
        pytest.raises(LockedError, match="holds the lock"),
    ):
        collection.index(["a"])
    after = collection.index(["a"])
    assert collection.states() == {after: "live"}


@pytest.mark.parametrize(
    ("how", "left_behind"), [(signal.SIGINT, 0), (signal.SIGTERM, 0), (signal.SIGKILL, 1)]
)
def test_an_interrupted_build_leaves_the_live_version_and_the_next_one_succeeds(collection, how, left_behind):
    live = collection.index(["kept"])
    big = collection.write([f"term {n}" for n in range(30_000)], "big.jsonl")
    with spawn("index", "terms", big, "-c", collection.name) as build, collection.versions() as versions:
        eventually(lambda: len(versions.all()) == 2, 60)
        build.send_signal(how)
        error = build.communicate(timeout=60)[1]
        assert "Traceback" not in error, error
    assert build.returncode != 0
    assert list(collection.states().values()) == ["live"] + ["unfinished"] * left_behind
    assert collection.texts("") == ["kept"]
    fresh = collection.index(["fresh"])
    assert collection.states() == {live: "retired", fresh: "live"}
