"""The table, the engine and a brute-force model agree on the top K."""

import random
import uuid
from collections import Counter
from contextlib import closing

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from app.fallback.context import RequestContext
from app.live.inspection import open_version
from core.index.entries import place_among_equals
from core.index.keys import text_keys
from core.settings import load_settings
from core.text.folding import clean, fold, identity
from engine.connection import connect
from suggest.query import Query
from tests.support import Collection

LETTERS = st.one_of(
    st.sampled_from("aAbéeßİıйиё사과각ぱパ预算กาकि1+#_-/🎉|"),
    st.characters(exclude_categories=["Cs"], exclude_characters="\ufffd"),
)


def brute_force(counts, typed, size):
    """The texts that start so, best first."""
    ranked = sorted(
        counts, key=lambda text: (-counts[text], place_among_equals(identity(text)), identity(text))
    )
    return [text for text in ranked if any(key.startswith(f"|{typed}") for key in text_keys("", text))][:size]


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
    collection.index([{"text": text, "count": counts[text], "group": n} for n, text in enumerate(counts)])
    with collection.versions() as versions, closing(connect(load_settings())) as engine:
        version = versions.get()
        served = open_version(load_settings(), versions, version)
        origins = set()
        for text in rng.choices(list(counts), k=40):
            typed, size = fold(text)[: rng.randint(0, 6)].rstrip(), rng.choice([1, 10, 50])
            found = served.answer(Query(typed, size), RequestContext())
            if typed == identity(typed):
                completions = [one for one in found if one.match == "prefix"]
                origins.update(one.origin for one in completions)
                for one in completions:
                    assert one.origin == (
                        "table" if one.entry.rank < version.manifest.public.in_table else "engine"
                    )
                expected = brute_force(counts, typed, 1_000)
                # The best completion and an entry that equals the typed text have slots of their own.
                by_score = [one.entry.text for one in completions if one.slot == "by score"]
                others = {one.entry.text for one in completions} - set(by_score)
                assert len(found) == size or len(completions) == len(expected), typed
                assert by_score == [text for text in expected if text not in others][: len(by_score)], typed
        engine.request("DELETE", f"/{version.index}")
    assert origins == {"1GB": {"table"}, "0": {"engine"}, "4kB": {"table", "engine"}}[budget]


def test_entries_that_match_many_times_leave_the_engines_list_full(collection, monkeypatch):
    monkeypatch.setenv("FORETYPE_TABLE_BUDGET", "0")
    rows = [(f"x{n} red red red red red red red {n}", 100 - n) for n in range(30)]
    collection.index(rows)
    assert collection.texts("red") == [text for text, _ in rows[:10]]
