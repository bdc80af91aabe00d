from math import log
from types import SimpleNamespace

import pytest

from app.overlays import Overlays
from app.suggester import Query
from core.index.entries import Entry
from core.ranking import Suggestion
from core.rules import Rules
from core.table import Table, write_table
from core.trends import Trend


@pytest.fixture
def overlaid(tmp_path):
    write_table(tmp_path / "table", [], [])
    manifest = SimpleNamespace(total=log(1000), shows_trends=True, has_searches=True)
    loaded = SimpleNamespace(table=Table(tmp_path / "table", whole=True), manifest=manifest)

    def apply(found, shares):
        trends = [Trend(text=text, share=log(share)) for text, share in shares.items()]
        return [
            one.entry.text
            for one in Overlays(loaded, Rules(), trends).apply(found, Query("a", 10), "a", None)
        ]

    return apply


def listed(counts, match="prefix", cost=0):
    return [
        Suggestion(Entry(0, text, log(n), None, None), match, "a", "table", cost=cost)
        for text, n in counts.items()
    ]


def test_trends_take_three_places_in_ten_and_never_the_first(overlaid):
    found = listed({f"a{n}": 50 - n for n in range(10)})
    texts = overlaid(found, {f"at{n}": 0.2 for n in range(5)})
    assert texts == ["a0", "at0", "at1", "at2", *(f"a{n}" for n in range(1, 7))]


def test_a_trend_ranks_by_its_share_once_and_ahead_of_guesses(overlaid):
    assert overlaid(listed({"a0": 90, "a1": 50, "a2": 9, "a3": 1}), {"a3": 0.02}) == ["a0", "a1", "a3", "a2"]
    assert overlaid(listed({"b": 900}, "typo", 5), {"a": 0.001}) == ["a", "b"]
