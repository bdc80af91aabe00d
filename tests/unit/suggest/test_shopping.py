"""What a shopper expects of a list, beyond the cases of lists.jsonl."""

import random
from collections import Counter
from math import log

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from core.text.titles import product_of
from suggest.profile import PROFILE

SHOES = [
    {"id": 1, "title": "Air Max 90", "brand": "Nike", "sku": "AM-9001", "count": 50},
    {"id": 2, "title": "Nike Swoosh Socks", "brand": "Nike", "sku": "SW-1", "count": 50},
    {"id": 3, "title": "Cleaner for Zoom Fly", "brand": "Shine", "sku": "CL-1", "count": 50},
]


def test_a_searched_column_matches_at_a_cost(collection_of):
    version = collection_of(terms=(SHOES, {"search": ["brand", "sku"]}))
    [found] = version.reply("nike air max")["suggestions"]
    assert (found["text"], found["match"], found["highlights"]) == ("Air Max 90", "words", [(0, 7)])
    assert version.texts("am-900") == version.texts("nkie max") == ["Air Max 90"]
    assert version.texts("nike") == ["Nike Swoosh Socks", "Air Max 90"]
    assert dict(version.candidates("nike")[1].costs)["other column"] == PROFILE.other_column


def test_with_a_catalogue_a_search_must_lead_to_that_thing(collection_of):
    queries = ("nike air max", "zoom fly", "zoom fly cleaner")
    log = [{"query": query, "user": user} for query in queries for user in "abc"]
    version = collection_of(
        {"compose": False}, terms=(SHOES, {"search": ["brand"], "catalogue": True}), searches=log
    )
    assert version.texts("nike a")[0] == "nike air max"
    assert version.texts("zoom") == ["zoom fly cleaner", "Cleaner for Zoom Fly"]


def test_a_catalogue_composes_no_fragments_and_no_plural_of_the_typed_text(collection_of):
    titles = ["Car Mount Wireless Charger for Most Phones - Tempest Crystal", "Desk Lamps with Timer"]
    version = collection_of({"compose": True}, terms=([{"text": one} for one in titles], {"catalogue": True}))
    assert version.texts("car m") == [titles[0], "car mount wireless charger"]
    assert version.texts("tempe") + version.texts("desk lamp") == titles


@settings(max_examples=8, phases=[Phase.generate])
@given(st.integers())
def test_each_variant_pays_for_the_better_ones(collection_of, seed):
    rng = random.Random(seed)
    counts = rng.sample(range(1, 100_000), 90)
    rows = [
        {"id": n, "text": f"big {rng.choice(['hat', 'cap'])} {n}", "count": count, "group": rng.randint(1, 7)}
        for n, count in enumerate(counts)
    ]
    version = collection_of(terms=rows[20:]).put(*rows[:20])
    for typed in ("big", "hat"):
        better, scores = Counter(), {}
        for row in sorted((row for row in rows if typed in row["text"]), key=lambda row: -row["count"]):
            scores[row["text"]] = log(row["count"]) - PROFILE.variant * better[row["group"]]
            better[row["group"]] += 1
        for size in (3, 10, 30):
            assert version.texts(typed, size) == sorted(scores, key=scores.get, reverse=True)[:size]


@pytest.mark.parametrize(
    ("title", "product"),
    [
        ("Alder Hoodie-XL-Green", "alder hoodie"),
        ("Iris leggings S / Blue", "iris leggings"),
        ("Zenith - Nova 7 32GB - Rose Gold (Verizon)", "zenith - nova 7"),
        ("Olive oil 500 ml", "olive oil"),
        ("Cedar Jeans W28 L32", "cedar jeans"),
        ("Alder Boot Size 36", "alder boot"),
        ("Birch Tee Light Blue", "birch tee"),
        ("Футболка Дуб красная", "футболка дуб"),
        ("Acme - Slim Case - Red", "acme - slim case"),
        ("Big Mobile - Nova Tribute HD - Red", "big mobile - nova tribute hd"),
    ],
)
def test_variants_differ_only_in_their_ending(title, product):
    assert product_of(title) == product


@pytest.mark.parametrize(
    ("rows", "typed", "expected"),
    [
        (["desert boots"], "dessert", []),
        (["salmon charger"], "salon chair", []),
        (["double case", "dot box"], "dog b", []),
        (["leather case"], "leather chair", []),
        (["teddy bear"], "bearing", []),
        (["pick up"], "ups ", []),
        (["paint 2.5 l", "bolt 1/2 in"], "2 ", []),
        (["Case for Nova 7/8"], "nova 8", ["Case for Nova 7/8"]),
        (["white paint 2.5 l"], "paint 2.", ["white paint 2.5 l"]),
        (["bank 10000 mAh"], "10,000", ["bank 10000 mAh"]),
        (["bank 20 000 mAh"], "bank 20000", ["bank 20 000 mAh"]),
        (["paint 2.50 L"], "2.5 l", ["paint 2.50 L"]),
        (["مرحبا"], "l", []),
        (["lesson 7", "lesson 70"], "lesson 07", ["lesson 7"]),
        (["Nova 12 8GB"], "128gb", []),
        (["Витамин В12"], "витамин b12", ["Витамин В12"]),
        (["да или нет"], "het ", []),
        (["เเมว"], "แมว", ["เเมว"]),
        (["smart tv"], "tvs", ["smart tv"]),
        (["trail shoes"], "trial shoes", ["trail shoes"]),
    ],
)
def test_a_list_has_just_what_was_meant(version_of, rows, typed, expected):
    assert version_of(rows).texts(typed) == expected


def test_a_collection_can_guess_less(version_of):
    rows, typed = ["wireless mouse"], ("wirless", "цшкудуыы", "cheap wireless mouse")

    def found(**options):
        version = version_of(rows, **options)
        return [bool(version.texts(one)) for one in typed]

    assert found() == [True, True, True]
    assert found(corrections=False) == [False, False, True]
    assert found(partial_matches=False) == [True, True, False]
    assert found(never_correct=["Wirless"]) == [False, True, True]


def test_a_correction_keeps_the_operators(code_of):
    version = code_of({"shop/cart.py": "def checkout(): pass"})
    assert version.reply("repo:shop chekcout lang:python")["correction"] == "repo:shop checkout lang:python"
