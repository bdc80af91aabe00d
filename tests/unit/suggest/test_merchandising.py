"""Filters, the kind `search`, pins, boosts, live synonyms and history, with no engine."""

import random
from math import log

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from core.index.filters import meets
from core.index.shortlist import Shortlist
from core.merchandising import Boost, Pin
from core.rules import Rules
from suggest.query import Query
from suggest.start import start_search
from tests.support import searched

PRODUCTS = [
    {
        "id": "a",
        "title": "Oak desk lamp",
        "category": "lamps",
        "price": "$1,299.00",
        "count": 90,
        "url": "/a",
    },
    {"id": "b", "title": "Oak desk lamp", "category": "lamps", "price": "12,50 €", "count": 80, "url": "/b"},
    {"id": "c", "title": "Pine desk", "category": "tables", "price": "USD 100", "count": 70},
    {"id": "d", "title": "Desk secret", "category": "plans", "count": 99, "scope": "board"},
]
SOURCE = {"facets": ["category"], "data": ["price"], "entry_kind": "product", "catalogue": True}


@pytest.fixture(scope="module")
def built(collection_of):
    return collection_of({"public_searches": True}, terms=(PRODUCTS, SOURCE), searches=searched("desk", 3))


@pytest.fixture
def shop(built):
    return built.as_built()


def ids(version, typed, *filters, **more):
    return [
        one.entry.id for one in version.candidates(typed, filters=tuple((one,) for one in filters), **more)
    ]


def test_filters_negate_and_compare(shop):
    assert ids(shop, "desk", "price<100", "kind:product") == ["b"]
    assert ids(shop, "desk", "price<=100", "price>12.5", "kind:product") == ["c"]
    assert ids(shop, "desk", "price>=1299", "-kind:search") == ["a"]
    assert ids(shop, "desk", "-category:lamps", "kind:product") == ["c"]


def test_a_search_has_its_kind_and_the_categories_that_the_caller_may_see(shop):
    [first, *composed] = shop.reply("de", filters=(("kind:search",),))["suggestions"]
    within = [{"filter": "category:lamps", "count": 2}, {"filter": "category:tables", "count": 1}]
    assert (first["text"], first["data"]) == ("desk", {"kind": "search", "within": within})
    assert [(one["text"], one["data"]) for one in composed] == [("desk lamp", {"kind": "search"})]
    assert sorted(ids(shop, "desk l", "kind:product")) == ["a", "b"]
    cheap = shop.reply("de", filters=(("kind:search",), ("price<50",)))["suggestions"]
    assert (cheap[0]["text"], cheap[0]["data"]["within"]) == ("desk", within[:1])
    assert ids(shop, "de", "kind:search", "price<5") == []
    shop.put(deleting=["c"])
    assert shop.reply("de", filters=(("kind:search",),))["suggestions"][0]["data"]["within"] == within[:1]


def test_a_pin_of_an_entry_goes_with_it_and_stays_private(shop):
    shop.under(Rules(pins=(Pin(prefix="reading lights", id="b"), Pin(prefix="reading lights", id="d"))))
    for typed in ("reading lights", "reading light", "Lights, reading "):
        assert ids(shop, typed) == ["b"]
    assert ids(shop, "reading light", scopes=["board"]) == ["b", "d"]
    assert ids(shop.put(deleting=["b"]), "reading lights") == []


def test_a_pin_has_a_link_and_a_language(shop):
    shop.under(
        Rules(pins=(Pin(prefix="sale", text="Aktion", url="/sale", image="/s.png", language="German"),))
    )
    [pinned] = shop.reply("sale", locales=("language=de,region=at",))["suggestions"]
    assert pinned["data"] == {"url": "/sale", "image": "/s.png"}
    assert shop.texts("sale") == shop.texts("sale", locales=("language=en",)) == []


def test_live_synonyms_come_and_go(shop):
    assert shop.under(Rules(synonyms=("bureau => desk",))).texts("pine bureua") == ["Pine desk"]
    assert shop.under().texts("pine bureau") == []


def test_history_leads_to_the_very_product_that_was_picked(shop):
    picked = next(one["entry"] for one in shop.reply("oak")["suggestions"] if one["data"].get("url") == "/b")

    def recent(entry):
        [first, *_] = start_search(shop.overlays, Query("oak")).finish(
            None, Shortlist(["Oak desk lamp"], [entry])
        )
        return first.match, (first.entry.data or {}).get("url")

    assert recent(picked) == recent("b") == ("history", "/b")
    shop.put(deleting=["b"])
    assert recent(picked) != ("history", "/a")


def test_a_buried_entry_loses_the_first_place(version_of):
    version = version_of([("lamp oil", 9), ("lamp wick", 5)]).under(
        Rules(boosts=(Boost(id="lamp oil", factor=0.01),))
    )
    assert version.texts("lamp") == ["lamp wick", "lamp oil"]
    assert dict(version.candidates("lamp")[1].costs)["buried"] == pytest.approx(log(100))


@settings(max_examples=6, phases=[Phase.generate])
@given(st.integers())
def test_boosts_multiply_counts_and_filters_agree_with_their_model(collection_of, seed):
    rng = random.Random(seed)
    rows = [
        {
            "id": n,
            "text": f"hat {n}",
            "count": count,
            "brand": rng.choice("abc"),
            "stock": rng.randint(-3, 3) / 2,
        }
        for n, count in enumerate(rng.sample(range(1, 10**6), 80))
    ]
    boosts = (
        Boost(filter="brand:a", factor=7.1),
        Boost(filter="stock<0", factor=0.13),
        Boost(id=5, factor=101),
    )
    version = (
        collection_of(terms=(rows[20:], {"facets": ["brand", "stock"]}))
        .under(Rules(boosts=boosts))
        .put(*rows[:20])
    )

    def weight(row):
        return (
            row["count"] * 7.1 ** (row["brand"] == "a") * 0.13 ** (row["stock"] < 0) * 101 ** (row["id"] == 5)
        )

    for given_filter, holds in {
        "stock>=-0.5": lambda row: row["stock"] >= -0.5,
        "-stock>0": lambda row: row["stock"] <= 0,
        "-brand:b": lambda row: row["brand"] != "b",
    }.items():
        expected = [row["text"] for row in sorted(filter(holds, rows), key=weight, reverse=True)]
        assert version.texts("ha", 12, filters=((given_filter,),)) == expected[:12]
        assert all(
            meets(one.entry, ((given_filter,),)) == (one.text in expected)
            for one in version.candidates("ha", 50)
        )
