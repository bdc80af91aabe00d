"""Faults that users of other suggesters reported. The rows are made up; the expected values are model-labelled."""

import json
from pathlib import Path

import pytest

CASES = [
    json.loads(line) for line in Path(__file__).with_name("matching.jsonl").read_text("utf-8").splitlines()
]


@pytest.mark.parametrize("case", CASES, ids=[case["fault"] for case in CASES])
def test_fault_is_absent(collection, case):
    collection.index(case["rows"])
    for typed in case["typed"]:
        reply = collection.suggest(typed, "--size", case.get("size", 10))
        texts = [one["text"] for one in reply["suggestions"]]
        found = {
            "first": texts[0] if texts else None,
            "order": texts,
            "has": [text for text in case["expect"].get("has", []) if text in texts],
            "correction": reply["correction"],
            "highlights": reply["suggestions"][0]["highlights"] if texts else None,
        }
        assert {key: found[key] for key in case["expect"]} == case["expect"], typed
        assert "degraded" not in reply


def test_aliases_find_an_entry_but_never_take_the_first_place_from_a_completion(collection):
    collection.index(
        [
            {"text": "New York", "count": 900, "aliases": "nyc|big apple"},
            {"text": "北京", "count": 50, "aliases": ["bei jing", "beijing"]},
            {"text": "nyc marathon", "count": 5},
        ]
    )
    assert collection.suggest("nyc")["suggestions"] == [
        {"text": "nyc marathon", "match": "prefix", "highlights": [[0, 3]]},
        {"text": "New York", "match": "alias", "highlights": []},
    ]
    assert collection.texts("beij") == ["北京"]
    assert collection.suggest("big aplpe")["correction"] == "New York"


def test_synonyms_apply_inside_entries(collection, tmp_path):
    (tmp_path / "synonyms.txt").write_text("nyc, New York\ntv => television\n")
    collection.index(
        ["hotels in New York", "NYC taxi", "television stand", "tv guide"],
        "--synonyms",
        tmp_path / "synonyms.txt",
    )
    assert collection.texts("nyc") == ["NYC taxi", "hotels in New York"]
    assert collection.texts("new york t") == ["NYC taxi"]
    assert collection.texts("tv s") == ["television stand"]
    assert collection.texts("television") == ["television stand"]


@pytest.mark.parametrize("budget", ["0", "1GB"])
def test_guesses_need_no_table(collection, monkeypatch, budget):
    monkeypatch.setenv("FORETYPE_TABLE_BUDGET", budget)
    collection.index(
        [("quarterly report", 9), ("kangaroo", 8), ("how to cook", 7), ("погода", 6), ("wireless mouse", 5)]
    )
    meant = {
        "quar rep": "quarterly report",
        "cangaroo": "kangaroo",
        "howtocook": "how to cook",
        "gjujl": "погода",
        "mosue": "wireless mouse",
    }
    assert {typed: collection.texts(typed)[0] for typed in meant} == meant


def test_the_engine_mends_a_word_that_is_not_in_the_vocabulary(collection):
    word = "pneumonoultramicroscopicsilicovolcanoconiosis"  # too long for it
    collection.index([word])
    [found] = collection.suggest("pnuemono", "--explain")["suggestions"]
    assert (found["text"], found["explain"]["origin"], found["highlights"]) == (
        word,
        "engine fuzzy",
        [[0, 8]],
    )


def test_explain_adds_up(collection):
    collection.index([("wireless mouse", 100)])
    [found] = collection.suggest("mosue", "--explain")["suggestions"]
    parts = found["explain"]
    assert (parts["origin"], parts["read_as"], parts["popularity"]) == ("table", "mouse ", 4.61)
    assert parts["score"] == pytest.approx(
        parts["popularity"] - parts["slip_cost"] - parts["inner_cost"], abs=0.02
    )


@pytest.mark.parametrize("budget", ["0", "1GB"])
def test_texts_longer_than_any_key_are_told_apart(collection, monkeypatch, budget):
    monkeypatch.setenv("FORETYPE_TABLE_BUDGET", budget)
    start = "กา" * 95
    collection.index([(f"{start}ข", 9), (f"{start}ค", 1), "각" * 200])
    assert collection.texts(f"{start}ค") == [f"{start}ค"]
    assert collection.texts("각" * 200) == ["각" * 200]
    assert collection.texts("ฮ" * 200) == collection.texts("ab " * 66) == collection.texts("ﷺ" * 200) == []
