from hypothesis import given
from hypothesis import strategies as st

from core.index.keys import inner_keys, text_keys
from core.index.shortlist import Shortlist
from core.text.folding import Folded
from core.text.forms import own_words
from core.trends import Candidate, Traffic, spikes


def trending(candidates, traffic, shares=None):
    return [one.text for one in spikes(candidates, traffic, lambda text: (shares or {}).get(text, 0))]


def test_a_spike_rises_and_the_ever_popular_does_not():
    candidates = [
        Candidate("weather", 300, 310, 280),
        Candidate("eclipse", 40, 40, 2),
        Candidate("new", 10, 10, 0),
    ]
    assert trending(candidates, Traffic(1000, 900)) == ["eclipse", "new"]


def test_a_half_typed_word_is_no_trend():
    people = {"solar": 20, "solar ecl": 20, "Solar eclipse": 18, "sun": 50, "sunday": 10}
    candidates = [Candidate(text, count, count, 0) for text, count in people.items()]
    assert trending(candidates, Traffic(200, 0)) == ["sun", "solar", "Solar eclipse", "sunday"]


def test_the_morning_rush_is_no_trend():
    assert trending([Candidate("weather", 300, 300, 30)], Traffic(10_000, 1_000)) == []


def test_with_no_past_the_version_is_the_baseline():
    candidates = [Candidate("weather", 30, 30, 0), Candidate("eclipse", 30, 30, 0)]
    assert trending(candidates, Traffic(100, 0), {"weather": 0.25, "eclipse": 0.001}) == ["eclipse"]


@given(st.lists(st.text("abé ", min_size=1, max_size=6), max_size=12), st.text("abe ", max_size=3))
def test_a_shortlist_matches_as_a_scan_of_all_keys_does(texts, typed):
    expected = {}
    for inner in (False, True):
        for place, text in enumerate(texts):
            keys = inner_keys("", Folded(text), own_words(Folded(text))) if inner else text_keys("", text)
            if any(key.startswith(f"|{typed}") for key in keys):
                expected.setdefault(place, inner)
    assert list(Shortlist(texts).matching(typed)) == list(expected.items())
