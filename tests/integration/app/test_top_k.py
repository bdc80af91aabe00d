"""The table, the engine and a brute-force model agree on the top K."""

import random
import uuid
from collections import Counter
from contextlib import closing

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from app.live.inspection import open_version
from app.suggester import Query
from core.index.keys import entry_keys, typed_forms
from core.settings import load_settings
from core.text.folding import clean, fold, identity
from engine.connection import connect
from tests.support import Collection

LETTERS = st.one_of(
    st.sampled_from("aAbéeßİıйиё사과각ぱパ预算กาकि1+#_-/🎉|"),
    st.characters(exclude_categories=["Cs"], exclude_characters="\ufffd"),
)


def brute_force(counts, typed, size):
    """Test every key of every entry."""
    ranked = sorted(counts, key=lambda text: (-counts[text], identity(text)))
    keys = {text: entry_keys("", text) for text in ranked}
    found = [
        text
        for tier in (0, 1)
        for form in typed_forms(typed)
        for text in ranked
        if any(key.startswith(f"|{form}") for key in keys[text][tier])
    ]
    return list(dict.fromkeys(found))[:size]


def corpus(letters, rng):
    words = ["".join(rng.choices(letters, k=rng.randint(1, 3))) for _ in range(12)]
    texts = (clean(" ".join(rng.choices(words, k=rng.randint(1, 6)))) for _ in range(400))
    distinct = {identity(text): text for text in texts if fold(text)}
    return Counter(
        {
            text: rng.choice([0, 1, 2, 2**24, 2**24 + 1, 10**20, rng.randint(0, 999)])
            for text in distinct.values()
        }
    )


@pytest.mark.parametrize("budget", ["1GB", "4kB", "0"])
@settings(max_examples=6, phases=[Phase.generate])  # shrinking would take a build for each step
@given(
    letters=st.lists(LETTERS, min_size=3, max_size=6, unique=True).filter(lambda some: fold("".join(some))),
    seed=st.integers(),
)
def test_every_layer_gives_the_true_top_k(tmp_path, monkeypatch, budget, letters, seed):
    rng = random.Random(seed)
    counts = corpus(letters, rng)
    monkeypatch.setenv("FORETYPE_TABLE_BUDGET", budget)
    collection = Collection(f"k{uuid.uuid4().hex[:8]}", tmp_path)
    collection.index(counts.items())
    with collection.versions() as versions, closing(connect(load_settings())) as engine:
        version = versions.get()
        served = open_version(load_settings(), versions, version)
        origins = set()
        for text in rng.choices(list(counts), k=40):
            start = rng.choice([0, text.find(" ") + 1])
            typed, size = text[start : start + rng.randint(0, 6)], rng.choice([1, 10, 50])
            suggestions = served.answer(Query(typed, size)).suggestions
            exact = [one for one in suggestions if not one.cost]
            origins.update(one.origin for one in exact)
            expected = brute_force(counts, typed, size)
            if len(exact) < len(suggestions):  # A strong guess may push out a weak match.
                assert {one.entry.text for one in exact} <= set(expected)
            elif typed[-1:].isspace():  # The finished text itself moves down.
                assert {one.entry.text for one in exact} == set(expected), typed
            else:
                assert [one.entry.text for one in exact] == expected, typed
        engine.request("DELETE", f"/{version.index}")
    assert origins == {"1GB": {"table"}, "0": {"engine"}}.get(budget, origins)


def test_entries_that_match_many_times_leave_the_engines_list_full(collection, monkeypatch):
    monkeypatch.setenv("FORETYPE_TABLE_BUDGET", "0")
    rows = [(f"x{n} red red red red red red red {n}", 100 - n) for n in range(30)]
    collection.index(rows)
    assert collection.texts("red") == [text for text, _ in rows[:10]]
