import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from core.rules import Rules, StoredRules


@pytest.mark.parametrize(
    ("block", "stopped", "kept"),
    [
        ("casino*", ["Casinos near me", "best casino", "onlineCasinoBonus"], ["occasino"]),
        ("*coin", ["bitcoin price", "coin"], ["coins"]),
        ("f*ck", ["FLÖCK", "f*ck it"], ["fire truck"]),
        ("buy * online", ["buy cheap pills online now"], ["buy online", "buy pills onlineshop"]),
        ("acme *", ["acme recall"], ["acme"]),
        ("赌*场", ["赌博场", "赌场"], ["场赌"]),
        ("sku12*", ["SKU12345"], ["sku21"]),
        (r"5\* hotel", ["5* hotel"], ["500 hotel"]),
        ("*", ["5* hotel"], ["hotel"]),
    ],
)
def test_a_pattern_stops_just_what_it_matches(version_of, block, stopped, kept):
    version = version_of(stopped + kept).under(Rules(blocks=(block,)))
    assert sorted(version.texts("")) == sorted(kept)
    assert sorted(version.put({"text": f"new {stopped[0]}"}).texts("")) == sorted(kept)
    assert len(version.under(Rules()).texts("")) == len(stopped + kept) + 1


def test_an_exact_pattern_is_for_the_whole_text():
    rules = Rules(exact=("test*", "why? [*]"))
    assert [*map(rules.blocks_text, ["Test query", "a test", "why? [x]", "whyx [x]"])] == [
        True,
        False,
        True,
        False,
    ]


def test_a_star_in_a_released_block_stays_a_star():
    rules = TypeAdapter(StoredRules).validate_python({"blocks": ["c*"], "exact": ["a* search"]})
    assert [*map(rules.blocks_text, ["c* cluster", "a* search", "cat", "an search"])] == [
        True,
        True,
        False,
        False,
    ]
    assert TypeAdapter(StoredRules).validate_python(rules.model_dump()).blocks == rules.blocks


def words(letters):
    return st.lists(st.text(letters, min_size=1, max_size=4), min_size=1, max_size=4).map(" ".join)


@given(words("ab*").filter(lambda block: block.strip("* ")), words("ab"))
def test_patterns_agree_with_a_plain_regular_expression(block, text):
    plain = " ".join(".+" if not word.strip("*") else word.replace("*", "[ab]*") for word in block.split())
    assert Rules(blocks=(block,)).blocks_text(text) == bool(re.search(f" {plain} ", f" {text} "))
