import gzip
from pathlib import Path

import pytest

from core.errors import ForetypeError
from tests.support import Collection, run

# Every later release must open this file. Never write it again; add one for each new format.
FORMAT_1 = Path(__file__).with_name("export-format-1.jsonl.gz")
ROWS = [
    {"text": "Café crème", "count": 9, "url": "/c", "language": "fr"},
    {"text": "New York", "count": 5, "aliases": "nyc"},
    {"text": "new scam", "count": 70},
    {"text": "new secret", "count": 1, "scope": "board"},
]


@pytest.mark.parametrize("where", ["{}/backup.gz", "memory://bucket/backup.gz"])
def test_a_restored_version_gives_the_same_answers(collection, declared, tmp_path, where):
    source = Collection(f"{collection.name}-source", tmp_path)
    source.index(ROWS)
    source.run("block", "scam")
    source.run("pin", "n", "news")
    source.run("export", url := where.format(tmp_path))
    collection.run("block", "kept")
    for _ in range(2):
        collection.run("restore", url)
    for typed in ("", "n", "cafe", "creme", "nyc", "new yrok", "new secert"):
        assert collection.suggest(typed, "--scope", "board") == source.suggest(typed, "--scope", "board")
    assert collection.run("block").split()[2::2] == ["kept", "scam"]


def test_a_restore_passes_the_gate_and_brings_back_no_lifted_rule_unasked(collection, tmp_path):
    collection.index(["lamp"])
    collection.run("pin", "l", "lamp sale")
    collection.run("export", file := tmp_path / "small.gz")
    collection.run("unpin", "l")
    live = collection.index([f"lamp {n}" for n in range(9)])
    with pytest.raises(ForetypeError, match="size: 1 entries, against 9"):
        run("restore", file)  # into its own collection
    assert collection.states()[live] == "live"
    assert "not added: 1" in run("restore", file, "--force")
    assert collection.texts("l") == ["lamp"]
    run("restore", file, "--rules")
    assert collection.texts("l") == ["lamp sale", "lamp"]


def test_an_export_of_format_1_opens_whole(collection):
    collection.run("restore", FORMAT_1)
    assert collection.texts("n") == ["news", "New York"]
    assert collection.texts("nyc") == collection.texts("new yrok") == ["New York"]
    assert collection.texts("new secert", "--scope", "board") == ["new secret"]
    assert collection.suggest("cre", "--language", "fr")["suggestions"][0]["data"]["url"] == "/c"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda sound: sound[:-40], "damaged"),
        (lambda sound: b"text,count\n", "not an export"),
        (lambda sound: gzip.compress(gzip.decompress(sound).replace(b"York", b"Yolk")), "expected SHA-256"),
        (lambda sound: gzip.compress(gzip.decompress(sound).replace(b'export":1', b'export":9')), "Upgrade"),
    ],
)
def test_a_bad_file_changes_nothing(collection, tmp_path, damage, message):
    live = collection.index(["kept"])
    (tmp_path / "bad.gz").write_bytes(damage(FORMAT_1.read_bytes()))
    with pytest.raises(ForetypeError, match=message):
        collection.run("restore", tmp_path / "bad.gz")
    assert collection.states() == {live: "live"}
    assert "scam" not in collection.run("block")


def test_the_top_k_is_the_same_on_one_shard_and_on_four(collection, engine, monkeypatch):
    monkeypatch.setenv("FORETYPE_TABLE_BUDGET", "0")
    rows = [(f"item {n % 7} {'red ' * (n % 9)}{n}", n * 37 % 50) for n in range(400)]
    answers = []
    for shards in (1, 4):
        index = f"{engine.prefix}.{collection.name}.{collection.index(rows, '--shards', shards)}"
        assert engine.request("GET", f"/{index}/_count")["_shards"]["total"] == shards
        answers.append(
            [collection.texts(q, "--size", size) for q in ("", "item 3", "red", "1") for size in (10, 50)]
        )
    assert answers[0] == answers[1]
    with pytest.raises(ForetypeError, match="needs 100 data nodes"):
        collection.index(rows, "--replicas", 99)
