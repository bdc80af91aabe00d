"""Matching where it needs the engine. tests/unit/suggest/ has the rest."""

import pytest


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


def test_the_engine_mends_a_word_that_is_not_in_the_vocabulary(collection, monkeypatch):
    monkeypatch.setattr("core.index.spelling.MAX_WORDS", 1)
    collection.index([("lamp", 9), ("pneumonia", 1)])
    [found] = collection.suggest("pnuemon", "--explain")["suggestions"]
    assert (found["text"], found["explain"]["origin"], found["highlights"]) == (
        "pneumonia",
        "engine fuzzy",
        [[0, 7]],
    )


def test_synonyms_are_read_from_a_file(collection, tmp_path):
    (tmp_path / "synonyms.txt").write_text("nyc, New York\n")
    collection.index(["hotels in New York"], "--synonyms", tmp_path / "synonyms.txt")
    assert collection.texts("nyc hot") == ["hotels in New York"]


@pytest.mark.parametrize("budget", ["0", "1GB"])
def test_texts_longer_than_any_key_are_told_apart(collection, monkeypatch, budget):
    monkeypatch.setenv("FORETYPE_TABLE_BUDGET", budget)
    start = "กา" * 95
    collection.index([(f"{start}ข", 9), (f"{start}ค", 1), "각" * 200])
    assert collection.texts(f"{start}ค") == [f"{start}ค"]
    assert collection.texts("각" * 200) == ["각" * 200]
    assert collection.texts("ฮ" * 200) == collection.texts("ab " * 66) == collection.texts("ﷺ" * 200) == []
