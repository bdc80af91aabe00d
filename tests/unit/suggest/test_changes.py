"""Entries that were put answer as they would if they had been built in."""

import gc
import random
import weakref
from datetime import UTC, datetime
from math import log

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from core.index.names import scope_tag
from core.index.shortlist import Shortlist
from core.merchandising import Pin
from core.rows.row import Row
from core.rules import Rules
from core.trends import Trend
from suggest.query import Query
from suggest.search import Search
from tests.unit.suggest.test_cases import cases_in, check
from tests.unit.suggest.test_model import mistyped


@pytest.fixture(scope="module")
def nearly_empty(version_of):
    return version_of(["zzz"])


@pytest.mark.parametrize("scope", ["", "team"])
@pytest.mark.parametrize("case", cases_in("words.jsonl"), ids=lambda case: case["fault"])
def test_every_kind_of_match_holds_for_a_put(nearly_empty, case, scope):
    version = nearly_empty.as_built()
    for row in case["rows"]:
        text, count = (row, 1) if isinstance(row, str) else row
        version.put({"text": text, "count": count, "scope": scope})
    for typed in case["typed"]:
        check(version, case, typed, scopes=[scope] if scope else [])


def test_a_new_word_is_corrected_beside_old_ones_and_only_within_its_scope(version_of):
    version = version_of(["wireless mouse", "mouse pad"])
    version.put({"text": "Zorblax mouse"}, {"text": "Quixotic merger", "scope": "board"})
    assert version.reply("muose zorbalx")["correction"] == "mouse Zorblax"
    assert version.texts("quixotci", scopes=["board"]) == ["Quixotic merger"]
    assert version.texts("quixotci", scopes=["other"]) == version.texts("quixotic") == []


@settings(max_examples=10, phases=[Phase.generate])
@given(st.integers())
def test_changes_and_blocks_in_any_order_give_the_lists_of_a_fresh_build(version_of, seed):
    rng = random.Random(seed)
    words = ["".join(rng.choices("bcdfgs", k=rng.randint(3, 7))) for _ in range(120)]
    words += [f"{word}s" for word in words[:20]]

    def row(number):
        text, scope = " ".join(rng.choices(words, k=rng.randint(1, 4))), rng.choice(["", "", "a", "b"])
        return Row(
            text,
            round(2_000 ** rng.random()),
            scope=scope,
            facets=(f"size:{rng.randrange(3)}",),
            row_id=str(number),
        )

    rows = {number: row(number) for number in range(200)}
    version, rules = version_of(rows.values()), Rules()
    version.reader.manifest.row_schema.facets = {"size": "size"}
    for _ in range(8):
        new = {number: row(number) for number in rng.sample(range(300), 40)}
        gone = rng.sample(sorted(rows.keys() - new.keys()), 10)
        sent = [
            {
                "id": number,
                "text": one.text,
                "count": one.count_,
                "scope": one.scope,
                "size": one.facets[0][-1],
            }
            for number, one in new.items()
        ]
        rules = Rules(blocks=tuple(rng.sample(words, 1)), exact=(rng.choice(list(new.values())).text,))
        version.put(*sent, deleting=map(str, gone)).under(rules)
        rows = {number: one for number, one in (rows | new).items() if number not in gone}
    fresh = version_of(rows.values()).under(rules)

    kinds = set()
    for _ in range(150):
        typed = mistyped(rng.choice(list(rows.values())).text, rng)
        more = {"scopes": rng.choice([[], ["a"]]), "filters": rng.choice([(), (("size:0", "size:1"),)])}
        reply = version.reply(typed, **more)
        assert reply == fresh.reply(typed, **more), typed
        assert [one.key for one in version.candidates(typed, **more)] == [
            one.key for one in fresh.candidates(typed, **more)
        ]
        kinds.update(one["match"] for one in reply["suggestions"])
    assert kinds >= {"prefix", "inner", "words", "typo", "partial"}


@pytest.mark.parametrize("scope", ["", "team"])
def test_a_popular_put_leads_a_full_list_of_words_in_another_order(version_of, scope):
    version = version_of([f"red {letter} shoe" for letter in "abcdefghijklmnop"])
    version.put({"text": "red trail shoe", "count": 50, "scope": scope})
    assert version.texts("shoe red", scopes=["team"])[0] == "red trail shoe"


def test_a_search_that_began_earlier_does_not_see_a_later_change(version_of):
    version = version_of(["lamp"]).put({"id": "1", "text": "lamp oil"})
    earlier = version.overlays
    version.put({"id": "2", "text": "lamp shade"}, deleting=["1", "lamp"])
    assert [one.entry.text for one in Search(earlier, Query("la")).finish()] == ["lamp", "lamp oil"]
    assert version.texts("la") == ["lamp shade"]


def test_pins_trends_and_history_hold_under_the_filters_that_their_entries_meet(version_of):
    rows = [Row(f"red {n}", 100, facets=("aisle:shoes",)) for n in range(20)]
    rows += [Row(f"red {name}", 1, facets=(f"aisle:{name}s",)) for name in ("hat", "shoe")]
    rows += [
        Row(f"red {name} {aisle}", 1, facets=(f"aisle:{aisle}",))
        for name in "ab"
        for aisle in ("hats", "shoes")
    ]
    pins = tuple(Pin(prefix="r", text=text) for text in ("red hat", "red shoe", "red sale"))
    trends = [Trend(text=f"red a {aisle}", share=log(0.3)) for aisle in ("hats", "shoes")]
    overlays = version_of(rows).under(Rules(pins=pins), trends).overlays
    history = Shortlist(["red b hats", "red b shoes", "red nothing"])
    found = Search(overlays, Query("r", filters=(("aisle:shoes",),))).finish(history=history)
    assert [(one.entry.text, one.match) for one in found if one.match != "prefix"] == [
        ("red shoe", "pinned"),
        ("red b shoes", "history"),
        ("red a shoes", "trending"),
    ]


def test_a_deleted_entry_does_not_come_back_as_a_trend(version_of):
    version = version_of(["recalled toy", "red ball"])
    version.reader.manifest.has_searches = True
    version.under(trends=[Trend(text="recalled toy", share=log(0.5))])
    assert "recalled toy" in version.texts("re")
    assert version.put(deleting=["recalled toy"]).texts("re") == ["red ball"]


def test_a_pin_holds_from_its_start_to_the_end_of_its_last_day(version_of):
    version = version_of(["lamp"])
    rules = Rules(pins=(Pin(prefix="l", text="sale", start="2030-11-24", end="2030-11-25"),))
    assert Pin(prefix="l", text="for good", end="9999-12-31").holds_at(0)
    moments = [
        datetime(2030, 11, day, hour, tzinfo=UTC) for day, hour in ((23, 23), (24, 0), (25, 23), (26, 0))
    ]
    firsts = [version.under(rules, now=moment.timestamp()).texts("l")[0] for moment in moments]
    assert firsts == ["lamp", "sale", "sale", "lamp"]


def test_an_earlier_moment_is_freed_without_the_cycle_collector(version_of):
    version = version_of(["lamp"]).put({"text": "zorblax"}, {"text": "secret", "scope": "a"})
    assert version.texts("zorbalx", scopes=["a"]) == ["zorblax"]
    kept = [weakref.ref(version.overlays.sight(one).columns.speller) for one in ((), (scope_tag("a"),))]
    gc.disable()
    try:
        version.put({"text": "other"})
        assert [speller() for speller in kept] == [None, None]
    finally:
        gc.enable()
