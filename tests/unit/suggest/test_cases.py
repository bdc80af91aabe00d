"""Faults that users of other suggesters reported. The rows are made up; the expected values are model-labelled."""

import json
from pathlib import Path

import pytest


def cases_in(name):
    return [json.loads(line) for line in Path(__file__).with_name(name).read_text("utf-8").splitlines()]


def before(texts, one, other):
    return [one, other] if one in texts and other not in texts[: texts.index(one)] else texts


def check(version, case, typed, **more):
    reply = version.reply(typed, case.get("size", 10), **more)
    texts = [one["text"] for one in reply["suggestions"]]
    found = {
        "first": texts[0] if texts else None,
        "order": texts,
        "has": [text for text in case["expect"].get("has", []) if text in texts],
        "lacks": [text for text in case["expect"].get("lacks", []) if text not in texts],
        "before": before(texts, *case["expect"].get("before", ["", ""])),
        "correction": reply["correction"],
        "highlights": list(map(list, reply["suggestions"][0]["highlights"])) if texts else None,
    }
    assert {key: found[key] for key in case["expect"]} == case["expect"], (typed, texts)


@pytest.mark.parametrize(
    "case",
    cases_in("matching.jsonl") + cases_in("words.jsonl") + cases_in("lists.jsonl"),
    ids=lambda case: case["fault"],
)
def test_fault_is_absent(collection_of, tmp_path, case):
    (synonyms := tmp_path / "synonyms.txt").write_text(case.get("synonyms", ""))
    rows, options = [{"text": text, "count": count} for text, count in case["rows"]], {"synonyms": synonyms}
    version = collection_of(terms=rows, options=options)
    for typed in case["typed"]:
        check(version, case, typed)


@pytest.mark.parametrize(
    "case",
    [case for case in cases_in("words.jsonl") if " " in case["typed"][0] and "has" in case["expect"]],
    ids=lambda case: case["fault"],
)
def test_several_words_are_found_among_popular_rows_that_hold_one_each(version_of, case):
    [typed] = case["typed"]
    crowd = [(f"{word} zq{letter}", 1_000) for word in typed.split() for letter in "abcdefghijk"]
    check(version_of(case["rows"] + crowd), case, typed)
