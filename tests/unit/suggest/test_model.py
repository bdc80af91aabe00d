"""The suggester against brute-force models, which share no code with it."""

import random
from itertools import permutations

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from core.index.segment import entries_in
from core.merchandising import Pin
from core.rows.row import Row
from core.rules import Rules
from core.trends import Trend

seeded = settings(max_examples=8, phases=[Phase.generate])  # Shrinking would take a build for each step.


def made_up_words(rng, number):
    return sorted({"".join(rng.choices("bcdfg", k=rng.randint(2, 5))) for _ in range(number)})


def mistyped(text, rng):
    """Some of its words in any order, perhaps with a slip, a stray word or an unfinished end."""
    words = (
        text.split() if rng.random() < 0.5 else rng.sample(text.split(), rng.randint(1, len(text.split())))
    )
    typed = " ".join(words + ["zzyzx"] * (rng.random() < 0.15))
    at = rng.randrange(len(typed))
    typed = rng.choice([typed, typed, typed[:at] + typed[at + 1 :], typed[:at] + "d" + typed[at:]])
    return typed[: rng.randint(0, 2 * len(typed))]


def holds_all(text, typed):
    *finished, last = typed.split(" ")
    return any(
        list(chosen[:-1]) == finished and chosen[-1].startswith(last)
        for chosen in permutations(text.split(), len(finished) + 1)
    )


@seeded
@given(st.integers())
def test_words_in_any_order_find_just_the_entries_that_hold_them(version_of, seed):
    rng = random.Random(seed)
    words = made_up_words(rng, 25)
    counts = {" ".join(rng.choices(words, k=rng.randint(1, 5))): rng.randint(10, 30) for _ in range(600)}
    version = version_of(counts.items())
    for text in rng.sample(sorted(counts), 60):
        *finished, last = rng.sample(text.split(), rng.randint(1, min(len(text.split()), 3)))
        typed, size = " ".join([*finished, last[: rng.randint(1, len(last))]]), rng.choice([3, 10, 50])
        holders = {other for other in counts if holds_all(other, typed)}
        completions = sorted(
            (one for one in holders if one.startswith(typed)),
            key=lambda one: (-counts[one], one.count(" "), one),
        )
        found = version.candidates(typed, size)
        literal = [one.text for one in found if one.is_literal]
        assert set(literal) <= holders, typed
        assert len(found) == size or set(literal) == holders, typed
        if typed in completions[10:]:
            completions.insert(9, completions.pop(completions.index(typed)))
        assert literal[: len(completions)] == completions[:size], typed


@seeded
@given(st.integers())
def test_scopes_filters_and_blocks_combine_before_the_cut(version_of, seed):
    rng = random.Random(seed)
    words = made_up_words(rng, 8)
    texts = sorted({" ".join(rng.choices(words, k=4)) for _ in range(900)})
    rows = [
        Row(text, count, scope=rng.choice(["", "", "a", "b"]), facets=(f"kind:{rng.randrange(6)}",))
        for text, count in zip(texts, rng.sample(range(100, 1_000), len(texts)), strict=True)
    ]
    blocks = (words[0], f"{words[1]} {words[2]}")
    version = version_of(rows).under(Rules(blocks=blocks))
    for word in words:
        kinds = tuple(f"kind:{n}" for n in rng.sample(range(6), 2))
        expected = [
            row.text
            for row in sorted(rows, key=lambda row: -row.count_)
            if row.scope != "b"
            and row.facets[0] in kinds
            and not any(f" {one} " in f" {row.text} " for one in blocks)
        ]
        found = version.candidates(word[0], scopes=["a"], filters=(kinds,))
        completions = [one for one in expected if one.startswith(word[0])][:10]
        assert [one.entry.text for one in found][: len(completions)] == completions
        assert {
            one.entry.text for one in version.candidates(f"{word} {word[1:]}", scopes=["a"], filters=(kinds,))
        } <= set(expected)


@seeded
@given(st.integers())
def test_other_scopes_change_nothing_that_a_caller_sees(version_of, seed):
    rng = random.Random(seed)
    words = ["".join(rng.choices("abcdes", k=rng.randint(3, 9))) for _ in range(60)]

    def rows(among, scopes):
        return [
            Row(" ".join(rng.sample(among, 3)), rng.randint(1, 99), scope=rng.choice(scopes))
            for _ in range(300)
        ]

    mine, theirs = rows(words[:30], ["", *"abc"]), rows(words[20:], "xyz")
    typed = [
        " ".join(rng.sample(row.text.split(), 3))[: rng.randint(0, 20)] for row in mine[:60] + theirs[:60]
    ]
    typed += [text[:2] + text[3:] for text in typed]
    alone, together = version_of(mine), version_of(mine + theirs)
    for scopes in ("", "ab"):
        replies = [alone.reply(text, scopes=scopes) for text in typed]
        assert replies == [together.reply(text, scopes=scopes) for text in typed]
        assert {"typo", "words", "partial"} <= {
            one["match"] for reply in replies for one in reply["suggestions"]
        }


@seeded
@given(st.integers())
def test_a_short_list_is_the_head_of_a_long_one(collection_of, seed):
    rng = random.Random(seed)
    words = ["".join(rng.choices("abcdes", k=rng.randint(2, 7))) for _ in range(40)]
    texts = [" ".join(rng.choices(words, k=rng.randint(1, rng.choice([3, 12])))) for _ in range(500)]
    rows = [
        {"text": text, "count": round(3_000 ** rng.random() ** 3), "scope": rng.choice(["", "a"])}
        for text in texts
    ]
    options = {"compose": True, "public_searches": True}
    version = collection_of(options, terms=(rows, {"catalogue": rng.random() < 0.5}))
    version.put({"text": texts[0], "count": 9, "scope": ""})
    trends = [Trend(text=text, share=-3) for text in texts[:60]]
    version.under(Rules(blocks=(words[0],), pins=(Pin(prefix="a", text=texts[1]),)), trends)
    for typed in (mistyped(text, rng) for text in texts[:150]):
        longest = version.reply(typed, 50, scopes=["a"])
        for size in (1, 5, 10, 20):
            assert version.reply(typed, size, scopes=["a"])["suggestions"] == longest["suggestions"][:size], (
                typed
            )


LETTERS = "aAbB1é ßİ사과ぱパ预算กาकि½+#@_-/'.🎉|\u200d"


@settings(max_examples=25, phases=[Phase.generate])
@given(st.lists(st.text(LETTERS, min_size=1, max_size=12), min_size=20, max_size=40), st.randoms())
def test_any_text_can_be_typed_and_blocked(version_of, texts, rng):
    version = version_of(["x", *texts])
    entries = list(entries_in(version.reader.public))
    for entry in entries:
        assert entry.text in version.texts(entry.text, 50)
        for one in version.reply(entry.text[rng.randrange(len(entry.text)) :] + rng.choice(LETTERS))[
            "suggestions"
        ]:
            assert all(0 <= start < end <= len(one["text"]) for start, end in one["highlights"])
    parts = [entry.text[rng.randrange(len(entry.text)) :][:3] for entry in entries[::4]]
    rules = Rules(blocks=tuple(parts), exact=(entries[-1].text,))
    assert set(version.under(rules).overlays.blocked[version.reader.public[0]]) == {
        one.rank for one in entries if rules.blocks_text(one.text)
    }


def test_a_version_in_many_segments_gives_the_lists_of_one(version_of, monkeypatch):
    rng = random.Random(1)
    words = ["".join(rng.choices("abcdes", k=rng.randint(3, 9))) for _ in range(80)]
    texts = sorted({" ".join(rng.choices(words, k=rng.randint(1, 4))) for _ in range(400)})
    rows = [Row(text, rng.choice([1, 2, rng.randint(1, 999)]), scope=rng.choice(["", "a"])) for text in texts]
    whole = version_of(rows)
    monkeypatch.setattr("indexer.segments.SEGMENT_BYTES", 8_000)
    split = version_of(rows)
    assert min(len(split.reader.public), len(split.reader.private)) > 3
    for typed in (mistyped(text, rng) for text in texts):
        assert split.reply(typed, scopes=["a"]) == whole.reply(typed, scopes=["a"]), typed
