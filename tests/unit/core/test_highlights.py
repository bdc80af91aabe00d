from hypothesis import given, settings
from hypothesis import strategies as st

from core.text.folding import Folded
from core.text.forms import own_words
from core.text.highlights import Locator
from core.text.terms import terms_of


@settings(max_examples=300)
@given(st.lists(st.text("abA1-'+", min_size=1, max_size=4), min_size=1, max_size=5), st.data())
def test_the_short_cut_finds_only_what_the_words_hold(pieces, data):
    text = Folded(" ".join(pieces))
    typed = " ".join(data.draw(st.lists(st.sampled_from(pieces), min_size=1, max_size=3)))
    _, terms = terms_of(typed[: data.draw(st.integers(1, len(typed)))])
    locator = Locator(terms)
    if spans := locator.standing_apart(text.original):
        assert [text.folded[start:end] for start, end in spans] == [term.text for term in terms]
        assert len({start for start, _ in spans}) == len(terms)
        assert locator.anywhere(own_words(text), text.folded)


def test_the_short_cut_ignores_case_and_punctuation():
    assert Locator(terms_of("lamp de")[1]).standing_apart("Desk-Lamp (red)") == [(5, 9), (0, 2)]
