import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.rules import Rules
from core.trends import Trend
from tests.support import searched

DAY = "2024-03-14"
TOWNS = ["whitby", "dover", "cromer", "looe"]


def after_towns(ending, people=3, **more):
    """Each person searches for it with another town."""
    return [
        {"query": f"{town} {ending}", "user": f"{ending} {town}", "time": DAY, **more}
        for town in TOWNS[:people]
    ]


TIDES = after_towns("tide tables", 4) + after_towns("tide times") + after_towns("tide turbines", 2)


def test_it_completes_from_the_longest_ending_and_keeps_what_was_typed(collection_of):
    version = collection_of(searches=TIDES + after_towns("taxi", 4))
    assert version.texts("Oban tide t") == ["Oban tide tables", "Oban tide times"]
    assert version.texts("oban tide ta") == ["oban tide tables", "oban tide taxi"]
    assert version.reply("oban tide ta", 1) == {
        "correction": None,
        "suggestions": [
            {
                "text": "oban tide tables",
                "match": "composed",
                "highlights": [(0, 12)],
                "data": {"kind": "search"},
            }
        ],
    }
    assert version.texts("tid") == ["tide tables", "tide times", "tide"]
    assert collection_of(searches=searched("tide tables", 3)).texts("tid") == ["tide tables"]
    assert version.texts("oban tide tables") == version.texts("") == []


def test_real_matches_come_first_and_partial_ones_last(collection_of):
    version = collection_of(searches=TIDES + searched("oban tide table", 3) + searched("tide clock", 3))
    assert version.texts("oban tide t")[:2] == ["oban tide table", "oban tide times"]
    assert [one.match for one in version.candidates("mul tide ")] == ["composed"] * 4 + ["partial"] * 2


def test_the_setting_works_either_way(collection_of):
    assert collection_of({"compose": False}, searches=TIDES).texts("oban tide t") == []
    titles = [{"text": "Acme LED desk lamp, black"}, {"text": "Oak desk with drawers"}], {"catalogue": True}
    assert collection_of(terms=titles).texts("desk l") == ["Acme LED desk lamp, black"]
    version = collection_of({"compose": True}, terms=titles)
    assert version.texts("desk l") == ["Acme LED desk lamp, black", "desk lamp"]
    assert "oak desk lamp" not in version.texts("oak desk l")
    assert "desk with" not in version.texts("desk w")


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("oban tdie t", "oban tide tables"),
        ("oban tide tabel", "oban tide tables"),
        ("restaurnts oban tide t", "restaurants oban tide tables"),
        ("tibe oban tide t", "tibe oban tide tables"),  # too short to be sure of
        ("oban side ta", "oban side tables"),  # a word of the language
    ],
)
def test_only_a_clear_typo_is_mended(collection_of, typed, first):
    assert collection_of(searches=TIDES + after_towns("restaurants")).texts(typed)[0] == first


@pytest.mark.parametrize(
    "rows",
    [
        [{"query": f"{town} secret plan", "user": "one", "time": DAY} for town in TOWNS],
        [{"query": f"{town} secret plan", "user": "", "time": DAY} for town in TOWNS],
        after_towns("secret plan", results=0),
        after_towns("ann@example.com secret plan"),
        after_towns("porn secret plan"),
        after_towns("secret plan", scope="hr"),
    ],
)
def test_a_run_needs_three_people_whose_searches_passed_the_filters(collection_of, rows):
    assert collection_of({"public_searches": True}, searches=TIDES + rows).texts("my secret p") == []


def test_rewordings_in_an_aggregated_log_are_not_taken_for_people(collection_of):
    rows = [
        {"query": f"ann lee divorce {year}", "count": 2, "date": f"2024-03-{year % 100}"}
        for year in range(2020, 2024)
    ]
    version = collection_of(
        searches=([*rows, {"query": "whitby tide tables", "count": 3, "date": DAY}], {"aggregated": True})
    )
    assert (version.texts("ann lee d"), version.texts("oban tide t")[0]) == ([], "oban tide tables")


def test_one_person_has_one_vote_for_a_run(collection_of):
    planted = [{"query": f"x{n} tide times", "user": "one", "time": DAY} for n in range(50)]
    version = collection_of(searches=TIDES + searched("tide tables", 3) + planted)
    assert version.texts("oban tide t")[:2] == ["oban tide tables", "oban tide times"]


def test_private_text_composes_only_within_its_scope(collection_of):
    version = collection_of(searches=after_towns("layoff list", scope="hr") + TIDES)
    assert version.texts("oban layoff l", scopes=["hr"]) == ["oban layoff list"]
    assert version.texts("oban layoff l", scopes=["ops"]) == version.texts("oban layoff l") == []


def test_beside_private_rows_public_searches_give_no_runs(collection_of):
    version = collection_of(terms=[{"text": "Tide tables", "scope": "hr"}], searches=TIDES)
    assert version.texts("oban tide t") == []


def test_messages_compose(collection_of):
    said = [{"text": "the disk quota is full", "user": name} for name in "abc"]
    said += [{"text": "salary bands", "user": "a", "scope": "hr"}]
    version = collection_of(messages=[{"scope": ""} | row for row in said])
    assert version.texts("raise disk q")[0] == "raise disk quota"
    assert version.texts("new salary b", scopes=["hr"])[0] == "new salary bands"
    assert version.texts("new salary b") == []


@pytest.mark.parametrize(
    ("harmless", "typed"),
    [
        ("teens", "nude te"),
        ("are evil", "jews are e"),
        ("555 0132", "call 415 555 0"),
        ("arrested", "ann lee ar"),
        ("recall notice", "acme re"),
        ("tide tables", "ann@example.com tide t"),
    ],
)
def test_the_whole_text_is_judged_across_the_seam(collection_of, harmless, typed):
    version = collection_of(
        {"protect": ["Ann Lee"]}, searches=after_towns(harmless.replace("555 0132", "0132"))
    )
    version.under(Rules(blocks=("acme recall",)))
    assert version.texts(typed) == []
    assert version.texts(f"oban {typed.rpartition(' ')[2] if harmless != 'are evil' else 'are e'}")


def test_a_blocked_search_gives_no_runs(collection_of, weigh):
    rows = searched("jane doe affair", 3)
    assert "doe affair" in collection_of(searches=rows).texts("do")
    assert collection_of(searches=rows).under(Rules(blocks=("jane doe",))).texts("do") == []
    assert weigh(rows + after_towns("jane doe"), locale="runs", rules=Rules(blocks=("jane doe",))) == {}


def test_a_deleted_search_is_not_composed_again(collection_of):
    version = collection_of(searches=searched("tide tables", 3)).put(deleting=["tide tables"])
    assert version.texts("tide t") == []


STOCK = [{"id": 1, "text": "Big oak table", "room": "hall"}, {"id": 2, "text": "Pine chair", "room": "shed"}]
SHOPPING = [row for query in ("oak tables", "oak chair", "oak wardrobe") for row in searched(query, 3)]


@pytest.fixture
def shop(collection_of):
    return collection_of(terms=(STOCK, {"catalogue": True, "facets": ["room"]}), searches=SHOPPING)


def test_with_a_catalogue_some_entry_must_hold_all_the_words(shop):
    assert shop.texts("oak ") == ["oak tables", "Big oak table"]
    assert "big chair" not in shop.texts("big ch")
    assert shop.texts("chair pi") == ["Pine chair"]
    assert shop.texts("chair pi", filters=(("room:hall",),)) == []
    assert shop.under(trends=[Trend(text="oak shelf", share=0)]).texts("oak ") == [
        "oak tables",
        "Big oak table",
    ]


def test_a_search_is_stocked_if_any_of_its_spacings_is(collection_of):
    rows = searched("airfryer", 9) + searched("air fryer", 5)
    version = collection_of(terms=([{"text": "Air Fryer XL"}], {"catalogue": True}), searches=rows)
    assert version.texts("") == ["airfryer", "Air Fryer XL"]


def test_a_search_goes_with_the_last_entry_that_holds_its_words(shop):
    assert shop.put(deleting=["1"]).texts("oak") == []
    assert shop.put({"id": 3, "text": "Table of oak"}).texts("oak")[:2] == ["oak tables", "Table of oak"]


COMMON = st.sampled_from(["red", "tide", "tables", "times", "tea"])
SEARCHES = st.lists(
    st.tuples(st.lists(COMMON, min_size=1, max_size=3), st.integers(0, 5)), min_size=8, max_size=30
)


@settings(max_examples=12)
@given(
    SEARCHES,
    st.lists(st.tuples(COMMON, st.booleans(), st.integers(0, 1), st.integers(1, 4)), min_size=1, max_size=5),
)
def test_no_reply_depends_on_what_fewer_than_three_people_typed(collection_of, searches, secrets):
    """Two logs differ only in a word that two people typed, however often and beside whatever."""

    def version_with(secret):
        rows = [{"query": " ".join(words), "user": user + 1} for words, user in searches]
        for word, is_first, user, times in secrets:
            rows += [
                {"query": f"{secret} {word}" if is_first else f"{word} {secret}", "user": user + 1}
            ] * times
        return collection_of(searches=rows)

    # The second looks like a misspelling or a plural of common words.
    versions = version_with("zebra"), version_with("tidess")
    for typed in (
        "",
        "t",
        "z",
        "tide",
        "tidess",
        "zebra ",
        "zebre",
        "oban ",
        "red t",
        "tea z",
        "tidess t",
        "oban tide t",
    ):
        assert versions[0].reply(typed) == versions[1].reply(typed), typed


def test_searches_that_lose_their_stock_leave_room_for_the_other_products(collection_of):
    finishes = "ash bay elm fir gum yew box lime teak pine plum pear".split()
    products = [{"id": n, "text": f"Solid oak table {n}"} for n in range(29)]
    products.append({"id": "sampler", "text": f"Oak {' '.join(finishes)}"})
    searches = [row for one in finishes for row in searched(f"oak {one}", 9)]
    version = collection_of({"compose": False}, terms=(products, {"catalogue": True}), searches=searches)
    assert [text[:15] for text in version.put(deleting=["sampler"]).texts("oak")] == ["Solid oak table"] * 10


def test_a_build_keeps_a_search_that_a_node_would_find_in_stock(collection_of):
    version = collection_of(
        terms=([{"text": "Air Fryer"}], {"catalogue": True}), searches=searched("airfryer", 9)
    )
    assert version.texts("") == ["airfryer", "Air Fryer"]
