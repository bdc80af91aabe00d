import json

import pytest

from core.errors import ForetypeError
from tests.support import eventually, run, spawn

FRUIT = [f"{letter}-berry juice" for letter in "abcdefghij"]


@pytest.fixture
def toml(collection, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def declare(more=""):
        source = 'sources = [{kind = "terms", paths = ["rows.jsonl"]}]'
        (tmp_path / "foretype.toml").write_text(f"[collections.{collection.name}]\n{source}\n{more}")

    declare()
    return declare


@pytest.mark.parametrize(
    ("rows", "reason"),
    [(FRUIT[:7], "size: 7 entries, against 10"), ([f"x {text}" for text in FRUIT], "top prefixes: 10 of")],
)
def test_a_refused_version_can_be_inspected_and_then_promoted(collection, rows, reason):
    live = collection.index(FRUIT)
    with pytest.raises(ForetypeError, match=reason):
        collection.index(rows, gated=True)
    [candidate] = collection.states().keys() - {live}
    assert collection.states() == {live: "live", candidate: "refused"}
    assert collection.texts("", "--version", candidate) == rows
    collection.run("promote", candidate)
    assert collection.texts("") == rows


def test_a_fifth_may_go_and_so_may_whatever_was_blocked(collection):
    collection.index(FRUIT)
    collection.index(FRUIT[2:], gated=True)
    collection.run("block", "c berry", "d berry", "e berry")
    collection.index(FRUIT[2:], gated=True)
    collection.run("unblock", "c berry")
    assert collection.texts("") == FRUIT[5:]


def test_standing_blocks_do_not_excuse_a_build_that_shrinks(collection, declared):
    spam = [f"spam {n}" for n in range(90)]
    collection.run("block", "spam")
    collection.index(FRUIT + spam)
    with pytest.raises(ForetypeError, match="size: 1 entries, against 10"):
        collection.index(FRUIT[:1] + spam, gated=True)


def test_a_source_may_not_lose_a_column_that_had_a_role(collection):
    collection.index([{"text": text, "popularity": 5} for text in FRUIT])
    renamed = [{"text": text, "units_sold": 5} for text in FRUIT]
    with pytest.raises(ForetypeError, match="has lost its count column"):
        collection.run("index", "terms", collection.write(renamed, "rows0102.jsonl"))
    collection.index(renamed, "--column", "count=units_sold", gated=True)


def test_a_build_under_way_does_not_undo_a_rollback(collection, monkeypatch):
    good, _ = collection.index(FRUIT), collection.index([*FRUIT, "bad"])
    monkeypatch.setattr("engine.finishing.warm", lambda *_: collection.run("rollback"))
    assert "is staged, since a rollback" in collection.run(
        "index", "terms", collection.folder / "rows.jsonl", exit_code=4
    )
    assert collection.states()[good] == "live"


def test_probes_ask_as_a_user_would_and_keep_no_copy(collection, toml, tmp_path, monkeypatch):
    monkeypatch.setenv("FORETYPE_HOME", str(tmp_path / "indexer"))
    toml('probes = {a-brery = "A-berry juice"}')
    collection.index(FRUIT, gated=True)
    with pytest.raises(ForetypeError, match="'a-brery' does not suggest"):
        collection.index(FRUIT[1:], gated=True)
    assert not list((tmp_path / "indexer").glob("[vw]*/*"))  # in versions/ or work/


def test_a_staged_version_can_be_compared_and_pruned(collection):
    live = collection.index([("a", 3), ("b", 2), ("c", 1)])
    staged = collection.index([("b", 3), ("a", 2), ("cd", 1)], "--no-promote")
    assert collection.states() == {live: "live", staged: "staged"}
    diff = " ".join(collection.run("versions", "--diff", live, staged).split())
    assert diff == "1 entered - -> 3 cd 1 left 3 -> - c 2 moved 2 -> 1 b 1 -> 2 a"
    assert collection.run("prune") == f"Deleted {staged}\n"


def test_after_a_rollback_declared_builds_wait_for_the_operator(collection, toml):
    good, _ = collection.index(FRUIT), collection.index([*FRUIT, "bad"])
    collection.run("rollback")
    assert "none goes live until you promote" in run("index", exit_code=4)
    assert collection.states()[good] == "live"
    collection.run("promote", good)
    assert "is live" in collection.run("index")


def test_every_outlives_a_failed_run(collection, toml):
    with spawn("index", "--every", "1s") as loop:
        try:
            assert "no such file" in loop.stderr.readline()
            collection.write(["fresh"])
            eventually(lambda: "live" in collection.states().values(), 60)
        finally:
            loop.terminate()
    assert collection.texts("f") == ["fresh"]


def test_a_log_in_the_engine_and_one_on_standard_input(collection, engine, monkeypatch):
    monkeypatch.setattr("engine.scroll.PAGE", 2)
    index = f"{engine.prefix}.{collection.name}-logs"
    for user in range(5):
        engine.request(
            "POST", f"/{index}/_doc?refresh=true", {"search": {"typed": "from the engine"}, "User": user}
        )
    assert "5 rows read" in collection.run(
        "index", "searches", f"engine:{index}", "--column", "text=search.typed"
    )
    assert collection.texts("from") == ["from the engine"]
    run_with_input("text;count\nfrom a pipe;2\n", "index", "terms", "-", "-c", collection.name)
    assert collection.texts("from") == ["from a pipe"]


def run_with_input(text, *arguments):
    with spawn(*arguments) as process:
        output = process.communicate(text, timeout=60)
    assert process.returncode == 0, output


def test_a_locale_ranks_by_its_own_popularity_and_falls_back(collection):
    counts = [
        ("pizza", "US", 90),
        ("pasta", "US", 50),
        ("pasta", "Italy", 9),
        ("pizza", "IT", 4),
        ("pie", "US", 70),
    ]
    rows = [{"query": query, "country": country, "count": count} for query, country, count in counts]
    collection.index(rows, "--aggregated", kind="searches")
    assert collection.texts("p") == collection.texts("p", "--region", "FR") == ["pizza", "pie", "pasta"]
    assert collection.texts("p", "--region", "it", "--language", "it") == ["pasta", "pizza", "pie"]


def test_evaluate_scores_two_versions(collection, tmp_path):
    first, second = (
        collection.index([("tea cup", 2), ("tin", 1)]),
        collection.index([("tea cup", 1), ("tin", 2)]),
    )
    log = collection.write([("Tea cup", 3), ("zebra", 1)], "held-out.jsonl")
    flags = [log, "--aggregated", "--version", first, "--version", second]
    scores = json.loads(collection.run("evaluate", *flags, "--json", "--html", tmp_path / "report.html"))
    assert scores[first][0] == {
        "prefix_length": 1,
        "mrr": 0.75,
        "success": {"1": 0.75, "3": 0.75, "10": 0.75},
        "keystrokes_saved": round(15 / 26, 4),
        "empty": 0.25,
        "seen": None,
        "unseen": None,
        "share": 1.0,
    }
    assert scores[second][0]["mrr"] == 0.375
    assert "0.750 | 0.375" in collection.run("evaluate", *flags)
    assert (tmp_path / "report.html").read_text().count("<polyline") == 6
