from math import log

import pytest

from core.merchandising import Pin
from core.rows.row import Row
from core.rules import Rules
from core.trends import Trend
from suggest.reply import explain


def test_explain_accounts_for_the_order(version_of):
    rows = [
        ("mouse pad", 1),
        ("mouse mat", 2),
        ("wireless mouse", 9_000),
        ("mice", 50),
        ("usb mouse hub", 70),
    ]
    parts = [
        explain(one)
        for one in version_of(rows).under(Rules(pins=(Pin(prefix="mouse", text="sale"),))).candidates("mouse")
    ]
    assert [one["slot"] for one in parts] == ["pinned", "best completion", *["by score"] * 4]
    scores = [one["score"] for one in parts]
    assert scores == pytest.approx(
        [one["popularity"] - sum(one["costs"].values()) for one in parts], abs=0.02
    )
    assert scores[2:] == sorted(scores[2:], reverse=True)


def test_a_small_locales_word_is_not_corrected_to_a_large_ones(version_of):
    counts = [("gift card", 900_000, "en"), ("gifs", 9, "de"), ("tisch", 10, "de")]
    rows = [
        Row(text, count, locale=locale)
        for text, count, language in counts
        for locale in ("", f"language={language}")
    ]
    assert version_of(rows).reply("gifs", locales=("language=de",))["correction"] is None


def test_a_pin_keeps_its_data_under_many_longer_entries(version_of):
    version = version_of([Row("lamp", 1, '{"url":"/l"}'), *((f"lamp {n}", 9) for n in range(80))])
    [first, *_] = version.under(Rules(pins=(Pin(prefix="x", text="Lamp"),))).reply("x")["suggestions"]
    assert (first["text"], first["data"]) == ("Lamp", {"url": "/l"})


def test_an_alias_never_takes_the_first_place_from_a_completion(version_of):
    version = version_of(
        [
            Row("New York", 900, aliases=("nyc", "big apple")),
            Row("北京", 50, aliases=("peking",)),
            ("nyc marathon", 5),
        ]
    )
    assert version.reply("nyc")["suggestions"] == [
        {"text": "nyc marathon", "match": "prefix", "highlights": [(0, 3)]},
        {"text": "New York", "match": "alias", "highlights": []},
    ]
    assert version.texts("pek") == ["北京"]
    assert version.reply("big aplpe")["correction"] == "big apple"


def test_synonyms_apply_inside_entries(version_of):
    rows = ["hotels in New York", "NYC taxi", "television stand", "tv guide"]
    version = version_of(rows, ["nyc, New York", "tv => television"])
    assert version.texts("nyc") == ["NYC taxi", "hotels in New York"]
    assert version.texts("new york t") == version.texts("taxi new yrok") == ["NYC taxi"]
    assert version.texts("tv s") == version.texts("television") == ["television stand"]


def test_a_partial_match_keeps_the_most_informative_word(version_of):
    version = version_of([*((f"red thing {n}", 99) for n in range(30)), ("trampoline net", 1)])
    assert version.reply("red trampoline")["suggestions"][0] == {
        "text": "trampoline net",
        "match": "partial",
        "highlights": [(0, 10)],
    }


def test_a_long_word_is_corrected_by_its_start(version_of):
    word = "pneumonoultramicroscopicsilicovolcanoconiosis"
    assert version_of([word]).reply("pnuemono")["suggestions"] == [
        {"text": word, "match": "typo", "highlights": [(0, 8)]}
    ]


def trending(version, shares):
    version.reader.manifest.has_searches, version.reader.manifest.total = True, log(1_000)
    return version.under(trends=[Trend(text=text, share=log(share)) for text, share in shares.items()])


def test_trends_take_three_places_in_ten_and_never_the_first(version_of):
    version = trending(version_of([(f"a{n}", 50 - n) for n in range(10)]), {f"at{n}": 0.2 for n in range(5)})
    assert version.texts("a") == ["a0", "at0", "at1", "at2", *(f"a{n}" for n in range(1, 7))]


def test_a_trend_ranks_by_its_share_once_and_ahead_of_guesses(version_of):
    version = version_of([("a0", 90), ("a1", 50), ("a2", 9), ("a3", 1), ("piano", 900)])
    assert trending(version, {"a3": 0.02}).texts("a") == ["a0", "a1", "a3", "a2"]
    assert trending(version, {"paino": 0.001}).texts("paino") == ["paino", "piano"]


def test_a_word_of_the_language_is_neither_split_nor_stemmed_as_a_foreign_one(version_of):
    version = version_of([("lam parallel programs", 5), ("small chaos monkey", 5), ("the office chairs", 1)])
    assert version.reply("lamp")["suggestions"] == []
    assert [one["text"] for one in version.reply("chair ")["suggestions"]] == ["the office chairs"]


def test_chinese_words_are_found_in_another_order_though_a_longer_run_exists(version_of):
    version = version_of([("北京大学", 1), ("大学北门", 5)])
    assert version.reply("大学北京")["suggestions"][0]["text"] == "北京大学"


def test_a_word_that_only_a_filter_hides_is_not_corrected(version_of):
    version = version_of(
        [Row("leather boots", 1, facets=("aisle:a",)), Row("weather books", 1, facets=("aisle:b",))]
    )
    assert version.texts("leather", filters=(("aisle:b",),)) == []
    version.put({"text": "feather"})
    assert version.texts("feather", filters=(("aisle:b",),)) == []
    assert version.texts("waether", filters=(("aisle:b",),)) == ["weather books"]


def test_a_rare_misspelled_entry_does_not_hide_the_correction(version_of):
    version = version_of([("recieve the mail", 1), ("please receive the mail", 10_000)])
    assert version.texts("recieve the m") == ["recieve the mail", "please receive the mail"]


def test_a_word_that_the_caller_cannot_see_leads_to_no_correction(version_of):
    own = Row("planetarium trip", 1, scope="a")
    alone, together = version_of([own]), version_of([own, Row("planet", 1, scope="b")])
    for typed in ("pkannt", "plamet", "pkanetarum"):
        assert together.reply(typed, scopes=["a"]) == alone.reply(typed, scopes=["a"])


def test_among_titles_the_best_seller_leads_wherever_the_words_stand(version_of):
    cases = [(f"Case-Mate Tough Cover for iPhone {n}", 100 + n) for n in range(60)]
    version = version_of([*cases, ("Slim Rose Gold Leather Case", 400)])
    assert version.texts("case")[:2] == ["Case-Mate Tough Cover for iPhone 59", "Slim Rose Gold Leather Case"]


def test_one_put_of_a_title_leaves_searches_ranked_as_searches(version_of):
    version = version_of(
        Row(text, n, origin="counted") for text, n in [("case a", 9), ("case b", 5), ("red case", 90)]
    )
    assert version.put({"text": "How To Return An Item"}).texts("case") == ["case a", "case b", "red case"]


def test_a_wholly_private_collection_honours_the_language(version_of):
    rows = [
        Row("plan", 9, scope="a"),
        *(Row("planung", 1, locale=one, scope="a") for one in ("", "language=de")),
    ]
    assert version_of(rows).texts("pla", scopes=["a"], locales=("language=de",)) == ["planung", "plan"]


def test_explain_reads_every_word_of_a_split_and_highlights_never_overlap(version_of):
    version = version_of(["big red apple", "cup of ½"])
    assert version.candidates("bigredapple")[0].read_as == "big red apple"
    assert version.reply("1/2 cup")["suggestions"][0]["highlights"] == [(0, 3), (7, 8)]


def test_a_space_asks_for_what_comes_next_among_titles_too(version_of):
    version = version_of(
        [("Oak Dining Table", 90), ("Oak Dining Table Cover", 5), ("Oak Dining Table Leg", 4)]
    )
    assert version.texts("oak dining table ")[-1] == "Oak Dining Table"
