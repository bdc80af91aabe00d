import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from core.text.folding import fold
from typo.layouts import in_other_layouts
from typo.slips import slip_cost

WORDS = st.text("abcя", min_size=4, max_size=6)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("pinao", "piano"),
        ("pianno", "piano"),
        ("ocasion", "occasion"),
        ("piamo", "piano"),
        ("piabo", "piano"),
        ("graf", "graph"),
        ("малоко", "молоко"),
    ],
)
def test_common_slips_cost_less_than_an_arbitrary_letter(typed, meant):
    assert slip_cost(typed, meant) < slip_cost("piaxo", "piano") < slip_cost("xiano", "piano")


@given(st.text("abphf", max_size=8), st.text("abphf", max_size=8))
def test_only_the_same_word_is_free(typed, meant):
    assert (slip_cost(typed, meant) == 0) == (typed == meant)


@pytest.mark.parametrize(
    ("keys", "word"),
    [
        ("Ghbdtn 42", "привет 42"),
        ("]kf", "їла"),
        ("akuo", "שלום"),
        ("lvpfh", "مرحبا"),
        ("l;ylfu", "สวัสดี"),
        ("Rhc", "꽃"),
    ],
)
def test_layouts_switch_both_ways(keys, word):
    assert fold(word) in map(fold, in_other_layouts(keys))
    assert keys.lower() in in_other_layouts(word)


@settings(max_examples=15)
@given(st.lists(WORDS, min_size=1, max_size=40, unique=True), WORDS)
def test_the_index_finds_every_word_within_two_edits(version_of, words, typed):
    near = version_of(words).overlays.sight(()).columns.speller.vocabulary.near(typed, 20)
    assert {word for word, _ in near} >= {word for word in words if 0 < OSA.distance(typed, word) <= 2}
    assert all(cost == slip_cost(typed, word) for (word, _), (cost, _) in near.items())


def test_a_rare_word_one_edit_away_is_found_among_many_popular_ones_two_edits_away(version_of):
    far = [(f"lap{first}{second}", 1_000) for first in "bcdfgh" for second in "bcdfgh"]
    assert "lapz" in version_of([*far, ("lapz", 1)]).texts("lapx ")
